// Floating-point operations whose results are defined to the bit.
// builds: default cuda12
#include "table.h"

template <class T>
__device__ T split_and_join(T x) {
    int exponent;
    T whole, fraction = frexp(x, &exponent);
    return isfinite(x) ? fraction + exponent + modf(x, &whole) : x;
}

template <class T>
__device__ T remainder_and_quotient(T a, T b) {
    int quotient;
    T rest = remquo(a, b, &quotient);
    return rest + quotient % 8;
}

template <class T>
void operators(const char *name) {
    printf("-- %s\n", name);
    auto operands = float_operands<T>();
    EXACT(T, a + b);
    EXACT(T, a - b);
    EXACT(T, a * b);
    EXACT(T, a / b);
    EXACT(T, 1 / a);
    EXACT(T, sqrt(a));
    EXACT(T, fma(a, b, c));
    EXACT(T, a * b + c);
    EXACT(T, -fabs(a));
    EXACT(T, fmin(a, b));
    EXACT(T, fmax(a, b));
    EXACT(T, fdim(a, b));
    EXACT(T, copysign(a, b));
    EXACT(T, floor(a));
    EXACT(T, ceil(a));
    EXACT(T, trunc(a));
    EXACT(T, rint(a));
    EXACT(T, round(a));
    EXACT(T, fmod(a, b));
    EXACT(T, remainder(a, b));
    EXACT(T, remainder_and_quotient(a, b));
    EXACT(T, nextafter(a, b));
    EXACT(T, ldexp(a, ilogb(b) % 200));
    EXACT(T, logb(a));
    EXACT(T, split_and_join(a));
    EXACT(int, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * !(a > b) + 32 * !(a >= b));
    EXACT(int, isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * bool(signbit(a)));
    EXACT(int, a);
    EXACT(unsigned, a);
    EXACT(int64_t, a);
    EXACT(uint64_t, a);
    EXACT(int64_t, llrint(a) ^ llround(b));
    EXACT(float, a);
    EXACT(double, a);
}

// One kernel gives an operation's result in all four rounding modes.
#define MODES(Result, function, ...)                                                     \
    print_exact(#function,                                                               \
                EVALUATE(Result, (threadIdx.x & 3) == 0   ? function##_rn(__VA_ARGS__)   \
                                 : (threadIdx.x & 3) == 1 ? function##_rz(__VA_ARGS__)   \
                                 : (threadIdx.x & 3) == 2 ? function##_ru(__VA_ARGS__)   \
                                                          : function##_rd(__VA_ARGS__)), \
                0)

void float_rounding() {
    using T = float;
    auto operands = float_operands<T>();
    MODES(T, __fadd, a, b);
    MODES(T, __fsub, a, b);
    MODES(T, __fmul, a, b);
    MODES(T, __fdiv, a, b);
    MODES(T, __fmaf, a, b, c);
    MODES(T, __frcp, a);
    MODES(T, __fsqrt, a);
    MODES(int, __float2int, a);
    MODES(uint64_t, __float2ull, a);
    EXACT(T, __frsqrt_rn(a));
    EXACT(T, __saturatef(a));
    EXACT(T, __fadd_rn(__fmul_rn(a, b), c));
}

void double_rounding() {
    using T = double;
    auto operands = float_operands<T>();
    MODES(T, __dadd, a, b);
    MODES(T, __dmul, a, b);
    MODES(T, __ddiv, a, b);
    MODES(T, __fma, a, b, c);
    MODES(T, __drcp, a);
    MODES(T, __dsqrt, a);
    MODES(float, __double2float, a);
    MODES(unsigned, __double2uint, a);
    MODES(int64_t, __double2ll, a);
    EXACT(T, __hiloint2double(__double2hiint(a), __double2loint(b)));
}

void integer_rounding() {
    using T = int64_t;
    auto operands = integer_operands<T>();
    MODES(float, __int2float, a);
    MODES(float, __uint2float, a);
    MODES(float, __ll2float, a);
    MODES(float, __ull2float, a);
    MODES(double, __ll2double, a);
    MODES(double, __ull2double, a);
}

int main() {
    operators<float>("float");
    operators<double>("double");
    float_rounding();
    double_rounding();
    integer_rounding();
}
