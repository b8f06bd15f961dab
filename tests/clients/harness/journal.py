"""Results, kept on disk as they come, so that a run can be resumed and its failures repeated."""

import fcntl
import json
import threading
from collections.abc import Callable, Container, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    test: str
    outcome: str
    """`passed`, `failed`, `skipped` by the client itself, or `excluded` by us."""
    launches: int = 0
    seconds: float = 0
    detail: str = ""

    @property
    def part(self) -> str:
        return self.test.partition("::")[0]


class Journal:
    """A file with a line for each result, and for each part whose wanted tests have all run."""

    def __init__(self, path: Path, writable: bool) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.results: dict[str, Result] = {}
        self.finished: set[str] = set()
        self._lock = threading.Lock()
        self._file = path.open("a+", buffering=1)
        if writable:
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SystemExit(f"Another run is writing {path}. Give this one its own --results.") from None
        self._file.seek(0)
        # A run that was killed may have left half a line.
        for entry in (json.loads(line) for line in self._file if line.endswith("\n")):
            if "finished" in entry:
                self.finished.add(entry["finished"])
            else:
                self.results[entry["test"]] = Result(**entry)

    def forget(self, results: Callable[[Result], bool], parts: Container[str]) -> None:
        kept = [result for result in self.results.values() if not results(result)]
        finished = [share for share in self.finished if share.partition("::")[0] not in parts]
        self.results, self.finished = {}, set()
        self._file.truncate(0)
        for result in kept:
            self.add(result)
        self.finish(finished)

    def add(self, result: Result) -> None:
        with self._lock:
            self.results[result.test] = result
            print(json.dumps(asdict(result)), file=self._file)

    def finish(self, parts: Iterable[str]) -> None:
        with self._lock:
            for part in parts:
                self.finished.add(part)
                print(json.dumps({"finished": part}), file=self._file)

    def tests_of(self, parts: Iterable[str]) -> list[str]:
        wanted = set(parts)
        with self._lock:
            return [result.test for result in self.results.values() if result.part in wanted]

    def close(self) -> None:
        self._file.close()
