# What clang needs to compile ordinary HIP: AMD's device library, and HIP's device headers.
from_conda_forge rocm-device-libs=6.4.3

# The runtime carries those headers, as one file, for its own compiler.
python3 - "$("$tools/install" rocm)/lib/libhiprtc-builtins.so" >"$prefix/hip_device.h" <<'END'
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
size = ctypes.c_uint.in_dll(library, "__hipRTC_header_size").value
sys.stdout.buffer.write((ctypes.c_char * size).in_dll(library, "__hipRTC_header").value)
END
