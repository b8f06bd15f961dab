# CMake, for the test of linking against the packages.
from_pypi cmake==4.5.2
