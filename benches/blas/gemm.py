"""Prints a table of GEMM speeds: gemm.py LIBRARY_FOLDER cpu|vulkan. Each side runs in a process of its own."""

import ctypes
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_int64, c_void_p
from typing import Any

# NumPy is there when this runs, but not when its types are checked.
np: Any = importlib.import_module("numpy")

# Batches, rows, columns, depth, and which factors are transposed.
Shape = tuple[int, int, int, int, str]
SHAPES: dict[str, list[Shape]] = {
    "cpu": [
        (1, 128, 128, 128, "NN"),
        (1, 1024, 1024, 1024, "NN"),
        (1, 1000, 1000, 1000, "TN"),
        (1, 2048, 16, 2048, "TN"),
        (1, 2048, 2048, 32, "NT"),
        (64, 64, 64, 64, "NN"),
    ],
    "vulkan": [
        (1, 512, 512, 512, "NN"),
        (1, 4096, 4096, 4096, "NN"),
        (1, 4000, 4000, 4000, "TN"),
        (1, 8192, 1, 8192, "TN"),
        (1, 8192, 32, 8192, "TN"),
        (1, 4096, 4096, 128, "NT"),
        (256, 128, 128, 128, "NN"),
    ],
}
TYPES = {"cpu": ["float32"], "vulkan": ["float32", "float16"]}
ROUNDS, TURN_SECONDS = 2, 0.05


def seconds_each(work: Callable[[], object], wait: Callable[[], object]) -> float:
    best, count, spent = float("inf"), 1, 0.0
    work()
    wait()
    while spent < TURN_SECONDS or count < 8:
        start = time.perf_counter()
        for _ in range(count):
            work()
        wait()
        elapsed = time.perf_counter() - start
        best, count, spent = min(best, elapsed / count), count * 2, spent + elapsed
    return best


def factors(shape: Shape, dtype: str) -> tuple[Any, Any]:
    """As stored: NumPy's rows are the columns of the BLAS."""
    batches, m, n, k, operations = shape
    sizes = [(k, m) if operations[0] == "N" else (m, k), (n, k) if operations[1] == "N" else (k, n)]
    a, b = (np.resize(np.random.default_rng(0).uniform(-1, 1, 100_003).astype(dtype), (batches, *it)) for it in sizes)
    return a, b


def oriented(shape: Shape, a: Any, b: Any) -> list[Any]:
    """Their product is the result as stored."""
    return [it if operation == "N" else it.swapaxes(1, 2) for it, operation in zip((b, a), shape[4][::-1], strict=True)]


def time_numpy(shape: Shape, dtype: str) -> float:
    left, right = oriented(shape, *factors(shape, dtype))
    result = left @ right
    return seconds_each(lambda: np.matmul(left, right, out=result), lambda: None)


class Cublas:
    def __init__(self) -> None:
        self.driver, self.blas = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libcublas.so.13")
        self.handle = c_void_p()
        check(self.blas.cublasCreate_v2(byref(self.handle)))

    def upload(self, host: Any) -> c_void_p:
        address = c_void_p()
        check(self.driver.cuMemAlloc_v2(byref(address), c_int64(host.nbytes)))
        check(self.driver.cuMemcpyHtoD_v2(address, c_void_p(host.ctypes.data), c_int64(host.nbytes)))
        return address

    def time(self, shape: Shape, dtype: str) -> float:
        batches, m, n, k, operations = shape
        hosts = [*factors(shape, dtype), np.zeros((batches, n, m), dtype)]
        addresses, code = [self.upload(host) for host in hosts], {"float32": 0, "float16": 2}[dtype]
        a, b, c = ([at, code, it.shape[2], c_int64(it[0].size)] for at, it in zip(addresses, hosts, strict=True))
        single_precision, default_algorithm = 68, -1
        arguments = [
            self.handle,
            *map("NT".index, operations),
            m,
            n,
            k,
            byref(c_float(1)),
            *a,
            *b,
            byref(c_float(0)),
            *c,
        ]
        seconds = seconds_each(
            lambda: check(
                self.blas.cublasGemmStridedBatchedEx(*arguments, batches, single_precision, default_algorithm)
            ),
            lambda: check(self.driver.cuCtxSynchronize()),
        )
        check(self.driver.cuMemcpyDtoH_v2(c_void_p(hosts[2].ctypes.data), addresses[2], c_int64(hosts[2].nbytes)))
        left, right = (it[-1].astype("float32") for it in oriented(shape, *hosts[:2]))
        np.testing.assert_allclose(hosts[2][-1, -1], left[-1] @ right, rtol=4e-3, atol=k**0.5 * 4e-3)
        for address in addresses:
            check(self.driver.cuMemFree_v2(address))
        return seconds


def check(status: int) -> None:
    if status:
        sys.exit(f"a call gave {status}")


def main() -> None:
    side, backend = sys.argv[1:]
    cases = [(shape, dtype) for dtype in TYPES[backend] for shape in SHAPES[backend]]
    if side in ("--numpy", "--cublas"):
        measure = time_numpy if side == "--numpy" else Cublas().time
        print(json.dumps([measure(*case) for case in cases]))
        return
    path = os.pathsep.join(filter(None, [side, os.environ.get("LD_LIBRARY_PATH")]))
    sides = [
        ("--cublas", {"LD_LIBRARY_PATH": path, "ZLUDA_BACKEND": backend}),
        ("--numpy" if backend == "cpu" else "--cublas", {}),
    ]
    rounds = [
        json.loads(subprocess.check_output([sys.executable, __file__, flag, backend], env=os.environ | settings))
        for _ in range(ROUNDS)
        for flag, settings in sides
    ]
    ours, peer = ([min(times) for times in zip(*rounds[first::2], strict=True)] for first in range(2))
    print("| type | batches, m, n, k | ours, GFLOP/s | peer | ratio |\n| --- | --- | ---: | ---: | ---: |")
    for ((batches, m, n, k, operations), dtype), mine, theirs in zip(cases, ours, peer, strict=True):
        work = 2e-9 * batches * m * n * k
        speeds = f"{work / mine:,.0f} | {work / theirs:,.0f} | {theirs / mine:.2f}"
        print(f"| {dtype} | {batches}, {m}, {n}, {k} {operations} | {speeds} |")
    for dtype in TYPES[backend]:
        ratios = [theirs / mine for case, mine, theirs in zip(cases, ours, peer, strict=True) if case[1] == dtype]
        print(f"| **{dtype}** | **geometric mean** | | | **{statistics.geometric_mean(ratios):.2f}** |")


if __name__ == "__main__":
    main()
