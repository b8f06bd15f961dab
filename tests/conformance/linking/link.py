#!/usr/bin/env python3
"""Links nvcc's `-lineinfo` cubins with libcudadevrt.a, and runs the result: link.py NVCC LIBCUDADEVRT"""

import ctypes
import subprocess
import sys
import tempfile
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

LIBCUDA = ctypes.CDLL("libcuda.so.1")
CUBIN, LIBRARY = 0, 4
THREADS = 40


def call(name: str, *arguments: object) -> None:
    if code := getattr(LIBCUDA, name)(*arguments):
        sys.exit(f"{name} gave {code}")


def compile_units(nvcc: str, folder: Path) -> list[Path]:
    major, minor = c_int(), c_int()
    call("cuDeviceComputeCapability", byref(major), byref(minor), 0)
    options = ["-cubin", "-rdc=true", "-lineinfo", f"-arch=sm_{major.value}{minor.value}"]
    cubins = [folder / "CALLER", folder / "CALLEE"]
    for cubin in cubins:
        source = Path(__file__).with_name("units.cu")
        subprocess.run([nvcc, *options, f"-D{cubin.name}", "-o", cubin, source], check=True)
    return cubins


def link(cubins: list[Path], runtime: str) -> c_void_p:
    """Gives one cubin from memory and the other inputs as files."""
    linker, image, module = c_void_p(), c_void_p(), c_void_p()
    first = cubins[0].read_bytes()
    call("cuLinkCreate_v2", 0, None, None, byref(linker))
    call("cuLinkAddData_v2", linker, CUBIN, first, c_size_t(len(first)), None, 0, None, None)
    call("cuLinkAddFile_v2", linker, CUBIN, bytes(cubins[1]), 0, None, None)
    call("cuLinkAddFile_v2", linker, LIBRARY, runtime.encode(), 0, None, None)
    call("cuLinkComplete", linker, byref(image), byref(c_size_t()))
    call("cuModuleLoadData", byref(module), image)
    return module


def main() -> None:
    nvcc, runtime = sys.argv[1:]
    context, function, memory, results = c_void_p(), c_void_p(), c_uint64(), (c_int * THREADS)()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", byref(context), 0)
    call("cuCtxSetCurrent", context)
    with tempfile.TemporaryDirectory() as folder:
        module = link(compile_units(nvcc, Path(folder)), runtime)
    call("cuModuleGetFunction", byref(function), module, b"run")
    call("cuMemAlloc_v2", byref(memory), c_size_t(ctypes.sizeof(results)))
    arguments = (c_void_p * 1)(ctypes.addressof(memory))
    call("cuLaunchKernel", function, 1, 1, 1, THREADS, 1, 1, 0, None, arguments, None)
    call("cuMemcpyDtoH_v2", results, memory, c_size_t(ctypes.sizeof(results)))
    if list(results) != [3 * thread + 100 for thread in range(THREADS)]:
        sys.exit(f"wrong results: {list(results)}")
    print("the linked kernel is right")


if __name__ == "__main__":
    main()
