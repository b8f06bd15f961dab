# The Level Zero loader and its validation layer.
from_conda_forge level-zero=1.33.1

# What a program needs on its library path, without the rest of lib/, which would shadow the system's libraries.
mkdir "$prefix/runtime"
ln -s ../lib/libze_{loader,validation_layer}.so.1 "$prefix/runtime"
