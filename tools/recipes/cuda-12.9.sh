# NVIDIA's compiler and runtime. PyPI has no nvcc before 13.
from_conda_forge cuda-version=12.9 cuda-{nvcc-tools,nvcc-dev_linux-64,nvvm-tools,nvvm-impl}=12.9.86 \
    cuda-cudart{,-dev,-static}=12.9.79 cuda-cccl=12.9.27
ln -s targets/x86_64-linux "$prefix/toolkit"
