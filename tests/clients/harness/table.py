"""Judges results and prints them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .journal import Result
from .patterns import Exclusions

VERDICTS = ("passed", "failed", "no-kernel", "skipped", "excluded")


def judge(result: Result, exclusions: Exclusions, launches_are_logged: bool) -> Result:
    """A pass counts only if the driver launched a kernel for it."""
    if reason := exclusions.reason(result.test, result.detail if result.outcome == "failed" else ""):
        return replace(result, outcome="excluded", detail=reason)
    if result.outcome == "passed" and launches_are_logged and not result.launches:
        return replace(result, outcome="no-kernel")
    return result


class Row:
    def __init__(self, client: str, results: Iterable[Result], parts_run: int, parts: int) -> None:
        self.client = client
        self.results = list(results)
        self.parts = f"{parts_run} of {parts}"
        self.counts = Counter(result.outcome for result in self.results)

    @property
    def good(self) -> bool:
        return self.counts["passed"] > 0 and not self.counts["failed"]

    def cells(self) -> list[str]:
        judged = self.counts["passed"] + self.counts["failed"]
        # Rounded down, so that a failure never shows as 100%.
        rate = f"{self.counts['passed'] * 1000 // judged / 10}%" if judged else "-"
        launches = sum(result.launches for result in self.results)
        seconds = sum(result.seconds for result in self.results)
        counts = [str(self.counts[verdict]) for verdict in VERDICTS]
        return [self.client, self.parts, rate, *counts, str(launches), f"{seconds:.0f}"]

    def show(self, verdict: str) -> None:
        for result in self.results:
            if result.outcome == verdict == "failed":
                print(f"==== {self.client}:{result.test}\n{result.detail}\n")
            elif result.outcome == verdict:
                print(f"{self.client}:{result.test}\t{result.detail}".rstrip())


def print_table(rows: Sequence[Row]) -> None:
    lines = [["client", "parts", "rate", *VERDICTS, "launches", "seconds"], *(row.cells() for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
