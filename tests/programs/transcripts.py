"""What a program printed, and how that is compared with the recording from NVIDIA's driver."""

import re
import subprocess
from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

from cases import HERE, Case, directive

EXPECTED = HERE / "expected"
TIME_LIMIT_SECONDS = 300
APPROXIMATE = re.compile(r"(-?[\d.]+(?:e[-+]\d+)?)~(\S+)")


def capture(command: Sequence[str | Path], remark: str = "") -> list[str]:
    """The lines of stdout and stderr, and the exit status if it is not 0.

    If `remark` is given, stderr must have exactly one line that matches it, which is left out.
    """
    limited = ["timeout", "--kill-after=5", str(TIME_LIMIT_SECONDS), *map(str, command)]
    result = subprocess.run(limited, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    errors = result.stderr.splitlines()
    if remark:
        others = [line for line in errors if not re.search(remark, line)]
        errors = others if len(others) == len(errors) - 1 else [*errors, f"(not exactly one line with '{remark}')"]
    status = [f"exit status: {result.returncode}"] if result.returncode else []
    return result.stdout.splitlines() + [f"stderr: {line}" for line in errors] + status


def capture_ours(case: Case, command: Sequence[str | Path]) -> list[str]:
    return capture(command, remark=directive(case.source, "our remark"))


def lines_agree(expected: str, actual: str) -> bool:
    if APPROXIMATE.sub("~", expected) != APPROXIMATE.sub("~", actual):
        return False
    pairs = zip(APPROXIMATE.findall(expected), APPROXIMATE.findall(actual), strict=True)
    return all(abs(Decimal(wanted) - Decimal(got)) <= Decimal(tolerance) for (wanted, tolerance), (got, _) in pairs)


def differences(expected: list[str], actual: list[str]) -> list[str]:
    pairs = zip_longest(expected, actual, fillvalue="(nothing)")
    return [f"expected {wanted}\n     got {got}" for wanted, got in pairs if not lines_agree(wanted, got)]


def recording(case: Case) -> Path:
    """A build has a recording of its own only where it differs from the program's first build."""
    own = EXPECTED / f"{case.name}.txt"
    return own if own.exists() else EXPECTED / f"{case.source.stem}.txt"


def load(case: Case) -> list[str]:
    """The recorded lines, after the first, which names the GPU and driver."""
    return recording(case).read_text().splitlines()[1:]


def save(case: Case, lines: list[str], origin: str) -> None:
    """Call for a program's first build before its others."""
    own = EXPECTED / f"{case.name}.txt"
    own.unlink(missing_ok=True)
    first = case.build == directive(case.source, "builds").split()[0]
    if first or differences(load(case), lines):
        (recording(case) if first else own).write_text("\n".join([f"# {origin}", *lines, ""]))
