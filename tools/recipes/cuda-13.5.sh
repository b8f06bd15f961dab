# NVIDIA's compiler and runtime.
from_pypi nvidia-{cuda-nvcc,nvvm,cuda-crt}==13.5.37 nvidia-cuda-runtime==13.5.37 nvidia-cuda-cccl==13.3.5.0.6
ln -s nvidia/cu13 "$prefix/toolkit"
ln -sf libcudart.so.13 "$prefix/toolkit/lib/libcudart.so"
