# NVIDIA Warp, whose wheel holds its tests, its CUDA runtime and NVRTC.
python_with warp-lang==1.20.1 numpy==2.4.6
