# PyCUDA, of which PyPI has no build. Its tests are in the source package.
from_conda_forge python=3.12 pycuda=2025.1.2 numpy=2.5.4 pytest=9.1.1 libcurand-dev=10.3.10.19 cuda-version=12.9
from_pypi_source pycuda==2025.1.2 test
