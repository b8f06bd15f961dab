"""The side of the harness that runs inside a client's test process.

It writes to stderr, as the driver's log does, so that the harness sees which launches belong to which test.
"""

import json
import os
import re
from pathlib import Path

MARK = "@@client-test "


class Reporter:
    def __init__(self) -> None:
        plan = json.loads(Path(os.environ["CLIENT_TEST_PLAN"]).read_text())
        self._wanted = re.compile(plan["wanted"])
        self._excluded = re.compile(plan["excluded"])
        self._done = set(plan["done"])
        # Tests may redirect the original.
        self._stderr = os.fdopen(os.dup(2), "w", errors="backslashreplace")

    def selects(self, test: str) -> bool:
        if test in self._done or not self._wanted.fullmatch(test):
            return False
        if self._excluded.fullmatch(test):
            self.end(test, "excluded")
            return False
        return True

    def start(self, test: str) -> None:
        self._send(event="start", test=test)

    def end(self, test: str, outcome: str, detail: str = "") -> None:
        self._stderr.write(f"\n{detail}")
        self._stderr.flush()
        self._send(event=outcome, test=test)

    def finish(self) -> None:
        self._send(event="finish", test="")

    def _send(self, **message: str) -> None:
        self._stderr.write(f"\n{MARK}{json.dumps(message)}\n")
        self._stderr.flush()
