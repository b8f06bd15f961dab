#!/usr/bin/env python3
"""Times loading and first launch of generated PTX at a usual size and at ten times that, on the libcuda in use.

Linear growth gives a ratio of 10 or less. Times are the process's processor time, the least of a few runs.
"""

import argparse
import ctypes
import os
import time
from collections.abc import Callable

LIBCUDA = ctypes.CDLL("libcuda.so.1")
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"


def kernel(name: str, body: str) -> str:
    return f""".visible .entry {name}(.param .u64 data) {{
        .reg .b64 p; .reg .b32 a, b, i, s; .reg .f32 x, y; .reg .pred k; .shared .b32 tile[256];
        ld.param.u64 p, [data]; mov.u32 a, %tid.x; mad.wide.u32 p, a, 4, p; mov.u32 s, tile; mad.lo.u32 s, a, 4, s;
        ld.global.b32 b, [p]; ld.global.f32 x, [p]; mov.f32 y, x;
        {body}
        st.global.b32 [p], a; st.global.f32 [p+512], x; ret; }}\n"""


def repeated(piece: str) -> Callable[[int], str]:
    """One kernel of so many pieces, with each one's number for `#`."""
    return lambda count: kernel("run", "\n".join(piece.replace("#", str(n)) for n in range(count)))


def many_kernels(count: int) -> str:
    return "".join(kernel("run" if n == 0 else f"other{n}", "mad.lo.u32 a, a, b, 7;\n" * 200) for n in range(count))


def many_calls(count: int) -> str:
    function = (
        ".func (.reg .b32 r) f#(.reg .b32 v) { .reg .pred k; setp.lt.u32 k, v, #; mad.lo.u32 r, v, v, #; @k ret; "
    )
    functions = "".join(function.replace("#", str(n)) + "xor.b32 r, r, v; ret; }\n" for n in range(count))
    return functions + repeated("call (a), f#, (a);")(count)


# What to write, and how many pieces are usual: about 1,000 instructions in the kernel that runs.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "arithmetic": (repeated("mad.lo.u32 a, a, b, #; xor.b32 b, b, a; fma.rn.f32 x, x, y, x; add.f32 y, y, x;"), 250),
    "memory": (repeated("ld.global.b32 b, [p+4*#]; mad.lo.u32 a, a, b, 3; st.global.b32 [p+4*#+64], a;"), 330),
    "branches": (repeated("setp.lt.u32 k, a, #; @k bra L#; ld.global.b32 b, [p+4*#]; add.u32 a, a, b; L#:"), 250),
    "exits": (repeated("ld.global.b32 b, [p+4*#]; setp.eq.u32 k, b, #+1; @k ret; mad.lo.u32 a, a, b, 3;"), 250),
    "loops": (
        repeated("mov.u32 i, 0; L#: mad.lo.u32 a, a, a, #; add.u32 i, i, 1; setp.lt.u32 k, i, b; @k bra L#;"),
        200,
    ),
    "barriers": (
        repeated(
            "st.shared.b32 [s], a; bar.sync 0; ld.shared.b32 b, [s+4]; add.u32 a, a, b; bar.sync 0;"
            + " mad.lo.u32 a, a, b, #;" * 15
        ),
        50,
    ),
    "shuffles": (repeated("shfl.sync.bfly.b32 b, a, # % 32, 31, -1;" + " mad.lo.u32 a, a, b, #;" * 9), 100),
    "calls": (many_calls, 200),
    "kernels": (many_kernels, 100),
}


def call(name: str, *arguments: object) -> None:
    if code := getattr(LIBCUDA, name)(*arguments):
        raise SystemExit(f"{name} gave {code}")


def start_driver() -> ctypes.c_uint64:
    """Without a disk cache. Gives the address of 1 MiB."""
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    context, data = ctypes.c_void_p(), ctypes.c_uint64()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuMemAlloc_v2", ctypes.byref(data), ctypes.c_size_t(1 << 20))
    return data


def seconds(ptx: str, data: ctypes.c_uint64) -> tuple[float, float]:
    """For loading the module and finding the kernel, and for its first launch."""
    module, function, text = ctypes.c_void_p(), ctypes.c_void_p(), (HEADER + ptx).encode()
    call("cuMemsetD8_v2", data, 0, ctypes.c_size_t(1 << 20))
    start = time.process_time()
    call("cuModuleLoadData", ctypes.byref(module), text)
    call("cuModuleGetFunction", ctypes.byref(function), module, b"run")
    loaded = time.process_time()
    call("cuLaunchKernel", function, 1, 1, 1, 64, 1, 1, 0, None, ctypes.byref(ctypes.pointer(data)), None)
    call("cuCtxSynchronize")
    launched = time.process_time()
    call("cuModuleUnload", module)
    return loaded - start, launched - loaded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()

    data = start_driver()
    print("| shape | load, ms | at 10x | first launch, ms | at 10x |\n| --- | --- | --- | --- | --- |")
    for name in args.shapes or SHAPES:
        write, count = SHAPES[name]
        # A slightly different size each round, so that no cache answers.
        runs = [[seconds(write(count * scale + n), data) for n in range(args.rounds)] for scale in (1, 10)]
        usual, large = ([min(step) for step in zip(*times, strict=True)] for times in runs)
        cells = (f"{1e3 * small:.1f} | {big / small:.1f}x" for small, big in zip(usual, large, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
