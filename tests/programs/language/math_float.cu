// The single-precision math library.
// builds: default cuda12
using T = float;
#define F(name) name##f
#include "math_library.h"
