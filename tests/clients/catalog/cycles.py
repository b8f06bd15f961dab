"""Blender's renderer, which hands over one module with 12.5 MB of PTX."""

from pathlib import Path

from harness import JOBS, Client, Program, install

QUICK: list[str] = []


def client(work: Path) -> Client:
    return Client(
        tests=[Program("render", [install("cycles") / "bin/python", JOBS / "render_cycles.py"], "^The renders match")],
        environment={"BLENDER_USER_RESOURCES": work, "XDG_CACHE_HOME": work},
        timeout=1800,
    )
