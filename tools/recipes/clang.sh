# A compiler for HIP C++ that is independent of ours, and its linker.
from_conda_forge clang-22=22.1.0 lld=22.1.0
