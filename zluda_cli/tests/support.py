"""What the launcher's tests share."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILT = Path(subprocess.check_output([ROOT / "tools/build"], text=True).removesuffix("\n"))
PROGRAMS = tempfile.TemporaryDirectory()

SUBJECT_OUTPUT = "hello from a kernel\n1049, cudaSuccess\ncudaErrorInvalidValue\n"
SUBJECT_STATUS = 3
PTX_HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"

# The start of a Python program that uses the driver.
WITH_CONTEXT = """
import ctypes, os
from ctypes import byref, c_uint64, c_void_p
cuda, context = ctypes.CDLL("libcuda.so"), c_void_p()
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == cuda.cuCtxSetCurrent(context) == 0
"""


@functools.cache
def compiled(name: str, source: Path, *flags: str) -> Path:
    path = Path(PROGRAMS.name, name)
    subprocess.run([ROOT / "tools/nvcc", source, *flags, "-o", path], check=True)
    return path


def subject() -> Path:
    return compiled("subject", HERE / "subject.cu")


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


class Case(unittest.TestCase):
    """Each test has a working directory and a cache of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" with a space")
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)
        self.launcher = BUILT / "zluda"
        self.environment = {"PATH": os.defpath, "ZLUDA_BACKEND": "cpu", "ZLUDA_CACHE_DIR": str(self.work / "cache")}

    def start(self, *arguments: str | Path, **variables: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.launcher, *arguments],
            cwd=self.work,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def zluda(self, *arguments: str | Path, status: int = 0, **variables: str) -> tuple[str, str]:
        """Its stdout and stderr."""
        with self.start(*arguments, **variables) as process:
            printed = process.communicate(timeout=300)
        self.assertEqual(process.returncode, status, printed)
        return printed

    def report(self, *arguments: str | Path, status: int = 0, **variables: str) -> Any:
        return json.loads(self.zluda(*arguments, "--json", status=status, **variables)[0])

    def assert_refuses(self, message: str, *arguments: str | Path, status: int = 2, **variables: str) -> None:
        self.assertIn(message, self.zluda(*arguments, status=status, **variables)[1])

    def write(self, name: str, text: str) -> Path:
        (self.work / name).write_text(text)
        return self.work / name
