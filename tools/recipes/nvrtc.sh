# NVIDIA's run-time compiler, in lib/ and under the name that programs look for.
from_pypi nvidia-cuda-nvrtc==13.0.88
ln -s nvidia/cu13/lib "$prefix/lib"
ln -s libnvrtc.so.13 "$prefix/lib/libnvrtc.so"
