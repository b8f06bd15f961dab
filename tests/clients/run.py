#!/usr/bin/env python3
"""Installs real CUDA programs, runs them and their own tests on our driver, and prints a table."""

import argparse
import hashlib
import importlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

from harness import process
from harness.client import CATALOG, ROOT, Client
from harness.journal import Journal, Result
from harness.patterns import Exclusions, Patterns
from harness.runner import Runner
from harness.table import VERDICTS, Row, judge, print_table

CLIENTS = sorted(file.stem.replace("_", "-") for file in CATALOG.glob("[!_]*.py"))
RIGS = sorted(file.stem for file in (ROOT / "tests/rigs").glob("*.sh"))
STATE = ROOT / "target/clients"
# A process runs several parts, since starting one takes seconds.
PARTS_PER_PROCESS = 6


def definition(name: str) -> ModuleType:
    return importlib.import_module(f"catalog.{name.replace('-', '_')}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"clients: {', '.join(CLIENTS)}")
    add = parser.add_argument
    add("targets", nargs="*", metavar="CLIENT[:PART[::TEST]]", help="what to run, with * for any text (default: all)")
    add(
        "--rig",
        type=str.lower,
        default="cpu",
        choices=[*RIGS, "hardware", "nvidia"],
        help="hardware is this machine's GPU through our library; nvidia is NVIDIA's own driver",
    )
    add("--quick", action="store_true", help="only the few tests that CI runs")
    add("--sample", type=positive, metavar="N", help="only N parts of each client, always the same ones")
    again = parser.add_mutually_exclusive_group().add_argument
    again("--resume", action="store_true", help="keep the results so far, and run the rest")
    again("--failed", action="store_true", help="run again only what failed")
    again("--report", action="store_true", help="run nothing; print the results so far")
    add("--show", choices=VERDICTS, action="append", default=[], help="list these tests, with the reasons")
    add("--jobs", type=positive, default=1, metavar="N", help="processes to run at once")
    add("--timeout", type=positive, metavar="SECONDS", help="the limit for one test")
    add("--results", type=Path, metavar="FOLDER", help="where results are kept (default: target/clients/results/RIG)")
    arguments = parser.parse_args()

    arguments.patterns = {}
    for target in arguments.targets or CLIENTS:
        name, _, pattern = target.partition(":")
        if name.lower() not in CLIENTS:
            parser.error(f"{name!r} is no client; choose from {', '.join(CLIENTS)}")
        if pattern and arguments.quick:
            parser.error("--quick chooses the tests itself; name only clients with it")
        for each in definition(name.lower()).QUICK if arguments.quick else [pattern or "*"]:
            arguments.patterns.setdefault(name.lower(), []).append(each)
    return arguments


def shuffled(parts: Sequence[str]) -> list[str]:
    """A fixed random order, so that any start of a run is a fair sample."""
    return sorted(parts, key=lambda part: hashlib.sha256(part.encode()).digest())


def run_parts(runner: Runner, parts: Sequence[str], jobs: int) -> None:
    size = max(1, min(PARTS_PER_PROCESS, len(parts) // (4 * jobs))) if jobs > 1 else PARTS_PER_PROCESS
    with ThreadPoolExecutor(jobs) as pool:
        try:
            batches = []
            for tests in runner.client.tests:
                own = [part for part in parts if part in tests.parts]
                batches += [pool.submit(runner.run, tests, own[at : at + size]) for at in range(0, len(own), size)]
            for batch in batches:
                batch.result()
        except BaseException:
            process.interrupted.set()
            pool.shutdown(cancel_futures=True)
            raise


def run_client(name: str, arguments: argparse.Namespace) -> Row:
    work = STATE / "work" / name
    work.mkdir(parents=True, exist_ok=True)
    client: Client = definition(name).client(work)
    exclusions = Exclusions(Path(str(definition(name).__file__)).with_suffix(".exclusions"))
    results = arguments.results or STATE / "results" / (arguments.rig + "-quick" * arguments.quick)
    journal = Journal(results / f"{name}.jsonl", writable=not arguments.report)

    wanted = Patterns(arguments.patterns[name])
    every_part = [part for tests in client.tests for part in tests.parts]
    applicable = [part for part in shuffled(every_part) if not exclusions.patterns.all_of.fullmatch(part)]
    parts = [part for part in applicable if wanted.some_of.fullmatch(part)][: arguments.sample]
    if not parts:
        sys.exit(f"No part of {name} matches. Its parts are:\n" + "\n".join(sorted(applicable)))

    def chosen(result: Result) -> bool:
        # A failure outside any test, such as of an import, goes with its part.
        return result.part in parts and bool(wanted.tests.fullmatch(result.test) or result.test.endswith(")"))

    def judged(result: Result) -> Result:
        return judge(result, exclusions, launches_are_logged=arguments.rig != "nvidia")

    def stale(result: Result) -> bool:
        verdict = judged(result).outcome
        if result.outcome == "excluded" and not exclusions.reason(result.test, ""):
            return chosen(result)
        return chosen(result) and not arguments.resume and (verdict == "failed" or not arguments.failed)

    def is_finished(part: str) -> bool:
        return not journal.finished.isdisjoint([part, wanted.share(part)])

    if not arguments.report:
        reopened = {result.part for result in journal.results.values() if stale(result)}
        journal.forget(stale, reopened if arguments.resume or arguments.failed else parts)
        pending = [part for part in parts if (part in reopened if arguments.failed else not is_finished(part))]
        print(f"== {name}: {len(pending)} parts on {arguments.rig}", file=sys.stderr)
        runner = Runner(client, arguments.rig, work, wanted, exclusions, journal, arguments.timeout or client.timeout)
        run_parts(runner, pending, arguments.jobs)
    shown = map(judged, filter(chosen, journal.results.values()))
    return Row(name, shown, sum(map(is_finished, parts)), len(applicable))


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if arguments.rig != "nvidia" and not arguments.report:
        os.environ["RIG_LIBRARY_DIR"] = subprocess.check_output([ROOT / "tools/build"], text=True).rstrip("\n")
    rows = [run_client(name, arguments) for name in arguments.patterns]
    for verdict in arguments.show:
        for row in rows:
            row.show(verdict)
    print_table(rows)
    return 0 if all(row.good for row in rows) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command with --resume carries on.")
