# Two more sources of PTX: NVIDIA's run-time compiler, and Triton.
from_pypi nvidia-cuda-nvrtc==13.0.88 triton==3.9.0
