# The Level Zero loader and its validation layer, and the SPIR-V tools.
from_conda_forge level-zero=1.33.1 spirv-tools=2026.4

# What a program needs on its library path, without the rest of lib/, which would shadow the system's
# libraries. The loader and Intel's OpenCL runtime need a newer C++ runtime than the program may have loaded otherwise.
mkdir "$prefix/runtime"
ln -s ../lib/{libze_loader.so.1,libze_validation_layer.so.1,libstdc++.so.6,libgcc_s.so.1} "$prefix/runtime"
