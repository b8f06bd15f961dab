"""Patterns that name tests, and the files of exclusions that use them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


def wildcard(pattern: str) -> str:
    """Only `*` is special, since the names of tests are full of brackets."""
    return ".*".join(map(re.escape, pattern.split("*")))


class Patterns:
    """Each is `PART`, for all of its tests, or `PART::NAME`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        pairs = [pattern.partition("::")[::2] for pattern in patterns]
        self.tests = self._any(f"{wildcard(part)}::{wildcard(name or '*')}" for part, name in pairs)
        self.some_of = self._any(wildcard(part) for part, _ in pairs)
        self.all_of = self._any(wildcard(part) for part, name in pairs if not name)

    def share(self, part: str) -> str:
        """A name for those of the part's tests that match."""
        return part if self.all_of.fullmatch(part) else f"{part}::{self.tests.pattern}"

    @staticmethod
    def _any(choices: Iterable[str]) -> re.Pattern[str]:
        return re.compile(f"(?s:{'|'.join(choices)})")


@dataclass
class Exclusion:
    reason: str
    patterns: Patterns
    errors: list[str]


class Exclusions:
    """The tests that cannot apply to a device like ours.

    In the file, a reason starts in the first column. Each indented line below it is a pattern for tests that are
    not run, or `fails with: TEXT` for tests that run and then fail with that text in their report.
    """

    def __init__(self, file: Path) -> None:
        text = re.sub(r"(?m)^\s*#.*\n", "", file.read_text()) if file.exists() else ""
        self._all: list[Exclusion] = []
        patterns: list[str] = []
        for block in filter(None, re.split(r"(?m)^(?=\S)", text.strip())):
            reason, *lines = filter(None, map(str.strip, block.splitlines()))
            if not lines:
                raise SystemExit(f"{file}: nothing is listed under the reason {reason!r}")
            names = [line for line in lines if not line.startswith("fails with:")]
            errors = [line.removeprefix("fails with:").strip() for line in lines if line not in names]
            self._all.append(Exclusion(reason, Patterns(names), errors))
            patterns += names
        self.patterns = Patterns(patterns)

    def reason(self, test: str, failure: str) -> str | None:
        for exclusion in self._all:
            if exclusion.patterns.tests.fullmatch(test) or any(error in failure for error in exclusion.errors):
                return exclusion.reason
        return None
