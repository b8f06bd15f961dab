# Intel's GPU driver and compiler, the Level Zero loader, and the C library that they need.
# Only Debian's testing suite has a recent set, and it keeps no old versions, so these cannot be pinned.
from_debian_testing install libze-intel-gpu1 libigc2 libze1 intel-ocloc
grep -E '^(libze|libigc)' "$prefix/versions"
