"""Dask workers that run CuPy, each on a device of its own."""

from pathlib import Path

from harness import JOBS, Client, Program, install

from .cupy import settings

QUICK: list[str] = []


def client(work: Path) -> Client:
    job = Program("workers", [install("dask") / "bin/python", JOBS / "dask_workers.py"], expect="^all results match$")
    return Client(
        [job],
        environment=settings(work) | {"ZLUDA_DEVICE_COPIES": "2"},
    )
