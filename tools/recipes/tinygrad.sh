# tinygrad, whose tests are in the source package.
python_with tinygrad==0.14.0 numpy==2.4.6 pytest==9.2.0
from_pypi_source tinygrad==0.14.0 test
