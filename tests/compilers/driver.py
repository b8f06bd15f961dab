"""Runs a kernel from PTX text on whichever libcuda the loader finds."""

import ctypes
from array import array

LIBCUDA = ctypes.CDLL("libcuda.so.1")
MAX_DYNAMIC_SHARED_SIZE = 8


def call(name, *arguments):
    if code := getattr(LIBCUDA, name)(*arguments):
        raise RuntimeError(f"{name} gave {code}")


def launch(ptx, name, grid, threads, arguments, shared=0):
    """Arrays among the arguments are copied to the device and back. The others are ctypes values."""
    context, module, function = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(module), ptx.encode())
    call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
    call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE, shared)

    values, copies = [], []
    for argument in arguments:
        if isinstance(argument, array):
            host, count = argument.buffer_info()
            copy = ctypes.c_uint64(), ctypes.c_void_p(host), ctypes.c_size_t(count * argument.itemsize)
            call("cuMemAlloc_v2", ctypes.byref(copy[0]), copy[2])
            call("cuMemcpyHtoD_v2", *copy)
            copies.append(copy)
        values.append(copies[-1][0] if isinstance(argument, array) else argument)
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    call("cuLaunchKernel", function, *grid, 1, threads, 1, 1, shared, None, pointers, None)
    for device, host, size in copies:
        call("cuMemcpyDtoH_v2", host, device, size)
        call("cuMemFree_v2", device)
    call("cuModuleUnload", module)
