"""A pytest plugin that runs the tests that the harness wants, and tells it of each."""

import random
from pathlib import Path
from typing import TypeAlias

import pytest
from report import Reporter

Report: TypeAlias = pytest.TestReport | pytest.CollectReport


class Plugin:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.reporter = Reporter()
        self.reports: list[Report] = []

    def name(self, node: str) -> str:
        file, _, test = node.partition("::")
        part = Path(self.config.rootpath, file).relative_to(self.config.invocation_params.dir)
        return f"{part}::{test or '(import)'}"

    def end(self, node: str, reports: list[Report]) -> None:
        if failures := [report.longreprtext for report in reports if report.failed]:
            self.reporter.end(self.name(node), "failed", "\n".join(failures))
        elif skips := [report for report in reports if report.skipped]:
            cause = skips[0].longrepr
            self.reporter.end(self.name(node), "skipped", cause[2] if isinstance(cause, tuple) else "expected to fail")
        else:
            self.reporter.end(self.name(node), "passed")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        # Some suites draw their parameters as they are imported, and a failure must be repeatable.
        random.seed(collector.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.end(report.nodeid, [report])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self.reporter.selects(self.name(item.nodeid))]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.reports = []
        self.reporter.start(self.name(nodeid))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.end(nodeid, self.reports)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        # From here on, a bad status means that the process went wrong outside the tests.
        if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = pytest.ExitCode.OK
            self.reporter.finish()


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Plugin(config))
