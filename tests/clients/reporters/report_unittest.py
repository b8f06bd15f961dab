"""Runs the tests that the harness wants from unittest modules, and tells it of each. Arguments: PACKAGE MODULE..."""

import importlib
import sys
import traceback
import unittest
from collections.abc import Iterator

from report import Reporter


class Result(unittest.TestResult):
    def __init__(self, reporter: Reporter, part: str) -> None:
        super().__init__()
        self.reporter = reporter
        self.part = part

    def name(self, test: unittest.TestCase) -> str:
        return f"{self.part}::{test.id().removeprefix(type(test).__module__ + '.')}"

    def startTest(self, test: unittest.TestCase) -> None:
        self.end_fixtures()
        super().startTest(test)
        self.reporter.start(self.name(test))

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        self.end(self.name(test))

    def end_fixtures(self) -> None:
        """Reports what went wrong between tests, in the setting up or tearing down of a class or a module."""
        for fixture, _ in (self.errors + self.skipped)[:1]:
            self.end(self.name(fixture))

    def end(self, name: str) -> None:
        if failures := [text for _, text in self.errors + self.failures]:
            self.reporter.end(name, "failed", "\n".join(failures))
        elif self.unexpectedSuccesses:
            self.reporter.end(name, "failed", "expected to fail, but passed")
        elif self.expectedFailures:
            self.reporter.end(name, "skipped", "expected to fail")
        elif self.skipped:
            self.reporter.end(name, "skipped", self.skipped[0][1])
        else:
            self.reporter.end(name, "passed")
        for seen in (self.errors, self.failures, self.unexpectedSuccesses, self.expectedFailures, self.skipped):
            seen.clear()


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


def run(reporter: Reporter, package: str, part: str) -> None:
    try:
        module = importlib.import_module(f"{package}.{part}")
    except unittest.SkipTest as reason:
        reporter.end(f"{part}::(import)", "skipped", str(reason))
    except Exception:
        reporter.end(f"{part}::(import)", "failed", traceback.format_exc())
    else:
        result = Result(reporter, part)
        tests = cases(unittest.defaultTestLoader.loadTestsFromModule(module))
        unittest.TestSuite(test for test in tests if reporter.selects(result.name(test))).run(result)
        result.end_fixtures()


def main() -> None:
    package, *parts = sys.argv[1:]
    reporter = Reporter()
    for part in parts:
        run(reporter, package, part)
    reporter.finish()


if __name__ == "__main__":
    main()
