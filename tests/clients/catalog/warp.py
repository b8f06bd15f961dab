"""NVIDIA Warp's own tests."""

from pathlib import Path

from harness import Client, install, unittest_suite

QUICK = ["test_lerp"]


def client(work: Path) -> Client:
    warp = install("warp")
    return Client(
        [unittest_suite(warp / "bin/python", "warp.tests", warp / "packages/warp/tests")],
        environment={"WARP_CACHE_PATH": work / "kernels"},
    )
