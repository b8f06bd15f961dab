// The math library, for a precision `T`. `F(name)` spells the functions that C++ does not overload.
#pragma once

#include "math_table.h"

__device__ T sincos_mix(T x) {
    T sine, cosine;
    F(sincos)(x, &sine, &cosine);
    return sine + 3 * cosine;
}

__device__ T sincospi_mix(T x) {
    T sine, cosine;
    F(sincospi)(x, &sine, &cosine);
    return sine + 3 * cosine;
}

__device__ T norm_of_three(T a, T b, T c) {
    T values[] = {a, b, c};
    return F(norm)(3, values) + F(rnorm)(3, values);
}

void powers() {
    RELATIVE(-60, 60, exp(a));
    RELATIVE(-90, 90, exp2(a));
    RELATIVE(-25, 25, F(exp10)(a));
    RELATIVE(-1, 3, expm1(a));
    RELATIVE(0, 1000, log(a));
    RELATIVE(0, 1e-38, log2(a));
    RELATIVE(0, 1e30, log10(a));
    RELATIVE(-1, 1, log1p(a));
    RELATIVE(0, 12, pow(a, b));
    RELATIVE(-9, 9, pow(a, rint(b)));
    RELATIVE(0, 1e6, F(rsqrt)(a));
    RELATIVE(-1e6, 1e6, cbrt(a));
    RELATIVE(-1e6, 1e6, F(rcbrt)(a));
    RELATIVE(-1e25, 1e25, hypot(a, b));
    RELATIVE(-100, 100, F(rhypot)(a, b));
    RELATIVE(-100, 100, F(norm3d)(a, b, c));
    RELATIVE(-100, 100, F(rnorm3d)(a, b, c));
    RELATIVE(-100, 100, F(norm4d)(a, b, c, 2));
    RELATIVE(-100, 100, F(rnorm4d)(a, b, c, 2));
    RELATIVE(-100, 100, norm_of_three(a, b, c));
}

void angles() {
    RELATIVE(-10, 10, sin(a));
    RELATIVE(-1e30, 1e30, sin(a));
    RELATIVE(-10, 10, cos(a));
    RELATIVE(-1e12, 1e12, cos(a));
    RELATIVE(-1e6, 1e6, tan(a));
    ABSOLUTE(-1e6, 1e6, sincos_mix(a));
    RELATIVE(-10, 10, F(sinpi)(a));
    RELATIVE(-10, 10, F(cospi)(a));
    ABSOLUTE(-10, 10, sincospi_mix(a));
    RELATIVE(-1, 1, asin(a));
    RELATIVE(-1, 1, acos(a));
    RELATIVE(-5, 5, atan(a));
    RELATIVE(-5, 5, atan2(a, b));
    RELATIVE(-5, 5, sinh(a));
    RELATIVE(-50, 50, cosh(a));
    RELATIVE(-3, 3, tanh(a));
    RELATIVE(-9, 9, asinh(a));
    RELATIVE(1, 50, acosh(a));
    RELATIVE(-1, 1, atanh(a));
}

void special_functions() {
    RELATIVE(-3, 3, erf(a));
    RELATIVE(-3, 8, erfc(a));
    RELATIVE(-1, 1, F(erfinv)(a));
    RELATIVE(0, 2, F(erfcinv)(a));
    RELATIVE(-5, 30, F(erfcx)(a));
    RELATIVE(-6, 6, F(normcdf)(a));
    RELATIVE(0, 1, F(normcdfinv)(a));
    RELATIVE(-10, 25, tgamma(a));
    ABSOLUTE(-10, 40, lgamma(a));
    ABSOLUTE(-30, 30, F(j0)(a));
    ABSOLUTE(-30, 30, F(j1)(a));
    ABSOLUTE(-30, 30, F(jn)(5, a));
    ABSOLUTE(0, 30, F(y0)(a));
    ABSOLUTE(0, 30, F(y1)(a));
    ABSOLUTE(0, 30, F(yn)(3, a));
    RELATIVE(-20, 20, F(cyl_bessel_i0)(a));
    RELATIVE(-20, 20, F(cyl_bessel_i1)(a));
}

int main() {
    powers();
    angles();
    special_functions();
}
