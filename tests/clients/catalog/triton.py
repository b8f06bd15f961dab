"""Triton, which has no suite of its own in its package. It hands over cubins with line info."""

from pathlib import Path

from harness import JOBS, Client, install, pytest_suite

QUICK = ["*"]


def client(work: Path) -> Client:
    return Client(
        tests=[pytest_suite(install("triton") / "bin/python", JOBS, ["test_triton.py"])],
        environment={"TRITON_HOME": work},
    )
