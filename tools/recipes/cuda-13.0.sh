# NVIDIA's compiler and runtime.
from_pypi nvidia-{cuda-nvcc,nvvm,cuda-crt}==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85
ln -s nvidia/cu13 "$prefix/toolkit"
ln -sf libcudart.so.13 "$prefix/toolkit/lib/libcudart.so"
