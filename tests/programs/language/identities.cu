// Operations with constant or repeated operands, which a careless optimiser simplifies as if they were real numbers.
// builds: default
#include "table.h"

template <class T>
void identities(const char *name) {
    printf("-- %s\n", name);
    auto operands = float_operands<T>();
    EXACT(T, 0 / a);
    EXACT(T, a / a);
    EXACT(T, a / 3);
    EXACT(T, a / 4);
    EXACT(T, 1 / (1 / a));
    EXACT(T, a * 0);
    EXACT(T, a * 3 * 5);
    EXACT(T, a + 0);
    EXACT(T, 0 - a);
    EXACT(T, a - a);
    EXACT(T, -(a - b));
    EXACT(T, a + b - b);
    EXACT(T, a + T(0x1.8p23) - T(0x1.8p23));
    EXACT(T, fma(a, T(0), b));
    EXACT(T, fma(a, b, T(0)));
    EXACT(T, fmin(fmax(a, T(0)), T(1)));
    EXACT(T, a < b ? a : b);
    EXACT(T, a < 0 ? -a : a);
    EXACT(T, a - floor(a));
    EXACT(T, sqrt(a * a));
    EXACT(T, T(int(a)));
    EXACT(T, T(float(a)));
}

int main() {
    identities<float>("float");
    identities<double>("double");
}
