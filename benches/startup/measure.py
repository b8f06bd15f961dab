#!/usr/bin/env python3
"""Times a program of one kernel from its start to its first result, with an empty cache and with a full one.

The peer is Intel's OpenCL runtime for the cpu backend, and NVIDIA's driver for the vulkan backend.
The two take turns, and each one's best time counts. Memory is the process's peak resident size.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ANSWER = "8191"
CACHE_FOLDERS = ("ZLUDA_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME", "__GL_SHADER_DISK_CACHE_PATH")


def start(program: str, settings: dict[str, str], cache: str) -> tuple[float, float]:
    """Seconds and megabytes. The program waits for the end of its input, so that it can be looked at."""
    environment = os.environ | settings | dict.fromkeys(CACHE_FOLDERS, cache) | {"CUDA_CACHE_DISABLE": "0"}
    began, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen([HERE / program], env=environment, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout
        answer = process.stdout.readline().strip()
        seconds = time.perf_counter() - began
        if answer != ANSWER:
            sys.exit(f"{program} with {settings} printed '{answer}', not {ANSWER}")
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return seconds, int(peak[0]) * 1024 / 1e6


def cold_then_warm(program: str, settings: dict[str, str]) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as cache:
        return [start(program, settings, cache) for _ in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", type=str.lower, choices=["cpu", "vulkan"], default="cpu")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    ours = ("cuda", {"LD_PRELOAD": str(HERE / "libcuda.so"), "ZLUDA_BACKEND": args.backend})
    peers = {"cpu": ("opencl", {"OCL_ICD_VENDORS": str(HERE / "vendors")}), "vulkan": ("cuda", {"LD_PRELOAD": ""})}
    rounds = [[cold_then_warm(*side) for side in (ours, peers[args.backend])] for _ in range(args.rounds)]
    print("| cache | ours | peer | ratio | our memory | peer's |\n| --- | ---: | ---: | ---: | ---: | ---: |")
    for index, state in enumerate(("cold", "warm")):
        (we, our_size), (they, their_size) = (min(turn[side][index] for turn in rounds) for side in (0, 1))
        times = f"{1e3 * we:.1f} ms | {1e3 * they:.1f} ms | {they / we:.2f}"
        print(f"| {state} | {times} | {our_size:.0f} MB | {their_size:.0f} MB |")


if __name__ == "__main__":
    main()
