// The double-precision math library.
// builds: default
using T = double;
#define F(name) name
#include "math_library.h"
