#!/usr/bin/env python3
"""Times CUDA kernels on this project's driver beside a peer, and checks their results.

The peer is Intel's OpenCL runtime for the cpu backend and for the ze backend on its rig,
and NVIDIA's driver for the vulkan backend.
The two take turns, and each one's best time counts. A ratio above 1 means that ours is faster.
What only CUDA can run has no ratio against OpenCL.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

OVERHEAD_KINDS = ("launch", "copy", "call")
MATRIX_KIND = "matrix"
SIZES = ("small", "medium", "large")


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
    kind: str
    seconds: list[float]
    """Ours, then the peer's if it ran."""
    bytes_copied: int

    @property
    def counts_in_mean(self) -> bool:
        return len(self.seconds) > 1 and self.kind not in (*OVERHEAD_KINDS, MATRIX_KIND)

    @property
    def ratio(self) -> float:
        return self.seconds[-1] / self.seconds[0]

    def cells(self) -> list[str]:
        if self.bytes_copied:
            cells = [f"{self.bytes_copied / seconds / 1e9:.1f} GB/s" for seconds in self.seconds]
        else:
            cells = [f"{seconds * 1e6:,.{2 if seconds < 1e-6 else 1}f} us" for seconds in self.seconds]
        return [*cells, f"{self.ratio:.2f}x"] if len(cells) > 1 else cells


def ask_together(workers: list[Worker], command: str) -> list[str]:
    for worker in workers:
        worker.send(command)
    return [worker.receive() for worker in workers]


def run_workload(workers: list[Worker], name: str, kind: str, args: argparse.Namespace) -> Result:
    if args.cpu_time:
        ask_together(workers, "cpu-time")
    bytes_copied = int(ask_together(workers, f"prepare {name}")[0])
    turns = [[float(worker.ask("measure")) for worker in workers] for _ in range(args.rounds)]
    ask_together(workers, "check")
    return Result(kind, [min(times) for times in zip(*turns, strict=True)], bytes_copied)


def make_workers(args: argparse.Namespace, size: str) -> list[Worker]:
    """Ours, then the peer."""
    cuda = args.workers / "cuda"
    # The ze rig would otherwise log every call.
    settings = {"LD_PRELOAD": str(args.library), "ZLUDA_BACKEND": args.backend, "ZEL_ENABLE_LOADER_LOGGING": "0"}
    ours = Worker(cuda, size, settings)
    if args.no_peer:
        return [ours]
    if args.backend != "vulkan":
        return [ours, Worker(args.workers / "opencl", size, {"OCL_ICD_VENDORS": str(args.workers / "vendors")})]
    return [ours, Worker(cuda, size, {"LD_PRELOAD": ""})]


def identify(workers: list[Worker]) -> list[str]:
    names = ask_together(workers, "device")
    for role, name in zip(("ours", "peer"), names, strict=False):
        print(f"{role}: {name}")
        if name.endswith("[ZLUDA]") != (role == "ours"):
            sys.exit(f"the wrong driver was loaded as '{role}'; check LD_PRELOAD and LD_LIBRARY_PATH")
    return names


def select(worker: Worker, filters: list[str], skipped: list[str]) -> dict[str, str]:
    """The kind of each chosen workload, by name, with the kernels first."""
    kinds = dict(entry.split(":") for entry in worker.ask("list").split())

    def matches(name: str, words: list[str]) -> bool:
        return any(word in f"{name}:{kinds[name]}".lower() for word in words)

    for word in filters + skipped:
        if not any(matches(name, [word]) for name in kinds):
            sys.exit(f"no workload matches '{word}'; there are: {', '.join(kinds)}")
    ordered = sorted(kinds, key=lambda name: (kinds[name] in OVERHEAD_KINDS, kinds[name] == MATRIX_KIND))
    return {name: kinds[name] for name in ordered if matches(name, filters or [""]) and not matches(name, skipped)}


def save(path: Path, devices: list[str], results: dict[str, Result]) -> None:
    """Keeps the file's other workloads, if they ran on the same devices."""
    earlier = json.loads(path.read_text()) if path.exists() else {}
    kept = earlier["results"] if earlier.get("devices") == devices else {}
    rows = kept | {name: asdict(result) for name, result in results.items()}
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{{"devices": {json.dumps(devices)}, "results": {{\n{lines}\n}}}}\n')


def compare(workers: list[Worker], args: argparse.Namespace) -> bool:
    devices, size = identify(workers), workers[0].size
    chosen, shared = select(workers[0], args.filters, args.skip), select(workers[-1], [], [])
    columns = ["ours"] if args.no_peer else ["ours", "peer", "ratio"]
    print(f"\n{f'workload ({size})':<20}{'kind':<15}" + "".join(f"{column:>15}" for column in columns))
    results, failed = {}, []
    for name, kind in chosen.items():
        try:
            results[name] = run_workload(workers if name in shared else workers[:1], name, kind, args)
        except WorkerError as error:
            print(f"{name:<20}{kind:<15}FAILED: {error}", flush=True)
            failed.append(name)
            for worker in workers:
                worker.stop()
            continue
        print(f"{name:<20}{kind:<15}" + "".join(f"{cell:>15}" for cell in results[name].cells()), flush=True)
    if ratios := [result.ratio for result in results.values() if result.counts_in_mean]:
        print(f"\ngeometric mean of {len(ratios)} kernels: {statistics.geometric_mean(ratios):.2f}x")
    print(f"failed, and left out: {', '.join(failed)}" if failed else "all results are right")
    if args.save:
        save(args.save / f"{args.backend}-{size}.json", devices, results)
    return not failed


def compare_at(size: str, args: argparse.Namespace) -> bool:
    workers = make_workers(args, size)
    try:
        return compare(workers, args)
    except WorkerError as error:
        sys.exit(f"cannot start: {error}")
    finally:
        for worker in workers:
            worker.stop()


def word_list(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def main() -> None:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", type=str.lower, help="parts of workloads' names or kinds (default: all)")
    parser.add_argument("--backend", type=str.lower, choices=["cpu", "vulkan", "ze"], default="cpu")
    parser.add_argument(
        "--size",
        type=word_list,
        help="small, medium, large, or several with commas (default: large for vulkan, else medium)",
    )
    parser.add_argument(
        "--skip", type=word_list, default=[], help="parts of names or kinds to leave out, such as cupy,warp"
    )
    parser.add_argument("--save", type=Path, metavar="DIR", help="where to save the results, such as benches/results")
    parser.add_argument("--rounds", type=int, default=5, help="turns that each driver takes (default: 5)")
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a machine that is busy")
    parser.add_argument("--no-peer", action="store_true", help="run ours alone")
    parser.add_argument("--workers", type=Path, default=here, help="the folder with the compiled workers")
    parser.add_argument("--library", type=Path, default=here / "libcuda.so", help="our libcuda.so")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    sizes = args.size or ["large" if args.backend == "vulkan" else "medium"]
    if not set(sizes) <= set(SIZES):
        parser.error(f"--size takes {', '.join(SIZES)}")
    outcomes = [compare_at(size, args) for size in sizes]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
