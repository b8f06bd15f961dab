# Intel's OpenCL runtime for CPUs, which the benchmark compares with, and the loader and headers.
from_conda_forge intel-opencl-rt=2026.2.0 ocl-icd=2.3.4 opencl-headers=2025.06.13
