"""NVIDIA's cuda-core, which ships no tests."""

from pathlib import Path

from harness import JOBS, Client, install, pytest_suite

QUICK = ["*"]


def client(work: Path) -> Client:
    return Client(
        tests=[pytest_suite(install("cupy") / "bin/python", JOBS, ["test_cuda_core.py"])],
    )
