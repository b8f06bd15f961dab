"""Counts the instructions that CUDA kernels execute on an AMD rig, and checks their results.

The peer is the same source, built by clang as native HIP. A count is of whole waves, without
waits and scheduling hints. A ratio below 1 means that ours executes fewer. It fails if a result
is wrong, if ours uses scratch where native does not, or if the mean ratio is above the limit.
"""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from compare import OVERHEAD_KINDS, Worker, WorkerError, ask_together, identify, select

LIMIT = 1.1


@dataclass
class Cost:
    """Of all the kernels of one workload."""

    instructions: int = 0
    registers: int = 0
    scratch_bytes: int = 0
    mnemonics: Counter[str] = field(default_factory=Counter)


def take_cost(worker: Worker) -> Cost:
    """Reads and empties the log in which the stand-in has a line for each dispatch."""
    log, cost = Path(worker.settings["KFD_COUNTS"]), Cost()
    for name, instructions, registers, scratch_bytes, *mnemonics in map(str.split, log.read_text().splitlines()):
        if not name.startswith("__amd_rocclr"):
            cost.instructions += int(instructions)
            cost.registers = max(cost.registers, int(registers))
            cost.scratch_bytes = max(cost.scratch_bytes, int(scratch_bytes))
            cost.mnemonics.update({entry.split("=")[0]: int(entry.split("=")[1]) for entry in mnemonics})
    log.unlink()
    return cost


def explain(ours: Cost, native: Cost) -> None:
    names = ours.mnemonics.keys() | native.mnemonics.keys()
    for name in sorted(names, key=lambda name: native.mnemonics[name] - ours.mnemonics[name]):
        if abs(ours.mnemonics[name] - native.mnemonics[name]) > native.instructions / 200:
            print(f"  {name:<26}{ours.mnemonics[name]:>12,}{native.mnemonics[name]:>12,}")


def count(workers: list[Worker], args: argparse.Namespace) -> list[str]:
    """Prints the table, and gives what is wrong."""
    identify(workers)
    print(f"\n{'workload':<28}{'ours':>12}{'native':>12}{'ratio':>8}{'registers':>12}{'scratch':>12}")
    ratios, faults = [], []
    for name, kind in select(workers[1], args.filters, []).items():
        if kind in OVERHEAD_KINDS:
            continue
        ask_together(workers, f"prepare {name}")
        ours, native = map(take_cost, workers)
        ask_together(workers, "check")
        ratios.append(ours.instructions / native.instructions)
        print(
            f"{name:<28}{ours.instructions:>12,}{native.instructions:>12,}{ratios[-1]:>7.2f}x"
            f"{ours.registers:>7} /{native.registers:>3}{ours.scratch_bytes:>7} /{native.scratch_bytes:>3}",
            flush=True,
        )
        if args.explain:
            explain(ours, native)
        if ours.scratch_bytes and not native.scratch_bytes:
            faults.append(f"{name} uses scratch")
    mean = statistics.geometric_mean(ratios)
    print(f"\ngeometric mean of {len(ratios)} kernels: {mean:.2f}x\n")
    if mean > LIMIT and not args.filters:
        faults.append(f"the mean is above {LIMIT}x")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/amdgpu/run", description=__doc__)
    parser.add_argument("filters", nargs="*", type=str.lower, help="parts of workloads' names or kinds (default: all)")
    parser.add_argument("--size", type=str.lower, choices=["small", "medium"], default="small")
    parser.add_argument("--explain", action="store_true", help="list the mnemonics whose counts differ most")
    parser.add_argument("--workers", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as logs:
        workers = [Worker(args.workers / name, args.size, {"KFD_COUNTS": f"{logs}/{name}"}) for name in ("cuda", "hip")]
        try:
            faults = count(workers, args)
        except WorkerError as error:
            faults = [str(error)]
        finally:
            for worker in workers:
                worker.stop()
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
