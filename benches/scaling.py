#!/usr/bin/env python3
"""Times compute-bound kernels on the CPU backend with one core and with all. Run `benches/run` first, to build them.

In a folder from `benches/run --pack`, copy this file beside compare.py and give `--workers . --library ./libcuda.so`.
"""

import argparse
import os
from pathlib import Path

from compare import SIZES, Worker

TARGET = Path(__file__).resolve().parent.parent / "target"
WORKLOADS = ("hash", "integrate", "nbody", "monte_carlo", "mandelbrot")


def best_seconds(cores: set[int], args: argparse.Namespace) -> list[float]:
    os.sched_setaffinity(0, cores)
    settings = {"LD_PRELOAD": str(args.library.resolve()), "ZLUDA_BACKEND": "cpu"}
    worker, times = Worker(args.workers.resolve() / "cuda", args.size, settings), []
    for name in WORKLOADS:
        worker.ask(f"prepare {name}")
        times.append(min(float(worker.ask("measure")) for _ in range(3)))
        worker.ask("check")
    worker.stop()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=str.lower, choices=SIZES, default="medium")
    parser.add_argument("--workers", type=Path, default=TARGET / "benches")
    parser.add_argument("--library", type=Path, default=TARGET / "release/libcuda.so")
    args = parser.parse_args()
    cores = os.sched_getaffinity(0)
    alone, together = best_seconds({min(cores)}, args), best_seconds(cores, args)
    print(f"| kernel | one core | {len(cores)} cores | of linear |\n| --- | ---: | ---: | ---: |")
    for name, one, many in zip(WORKLOADS, alone, together, strict=True):
        print(f"| `{name}` | {1e3 * one:.2f} ms | {1e3 * many:.2f} ms | {one / many / len(cores):.0%} |")


if __name__ == "__main__":
    main()
