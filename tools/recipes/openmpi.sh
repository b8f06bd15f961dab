# Open MPI, whose build here can pass device memory.
from_conda_forge openmpi=5.0.8
