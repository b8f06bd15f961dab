# Dask and CuPy. Dask needs numba-cuda to move CuPy's arrays between workers.
python_with {dask,distributed}==2026.11.0 cupy-cuda13x==14.3.0 numba-cuda==0.30.4 numba==0.68.1 numpy==2.4.6 \
    cuda-{bindings==13.5.1,core==1.3.1,pathfinder==1.10.2} 'cuda-toolkit[cudart,nvrtc,cccl]==13.5.1'
