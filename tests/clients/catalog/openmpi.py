"""Two ranks of Open MPI that pass device memory, each on a device of its own."""

import subprocess
from pathlib import Path

from harness import JOBS, Client, Program, install
from harness.client import ROOT

QUICK = ["*"]

# Shared memory carries the messages, and the launcher listens on the loopback interface alone.
SETTINGS = {
    "ZLUDA_DEVICE_COPIES": "2",
    "OMPI_MCA_opal_cuda_support": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,smcuda",
    "PRTE_MCA_oob_tcp_if_include": "lo",
    "PMIX_MCA_ptl_tcp_if_include": "lo",
}


def client(work: Path) -> Client:
    mpi, source, program = install("openmpi"), JOBS / "mpi_ranks.cu", work / "mpi_ranks"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        linking = [f"-L{mpi}/lib", "-lmpi", "-Xlinker", f"-rpath={mpi}/lib"]
        subprocess.run([ROOT / "tools/nvcc", f"-I{mpi}/include", source, *linking, "-o", program], check=True)

    def job(name: str, *options: str) -> Program:
        first, second = (["-n", "1", "env", f"CUDA_VISIBLE_DEVICES={rank}", str(program)] for rank in range(2))
        launcher = [str(mpi / "bin/mpirun"), "--allow-run-as-root", "--oversubscribe", *options]
        return Program(name, [*launcher, *first, ":", *second], expect="^all results match$")

    jobs = [job("ipc"), job("staged", "--mca", "btl_smcuda_use_cuda_ipc", "0")]
    return Client(jobs, environment=SETTINGS, timeout=120)
