// The fast intrinsics, and what --use_fast_math makes of the ordinary functions.
// builds: fast-math default
#include "math_table.h"

using T = float;

void intrinsics() {
    WITHIN(8, 1, -3, 3, __sinf(a));
    WITHIN(8, 1, -3, 3, __cosf(a));
    WITHIN(16, 1, -1, 1, __tanf(a));
    WITHIN(4, 1e-30, -10, 10, __expf(a));
    WITHIN(4, 1e-30, -5, 5, __exp10f(a));
    WITHIN(8, 1, 0, 100, __logf(a));
    WITHIN(8, 1, 0, 100, __log2f(a));
    WITHIN(8, 1, 0, 100, __log10f(a));
    WITHIN(32, 1e-30, 0, 4, __powf(a, b));
    RELATIVE(-100, 100, __fdividef(a, b));
    RELATIVE(-1, 2, __saturatef(a));
}

void ordinary() {
    RELATIVE(-100, 100, a / b);
    RELATIVE(-100, 100, 1 / a);
    RELATIVE(0, 100, sqrtf(a));
    RELATIVE(0, 100, rsqrtf(a));
    WITHIN(8, 1, -3, 3, sinf(a) * cosf(b));
    WITHIN(8, 1, -9, 9, 1 / (1 + expf(-a)));
    WITHIN(8, 1, -9, 9, logf(1 + expf(a)));
    // The manual bounds the hardware's tanh at 2^-11.
    WITHIN(4096, 1, -3, 3, tanhf(a));
}

// Subnormals are flushed under --use_fast_math, and kept otherwise.
void subnormals() {
    auto operands = float_operands<T>();
    EXACT(T, a + b);
    EXACT(T, a * b);
    EXACT(T, fmaf(a, b, c));
    EXACT(int, a < b);
    EXACT(int, a == 0);
    EXACT(T, floorf(a));
    EXACT(int, __float2int_ru(a));
    EXACT(double, a);
}

int main() {
    intrinsics();
    ordinary();
    subnormals();
}
