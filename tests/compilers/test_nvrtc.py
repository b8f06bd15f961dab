"""PTX from NVRTC gives what arithmetic says, for old and new targets, with line info and with -G."""

import ctypes
import itertools
import math
import os
import unittest
from array import array

from driver import launch

NVRTC = ctypes.CDLL(os.environ["NVRTC_LIBRARY"])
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


def compile_to_ptx(*options):
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    NVRTC.nvrtcCreateProgram(ctypes.byref(program), SOURCE.encode(), "a name with spaces, é.cu".encode(), 0, None, None)
    words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    if code := NVRTC.nvrtcCompileProgram(program, len(options), words):
        raise RuntimeError(f"NVRTC gave {code}")
    NVRTC.nvrtcGetPTXSize(program, ctypes.byref(size))
    ptx = ctypes.create_string_buffer(size.value)
    NVRTC.nvrtcGetPTX(program, ptx)
    return ptx.value.decode()


class Nvrtc(unittest.TestCase):
    def test_targets_and_debug_information(self):
        sizes = [index * 5 % 9 for index in range(96)]
        areas = [(n * n if n % 3 else n * (n + 1) // 2) * [3, 1, 4, 1][n % 4] for n in sizes]
        for target, option in itertools.product(["75", "80", "121"], ["-std=c++17", "-lineinfo", "-G"]):
            with self.subTest(target=target, option=option):
                sums, roots, counts = array("q", [0] * 96), array("d", [0] * 96), array("i", [0] * 4)
                ptx = compile_to_ptx(f"-arch=compute_{target}", option)
                launch(ptx, "run", (1, 1), 96, [array("i", sizes), sums, roots, counts])
                self.assertEqual(list(sums), list(itertools.accumulate(areas)))
                self.assertEqual(list(roots), [math.sqrt(n + 0.5) / 3 for n in sizes])
                self.assertEqual(list(counts), [sum(n % 4 == rest for n in sizes) for rest in range(4)])
