# numba-cuda, whose wheel holds its tests, and what those use. Without nvJitLink, which makes bare cubins, it links
# with the driver. Its caches do not suit later versions of Numba, nor its IPC handles later cuda-bindings.
python_with numba-cuda==0.30.4 numba==0.65.1 numpy==2.4.6 cuda-{bindings==13.3.1,core==1.2.0,pathfinder==1.10.2} \
    'cuda-toolkit[cudart,nvrtc,nvvm,cccl]==13.5.1' cupy-cuda13x==14.3.0 nvidia-curand==10.4.0.35 \
    pytest==9.2.0 filecheck==1.0.6 cffi==2.1.1 ml_dtypes==0.7.0
