"""tinygrad's own short suite, and a training run, with the PTX that it writes itself and with NVRTC's."""

from dataclasses import replace
from pathlib import Path

from harness import JOBS, Client, install, pytest_suite

QUICK: list[str] = []


def client(work: Path) -> Client:
    tinygrad = install("tinygrad")
    tests = []
    for renderer in ("PTX", "CUDA"):
        # A part is a file, so each renderer has its own copies.
        (work / renderer).mkdir(exist_ok=True)
        files = {
            f"{renderer}/{it.name}": it for it in (tinygrad / "source/test/test_tiny.py", JOBS / "test_tinygrad.py")
        }
        for name, original in files.items():
            (work / name).write_text(original.read_text())
        suite = pytest_suite(tinygrad / "bin/python", work, list(files), f"--rootdir={work}")
        tests.append(replace(suite, command=["env", f"DEV=CUDA:{renderer}", *suite.command]))
    environment = {
        "LD_LIBRARY_PATH": install("nvrtc") / "lib",
        "CUDA_PATH": install("cuda-13.0") / "toolkit",
        "CC": install("clang") / "bin/clang-22",
        "CACHEDB": work / "cache.db",
    }
    return Client(tests, environment=environment)
