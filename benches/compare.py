#!/usr/bin/env python3
"""Times CUDA kernels on this project's driver beside a peer, and checks their results.

The peer is Intel's OpenCL runtime for the cpu backend and for the ze backend on its rig,
and NVIDIA's driver for the vulkan backend.
The two take turns, and each one's best time counts. A ratio above 1 means that ours is faster.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

OVERHEAD_KINDS = ("launch", "copy")


class WorkerError(Exception):
    """A worker ended, having said why on stderr."""


class Worker:
    """A process that runs workloads on one driver; worker/main.cpp describes the commands."""

    def __init__(self, executable: Path, size: str, settings: dict[str, str]) -> None:
        self.executable = executable
        self.size = size
        self.settings = settings
        self.process: subprocess.Popen[str] | None = None

    def send(self, command: str) -> None:
        if self.process is None:
            self.process = subprocess.Popen(
                [self.executable, self.size],
                env=os.environ | self.settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            print(command, file=self.process.stdin, flush=True)

    def receive(self) -> str:
        assert self.process and self.process.stdout
        answer: str = self.process.stdout.readline()
        if not answer:
            raise WorkerError(f"the {self.executable.name} worker ended with status {self.process.wait()}")
        return answer.strip()

    def ask(self, command: str) -> str:
        self.send(command)
        return self.receive()

    def stop(self) -> None:
        if self.process:
            self.process.communicate()
        self.process = None


@dataclass
class Result:
    seconds: list[float]
    bytes_copied: int

    @property
    def ratio(self) -> float:
        return self.seconds[-1] / self.seconds[0]

    def __str__(self) -> str:
        if self.bytes_copied:
            cells = [f"{self.bytes_copied / seconds / 1e9:.1f} GB/s" for seconds in self.seconds]
        else:
            cells = [f"{seconds * 1e6:,.1f} us" for seconds in self.seconds]
        if len(cells) > 1:
            cells.append(f"{self.ratio:.2f}x")
        return "".join(f"{cell:>15}" for cell in cells)


def ask_together(workers: list[Worker], command: str) -> list[str]:
    for worker in workers:
        worker.send(command)
    return [worker.receive() for worker in workers]


def run_workload(workers: list[Worker], name: str, args: argparse.Namespace) -> Result:
    if args.cpu_time:
        ask_together(workers, "cpu-time")
    bytes_copied = int(ask_together(workers, f"prepare {name}")[0])
    turns = [[float(worker.ask("measure")) for worker in workers] for _ in range(args.rounds)]
    ask_together(workers, "check")
    return Result([min(times) for times in zip(*turns, strict=True)], bytes_copied)


def make_workers(args: argparse.Namespace) -> list[Worker]:
    """Ours, then the peer."""
    size = args.size or ("large" if args.backend == "vulkan" else "medium")
    cuda = args.workers / "cuda"
    # The ze rig would otherwise log every call.
    settings = {"LD_PRELOAD": str(args.library), "ZLUDA_BACKEND": args.backend, "ZEL_ENABLE_LOADER_LOGGING": "0"}
    ours = Worker(cuda, size, settings)
    if args.no_peer:
        return [ours]
    if args.backend != "vulkan":
        return [ours, Worker(args.workers / "opencl", size, {"OCL_ICD_VENDORS": str(args.workers / "vendors")})]
    return [ours, Worker(cuda, size, {"LD_PRELOAD": ""})]


def identify(workers: list[Worker]) -> None:
    for role, name in zip(("ours", "peer"), ask_together(workers, "device"), strict=False):
        print(f"{role}: {name}")
        if name.endswith("[ZLUDA]") != (role == "ours"):
            sys.exit(f"the wrong driver was loaded as '{role}'; check LD_PRELOAD and LD_LIBRARY_PATH")


def select(worker: Worker, filters: list[str]) -> dict[str, str]:
    """The kind of each chosen workload, by name, with the kernels first."""
    kinds = dict(entry.split(":") for entry in worker.ask("list").split())
    for word in filters:
        if not any(word in f"{name}:{kind}".lower() for name, kind in kinds.items()):
            sys.exit(f"no workload matches '{word}'; there are: {', '.join(kinds)}")
    ordered = sorted(kinds.items(), key=lambda entry: entry[1] in OVERHEAD_KINDS)
    return {name: kind for name, kind in ordered if any(word in f"{name}:{kind}".lower() for word in filters or [""])}


def compare(workers: list[Worker], args: argparse.Namespace) -> bool:
    identify(workers)
    chosen = select(workers[0], args.filters)
    columns = ["ours"] if args.no_peer else ["ours", "peer", "ratio"]
    print(f"\n{'workload':<20}{'kind':<15}" + "".join(f"{column:>15}" for column in columns))
    ratios, failed = [], []
    for name, kind in chosen.items():
        try:
            result = run_workload(workers, name, args)
        except WorkerError as error:
            print(f"{name:<20}{kind:<15}FAILED: {error}", flush=True)
            failed.append(name)
            for worker in workers:
                worker.stop()
            continue
        print(f"{name:<20}{kind:<15}{result}", flush=True)
        if kind not in OVERHEAD_KINDS:
            ratios.append(result.ratio)
    if ratios and not args.no_peer:
        print(f"\ngeometric mean of {len(ratios)} kernels: {statistics.geometric_mean(ratios):.2f}x")
    print(f"failed, and left out: {', '.join(failed)}" if failed else "all results are right")
    return not failed


def main() -> None:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", type=str.lower, help="parts of workloads' names or kinds (default: all)")
    parser.add_argument("--backend", type=str.lower, choices=["cpu", "vulkan", "ze"], default="cpu")
    parser.add_argument(
        "--size", type=str.lower, choices=["small", "medium", "large"], help="default: large for vulkan, else medium"
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns that each driver takes (default: 5)")
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a machine that is busy")
    parser.add_argument("--no-peer", action="store_true", help="run ours alone")
    parser.add_argument("--workers", type=Path, default=here, help="the folder with the compiled workers")
    parser.add_argument("--library", type=Path, default=here / "libcuda.so", help="our libcuda.so")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    workers = make_workers(args)
    try:
        sys.exit(0 if compare(workers, args) else 1)
    except WorkerError as error:
        sys.exit(f"cannot start: {error}")
    finally:
        for worker in workers:
            worker.stop()


if __name__ == "__main__":
    main()
