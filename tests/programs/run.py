#!/usr/bin/env python3
"""Compiles the CUDA programs with nvcc, runs them on rigs, and compares their output with NVIDIA's."""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

import transcripts
from cases import BUILDS, HERE, ROOT, Case, CompileError, find_cases

RIGS = ROOT / "tests/rigs"
# In place of a rig: whichever backend the library picks on this machine, or ZLUDA_BACKEND names.
HARDWARE = "hardware"
SHOWN_DIFFERENCES = 8


def known_failure(case: Case, rig: str) -> str | None:
    """The declared reason why this case fails on this rig."""
    for line in (HERE / "known_failures.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            rigs, cases, reason = line.split(maxsplit=2)
            if fnmatch(rig, rigs) and fnmatch(case.name, cases):
                return reason
    return None


def launcher(rig: str) -> list[str | Path]:
    if rig == HARDWARE:
        return ["env", f"LD_PRELOAD={os.environ['RIG_LIBRARY_DIR']}/libcuda.so"]
    return [RIGS / "run", rig]


def check(case: Case, rig: str, folder: Path) -> bool:
    """Runs a case, prints its verdict, and says whether that is acceptable."""
    try:
        executable = case.compile(folder)
        start = time.monotonic()
        actual = transcripts.capture_ours(case, [*launcher(rig), executable])
        title = f"{rig} {case.name} ({time.monotonic() - start:.1f} s)"
        problems = transcripts.differences(transcripts.load(case), actual)
    except (CompileError, FileNotFoundError) as error:
        print(f"FAILED  {rig} {case.name}\n{error}\n", end="", flush=True)
        return False
    reason = known_failure(case, rig)
    if problems and reason:
        verdict, details = "known", [reason]
    elif problems:
        # The end holds stderr, which tends to name the cause.
        causes = [line for line in actual if line.startswith(("stderr:", "exit status:"))]
        verdict, details = "FAILED", problems[:SHOWN_DIFFERENCES] + causes[-SHOWN_DIFFERENCES:]
    elif reason:
        verdict, details = "FAILED", ["passes, but is listed in known_failures.txt"]
    else:
        verdict, details = "ok", []
    print("\n".join([f"{verdict:<8}{title}", *details, ""]), end="", flush=True)
    return verdict != "FAILED"


def record(cases: list[Case], folder: Path, pool: ThreadPoolExecutor) -> None:
    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    gpu, driver = subprocess.check_output(query, text=True).strip().split(", ")
    outputs = pool.map(lambda case: transcripts.capture([case.compile(folder)]), cases)
    for case, lines in zip(cases, outputs, strict=True):
        transcripts.save(case, lines, f"Recorded on {gpu}, driver {driver}")
        print(f"recorded {case.name}: {len(lines)} lines, ending with {lines[-1:]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", help="parts of PROGRAM.BUILD (default: all)")
    rigs = sorted(rig.stem for rig in RIGS.glob("*.sh"))
    parser.add_argument(
        "--rig", action="append", type=str.lower, choices=[*rigs, HARDWARE], help="may be repeated (default: all rigs)"
    )
    parser.add_argument("--build", choices=BUILDS, help="use this build, not those that each program names")
    parser.add_argument("--skip", action="append", default=[], help="leave out names that contain this")
    parser.add_argument("--sample", default="1", help="N runs every Nth case, and N+K starts at case K")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--build-dir", type=Path, default=ROOT / "target/programs", help="where executables are kept")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--compile-only", action="store_true")
    mode.add_argument("--record", action="store_true", help="run on NVIDIA's driver and rewrite expected/")
    args = parser.parse_args()

    cases = [case for case in find_cases(args.build) if any(word in case.name for word in args.filters or [""])]
    step, _, first = args.sample.partition("+")
    cases = [case for case in cases if not any(word in case.name for word in args.skip)][int(first or 0) :: int(step)]
    if not cases:
        parser.error("no program matches")
    folder = args.build_dir.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    with ThreadPoolExecutor(args.jobs) as pool:
        if args.compile_only:
            print(*pool.map(lambda case: case.compile(folder), cases), sep="\n")
        elif args.record:
            if "libcuda" in os.environ.get("LD_PRELOAD", ""):
                sys.exit("recordings come from NVIDIA's driver; unset LD_PRELOAD")
            record(cases, folder, pool)
        else:
            os.environ["RIG_LIBRARY_DIR"] = subprocess.check_output([ROOT / "tools/build"], text=True).strip()
            by_case = pool.map(lambda case: [check(case, rig, folder) for rig in args.rig or rigs], cases)
            results = [result for results in by_case for result in results]
            print(f"{len(results)} runs, {results.count(False)} failed")
            sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
