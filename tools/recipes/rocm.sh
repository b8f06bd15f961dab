# AMD's HIP runtime, with the libraries below it.
from_conda_forge hip-runtime-amd=6.3.3

# It needs a newer C++ runtime than the program may have loaded otherwise. The rest of lib/ would
# shadow the system's libraries.
mkdir "$prefix/runtime"
ln -s ../lib/{libstdc++.so.6,libgcc_s.so.1} "$prefix/runtime"
