"""Two ranks of Open MPI that pass device memory, each on a device of its own."""

import subprocess
import sys
from pathlib import Path

from harness import JOBS, Client, Program, install
from harness.client import ROOT

QUICK: list[str] = []

# The launcher listens on every interface and cannot be told otherwise, so it gets a network of its own.
ISOLATED = ["unshare", "--map-root-user", "--net", sys.executable, str(JOBS / "on_loopback.py")]

# Shared memory carries the messages.
SETTINGS = {
    "ZLUDA_DEVICE_COPIES": "2",
    "OMPI_MCA_opal_cuda_support": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,smcuda",
}


def client(work: Path) -> Client:
    mpi, source, program = install("openmpi"), JOBS / "mpi_ranks.cu", work / "mpi_ranks"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        linking = [f"-L{mpi}/lib", "-lmpi", "-Xlinker", f"-rpath={mpi}/lib"]
        subprocess.run([ROOT / "tools/nvcc", f"-I{mpi}/include", source, *linking, "-o", program], check=True)

    def job(name: str, *options: str) -> Program:
        first, second = (["-n", "1", "env", f"CUDA_VISIBLE_DEVICES={rank}", str(program)] for rank in range(2))
        launcher = [*ISOLATED, str(mpi / "bin/mpirun"), "--allow-run-as-root", "--oversubscribe", *options]
        return Program(name, [*launcher, *first, ":", *second], expect="^all results match$")

    jobs = [job("ipc"), job("staged", "--mca", "btl_smcuda_use_cuda_ipc", "0")]
    return Client(jobs, environment=SETTINGS, timeout=120)
