"""The driver tests of the Rust crate cudarc, each in its own process, which some of them need."""

import re
import subprocess
from pathlib import Path

from harness import Client, Program, install

QUICK: list[str] = []


def client(work: Path) -> Client:
    program = install("cudarc") / "tests"
    listing = subprocess.check_output([program, "--list", "driver::"], text=True)
    tests = [
        Program(name.rpartition("::")[2], [program, "--include-ignored", "--exact", name], r"ok\. 1 passed")
        for name in re.findall(r"(?m)^(\S+): test$", listing)
    ]
    # Some tests need two devices.
    return Client(tests, environment={"LD_LIBRARY_PATH": install("nvrtc") / "lib", "ZLUDA_DEVICE_COPIES": "2"})
