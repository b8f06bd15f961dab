# The conda project's installer library, which the recipes that use conda-forge need.
from_pypi py-rattler==0.30.0
