# The driver's linker on what nvcc and its toolkit provide.

runtime=$(find "$(tools/install cuda-13.0)" -name libcudadevrt.a -print -quit)
step tests/rigs/run cpu tests/conformance/linking/link.py tools/nvcc "$runtime"
