#!/usr/bin/env python3
"""Times loading a 25 MB module and launching one of its kernels, on the libcuda in use, beside ptxas on that module.

The module is the benchmark's kernels, over and over under new names. Times are processor time, with no cache.
"""

import argparse
import ctypes
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from compile_time import call, start_driver

ROOT = Path(__file__).resolve().parent.parent
SIZE = 25_000_000


def run_tool(*command: str | Path) -> str:
    environment = os.environ | {"LD_PRELOAD": ""}
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def module_text(folder: Path) -> str:
    source, ptx = ROOT / "benches/worker/cuda.cu", folder / "kernels.ptx"
    run_tool(ROOT / "tools/nvcc", "-arch=compute_80", "-ptx", source, "-o", ptx)
    header, first, rest = ptx.read_text().partition(".visible .entry")
    kernels = first + rest
    copies = (re.sub(r"(\.entry \w+)", rf"\1_{copy}", kernels) for copy in range(SIZE // len(kernels) + 1))
    return header + "".join(copies)


def first_result_seconds(text: bytes) -> float:
    counter = start_driver()
    module, function, count = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint32()
    call("cuMemsetD8_v2", counter, 0, ctypes.c_size_t(4))
    start = time.process_time()
    call("cuModuleLoadData", ctypes.byref(module), text)
    call("cuModuleGetFunction", ctypes.byref(function), module, b"count_1")
    call("cuLaunchKernel", function, 1, 1, 1, 32, 1, 1, 0, None, ctypes.byref(ctypes.pointer(counter)), None)
    call("cuMemcpyDtoH_v2", ctypes.byref(count), counter, ctypes.c_size_t(4))
    seconds = time.process_time() - start
    if count.value != 1:
        raise SystemExit(f"the kernel counted to {count.value}, not 1")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="leave out ptxas, which takes minutes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = module_text(folder)
        ours = first_result_seconds(text.encode())
        print(f"{len(text) / 1e6:.1f} MB, {text.count('.entry ')} kernels\nours: {ours:.2f} s", flush=True)
        if not args.no_peer:
            (folder / "large.ptx").write_text(text)
            before = sum(os.times()[2:4])
            run_tool(ROOT / "tools/nvcc", "-arch=sm_80", "-cubin", folder / "large.ptx", "-o", folder / "large.cubin")
            peer = sum(os.times()[2:4]) - before
            print(f"ptxas: {peer:.1f} s, which is {peer / ours:.0f} times as long")


if __name__ == "__main__":
    main()
