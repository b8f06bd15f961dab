"""A client's process, watched through its output and the driver's log."""

import collections
import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from .client import Command

# Starts each line from `reporters/report.py`.
MARK = "@@client-test "
LOG_FILTER = "cuda=trace"
LAUNCH = re.compile(r"TRACE cuda: cu(Launch(Cooperative)?Kernel\w*|LaunchGrid\w*|GraphLaunch\w*): CUDA_SUCCESS")
# After one of these, a context refuses all further work.
FAULT = re.compile(r"DEBUG cuda: \w+: CUDA_ERROR_(ILLEGAL_(ADDRESS|INSTRUCTION)|MISALIGNED|LAUNCH_FAILED|ASSERT)")

interrupted = threading.Event()


class Process:
    """Runs a command. The counts and the output are of the time since `lap` was last called."""

    def __init__(self, command: Command, directory: Path, environment: Mapping[str, str], timeout: float) -> None:
        self._timeout = timeout
        self._timed_out = False
        self._lines: collections.deque[str] = collections.deque(maxlen=2000)
        self.lap()
        # NVRTC leaves hundreds of megabytes of precompiled headers behind.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._child = subprocess.Popen(
            command,
            cwd=directory,
            env={**environment, "TMPDIR": self._scratch.name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def lap(self) -> None:
        self.launches = 0
        self.faulted = False
        self._start = time.monotonic()
        self._lines.clear()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    @property
    def output(self) -> str:
        return "\n".join(self._lines)

    def events(self) -> Iterator[tuple[str, str]]:
        """What the reporter says, and of which test, until the process ends or its time is up."""
        for line in self._read():
            if line.startswith(MARK):
                message = json.loads(line.removeprefix(MARK))
                yield message["event"], message["test"]
            elif "TRACE cuda: " in line:
                self.launches += bool(LAUNCH.search(line))
                if before := line.partition("TRACE cuda: ")[0]:
                    self._lines.append(before)
            elif line.strip():
                self.faulted |= bool(FAULT.search(line))
                self._lines.append(line)

    def stop(self) -> str | None:
        """Ends the process and its children, and says what went wrong with it, if anything did."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        with self._scratch, self._child:
            status = self._child.wait()
        if self._timed_out:
            return f"timed out after {self._timeout:g} s"
        if status < 0:
            return f"died of {signal.strsignal(-status)}"
        return f"exited with status {status}" if status else None

    def _read(self) -> Iterator[str]:
        assert self._child.stdout
        pipe = self._child.stdout.fileno()
        rest = b""
        while self.seconds < self._timeout:
            if interrupted.is_set():
                raise KeyboardInterrupt
            exited = self._child.poll() is not None
            if select.select([pipe], [], [], 0 if exited else 1)[0] and (data := os.read(pipe, 1 << 16)):
                *lines, rest = (rest + data).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            elif exited:
                yield rest.decode(errors="replace")
                return
            # Lets the log gather: waking for each line of it would cost more than the client's calls.
            time.sleep(0.005)
        self._timed_out = True
