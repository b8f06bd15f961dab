"""cuda-core compiles a kernel with NVRTC and launches it, from each kind of image that has PTX."""

import numpy as np
import pytest
from cuda.core import Device, LaunchConfig, Linker, LinkerOptions, ObjectCode, Program, ProgramOptions, Stream, launch
from device_array import DeviceArray

SOURCE = r"""
struct Shape { __device__ virtual int area(int size) const = 0; };
struct Square : Shape { __device__ int area(int size) const override { return size * size; } };
struct Wedge : Shape { __device__ int area(int n) const override { return n < 2 ? n : n + area(n - 1); } };
__constant__ int weights[4] = {3, 1, 4, 1};

template <class T> __device__ T scan(T value) {
    __shared__ T totals[32];
    for (int step = 1; step < 32; step *= 2) {
        T lower = __shfl_up_sync(~0u, value, step);
        if (threadIdx.x % 32 >= step) value += lower;
    }
    if (threadIdx.x % 32 == 31) totals[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 0; warp < threadIdx.x / 32; warp++) value += totals[warp];
    return value;
}

extern "C" __global__ void run(const int *in, long long *sums, double *roots, int *counts) {
    Square square;
    Wedge wedge;
    int size = in[threadIdx.x];
    const Shape *shape = size % 3 ? (Shape *)&square : &wedge;
    sums[threadIdx.x] = scan<long long>(shape->area(size) * weights[size % 4]);
    roots[threadIdx.x] = sqrt(size + 0.5) / 3;
    atomicAdd(&counts[size % 4], 1);
}
"""
SIZES = np.arange(96, dtype=np.int32) * 5 % 9


@pytest.fixture
def stream() -> Stream:
    device = Device()
    device.set_current()
    return device.create_stream()


def build(kind: str, source: str = SOURCE, /, **options: object) -> ObjectCode:
    return Program(source, "c++", ProgramOptions(name="a name with spaces, é.cu", **options)).compile(kind)


def check(code: ObjectCode, stream: Stream, as_graph: bool = False) -> None:
    sums, roots, counts = DeviceArray(np.zeros(96, np.int64)), DeviceArray(np.zeros(96)), DeviceArray(SIZES[:4] * 0)
    pointers = [array.data_ptr() for array in (DeviceArray(SIZES), sums, roots, counts)]
    arguments = LaunchConfig(grid=1, block=96), code.get_kernel("run"), *pointers
    if as_graph:
        builder = stream.create_graph_builder().begin_building()
        launch(builder, *arguments)
        builder.end_building().complete().launch(stream)
    else:
        launch(stream, *arguments)
    stream.sync()
    areas = np.where(SIZES % 3, SIZES * SIZES, SIZES * (SIZES + 1) // 2) * np.take([3, 1, 4, 1], SIZES % 4)
    np.testing.assert_array_equal(sums.get(), np.cumsum(areas))
    np.testing.assert_array_equal(roots.get(), np.sqrt(SIZES + 0.5) / 3)
    np.testing.assert_array_equal(counts.get(), np.bincount(SIZES % 4))


# NVIDIA's driver refuses a target that is newer than its GPU. We take it, since libraries ship no other PTX.
@pytest.mark.parametrize("option", ["device_code_optimize", "lineinfo", "debug"])
@pytest.mark.parametrize("target", ["sm_75", "sm_80", "sm_121"])
def test_ptx(stream: Stream, target: str, option: str) -> None:
    check(build("ptx", arch=target, **{option: True}), stream)


@pytest.mark.parametrize("option", ["lineinfo", "debug"])
def test_cubin(stream: Stream, option: str) -> None:
    check(build("cubin", **{option: True}), stream)


def test_graph(stream: Stream) -> None:
    check(build("ptx"), stream, as_graph=True)


def test_linked_units(stream: Stream) -> None:
    user = build(
        "ptx", "extern __device__ double half();" + SOURCE.replace("0.5", "half()"), relocatable_device_code=True
    )
    provider = build("ptx", "__device__ double half() { return 0.5; }", relocatable_device_code=True)
    check(Linker(user, provider, options=LinkerOptions(lineinfo=True)).link("cubin"), stream)
