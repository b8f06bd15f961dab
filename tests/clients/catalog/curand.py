"""NVIDIA's cuRAND, whose kernels carry PTX."""

from pathlib import Path

from harness import JOBS, Client, install, pytest_suite

QUICK = ["*::*[philox-uniform]", "*::*[sobol32-normal]"]


def client(work: Path) -> Client:
    return Client(
        tests=[pytest_suite(install("cupy") / "bin/python", JOBS, ["test_curand.py"])],
    )
