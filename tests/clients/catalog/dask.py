"""Dask workers that run CuPy, each on a device of its own."""

from pathlib import Path

from harness import JOBS, Client, Program, install

from .cupy import settings

QUICK = ["workers"]


def client(work: Path) -> Client:
    job = Program("workers", [install("cupy") / "bin/python", JOBS / "dask_workers.py"], expect="^all results match$")
    return Client(
        [job],
        environment=settings(work) | {"ZLUDA_DEVICE_COPIES": "2"},
    )
