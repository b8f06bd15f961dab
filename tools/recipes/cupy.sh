# CuPy with NVRTC and cuRAND, and its tests. From 10.4.5 on, cuRAND picks machine code that has no PTX beside it.
python_with cupy-cuda13x==14.3.0 numpy==2.4.6 cuda-{bindings==13.5.1,core==1.3.1,pathfinder==1.10.2} \
    'cuda-toolkit[cudart,nvrtc,cccl]==13.5.1' nvidia-curand==10.4.0.35 \
    scipy==1.17.1 pytest==9.2.0 hypothesis==6.54.6 mpmath==1.4.1
from_pypi_source cupy==14.3.0 tests pyproject.toml
