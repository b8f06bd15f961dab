# For the tests of cuBLAS and NVML. NumPy brings OpenBLAS, the peer of the benchmark.
python_with numpy==2.4.6 pytest==9.2.0 nvidia-ml-py==13.620.70
