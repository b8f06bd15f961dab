# AMD's HIP runtime, with the libraries below it.
from_conda_forge hip-runtime-amd=6.3.3
