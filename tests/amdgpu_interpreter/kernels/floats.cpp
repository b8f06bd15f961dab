// Floating-point arithmetic and conversions, rounded to nearest.
#include "case.h"

template <class T>
INLINE T fma(T a, T b, T c) {
    return __builtin_elementwise_fma(a, b, c);
}

// The host rounds twice if left to itself.
INLINE f16 fma(f16 a, f16 b, f16 c) {
    return GPU(__builtin_fmaf16(a, b, c), f16(__builtin_fma(a, b, c)));
}

template <class T>
INLINE T abs(T a) {
    return __builtin_elementwise_abs(a);
}

// IEEE's minimumNumber, which orders zeros and passes over NaNs.
template <class T>
INLINE T least(T a, T b) {
    return GPU(__builtin_elementwise_minimumnum(a, b),
               a != a || b < a || (a == b && __builtin_signbit(f64(b))) ? b : a);
}

template <class T>
INLINE T greatest(T a, T b) {
    return GPU(__builtin_elementwise_maximumnum(a, b), -least<T>(-a, -b));
}

template <class T>
INLINE void arithmetic(Thread &t) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    CHECK(T(a + b));
    CHECK(T(a - b));
    CHECK(T(b * c));
    CHECK(T(-abs(a) * b));
    CHECK(T(a + T(0.5)));
    CHECK(T(b - T(100)));
    CHECK(T(T(-4) - c));
    CHECK(T(c * T(0.15915494309189535)));
    CHECK(T(a / b));
    CHECK(T(c / a));
    CHECK(T(1 / b));
    CHECK(T(__builtin_elementwise_sqrt(a)));
    CHECK(T(__builtin_elementwise_sqrt(c)));
    CHECK(fma(a, b, c));
    CHECK(fma(T(-a), abs(c), T(-b)));
    CHECK(fma(a, T(100), b));
    CHECK(fma(a, c, T(100)));
    CHECK(fma(a, b, T(-T(a * b))));
    CHECK(__builtin_elementwise_copysign(a, b));
    CHECK(__builtin_elementwise_floor(c));
    CHECK(__builtin_elementwise_ceil(c));
    CHECK(__builtin_elementwise_trunc(a));
    CHECK(__builtin_elementwise_roundeven(a));
    CHECK(__builtin_elementwise_round(b));
    CHECK(least(a, b));
    CHECK(greatest(a, b));
    // LLVM 22 forgets to quieten the operands when it merges these, so sums do it.
    CHECK(least(least(T(a + 1), T(b + 3)), T(c + 1)));
    CHECK(greatest(greatest(T(a + 3), T(b + 1)), T(c + 3)));
    CHECK(least(greatest(a, c), T(b + 2)));
    CHECK(greatest(least(b, c), T(a + 2)));
    CHECK(least(greatest(T(a * c), T(2)), T(4)));
    CHECK(least(greatest(T(b + c), T(0)), T(1)));
}

template <class T>
INLINE void comparisons(Thread &t) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    // Each has operands of its own, so that none is computed from another.
#define COMPARE(test) a = opaque(a), CHECK(test)
    COMPARE(a < b), COMPARE(a <= b), COMPARE(a > b), COMPARE(a >= b), COMPARE(a == b), COMPARE(a != b);
    COMPARE(!(a < b)), COMPARE(!(a <= b)), COMPARE(!(a > b)), COMPARE(!(a >= b));
    COMPARE(__builtin_islessgreater(a, b)), COMPARE(!__builtin_islessgreater(a, b));
    COMPARE(__builtin_isunordered(a, b)), COMPARE(!__builtin_isunordered(a, b));
    CHECK(abs(a) < 2 ? T(-b) : abs(c));
#define CLASS(mask) CHECK(bool(__builtin_isfpclass(a, mask)))
    CLASS(0x155), CLASS(0x333), CLASS(0x0f0), CLASS(0x30c);
}

template <class T, class Integer>
INLINE void with_integers(Thread &t) {
    CHECK(T(t.in<Integer>(0)));
    CHECK(T(t.in<Integer>(2)));
    T a = t.in<T>(2);
    constexpr f64 limit = f64(Integer(1) << (8 * sizeof(Integer) - 2)) * 2;
    if (Integer(-1) < 0 ? abs(f64(a)) < limit : a > -1 && f64(a) < 2 * limit) CHECK(Integer(a));
}

template <class T>
INLINE void conversions(Thread &t) {
    with_integers<T, u8>(t), with_integers<T, i8>(t), with_integers<T, u16>(t), with_integers<T, i16>(t);
    with_integers<T, u32>(t), with_integers<T, i32>(t), with_integers<T, u64>(t), with_integers<T, i64>(t);
    for (int operand = 0; operand < 3; operand += 2) {
        T a = t.in<T>(operand);
        CHECK(f16(a)), CHECK(f32(a)), CHECK(f64(a)), CHECK(bf16(f32(a)));
    }
}

CASE(halves) {
    arithmetic<f16>(t), comparisons<f16>(t), conversions<f16>(t);
}

CASE(singles) {
    arithmetic<f32>(t), comparisons<f32>(t), conversions<f32>(t);
    u32 bytes = t.in<u32>(2);
    CHECK(f32(u8(bytes >> 8))), CHECK(f32(u8(bytes >> 16))), CHECK(f32(bytes >> 24));
}

CASE(doubles) {
    arithmetic<f64>(t), comparisons<f64>(t), conversions<f64>(t);
}

CASE(brain_floats) {
    bf16 a = t.in<bf16>(0), b = t.in<bf16>(1), c = t.in<bf16>(2);
    CHECK(bf16(a + b)), CHECK(bf16(a * c)), CHECK(bf16(b / c)), CHECK(a < b), CHECK(f32(c));
}

// Operands of every size, so that each way of scaling them is taken many times.
CASE(division_at_the_extremes) {
    u64 bits = t.index;
    auto random = [&] { return bits = bits * 6364136223846793005 + 1442695040888963407, bits ^ bits >> 29; };
    for (int round = 0; round < 16; round++) {
        u64 a = random(), b = random();
        // Exponents near both ends, which only half of the rounds force.
        if (round & 1) a &= ~(0x7fUL << 56), a |= u64(round >> 1 & 1) * 0x7fUL << 56;
        if (round & 1) b &= ~(0x7fUL << 56), b |= u64(round >> 2 & 1) * 0x7fUL << 56;
        CHECK(as<f64>(a) / as<f64>(b));
        // These quotients are all but ties.
        CHECK(1 / as<f64>(b | 0xfffffffffffff)), CHECK(1 / as<f32>(u32(b >> 32) | 0x7fffff));
        CHECK(as<f32>(u32(a >> 32)) / as<f32>(u32(b >> 32)));
        CHECK(as<f64>(a) / t.in<f64>(1)), CHECK(t.in<f64>(1) / as<f64>(b));
        CHECK(as<f32>(u32(a >> 32)) / t.in<f32>(1)), CHECK(t.in<f32>(1) / as<f32>(u32(b >> 32)));
    }
}

CASE(exponents) {
    f16 h = t.in<f16>(0);
    f32 s = t.in<f32>(0);
    f64 d = t.in<f64>(0);
    int scale = t.in<i16>(2) % 2200, exponent;
    CHECK(GPU(__builtin_ldexpf16(h, scale % 50), f16(__builtin_ldexp(h, scale % 50))));
    CHECK(__builtin_ldexpf(s, scale % 300));
    CHECK(__builtin_ldexp(d, scale));
    CHECK(__builtin_frexpf(s, &exponent)), CHECK(exponent);
    CHECK(__builtin_frexp(d, &exponent)), CHECK(exponent);
    CHECK(GPU(__builtin_frexpf16(h, &exponent), f16(__builtin_frexpf(h, &exponent)))), CHECK(exponent);
    if (__builtin_isfinite(s)) CHECK(GPU(__builtin_amdgcn_fractf(s), min(s - __builtin_floorf(s), 0x1.fffffep-1f)));
    if (__builtin_isfinite(d)) CHECK(GPU(__builtin_amdgcn_fract(d), min(d - __builtin_floor(d), 0x1.fffffffffffffp-1)));
}

template <class T>
INLINE void pairs(Thread &t) {
    using Pair = Vector<T, 2>;
    T x = t.in<T>(0), y = t.in<T>(1), z = t.in<T>(2);
    Pair a = opaque(Pair{x, y}), b = opaque(Pair{y, z}), c = opaque(Pair{z, x}), result;
#define CHECK_PAIR(...) result = opaque(__VA_ARGS__), CHECK(T(result.x)), CHECK(T(result.y))
    CHECK_PAIR(a + b);
    CHECK_PAIR(a - c.yx);
    CHECK_PAIR(b.xx * -c);
    CHECK_PAIR(a * T(2));
    CHECK_PAIR(b + T(100));
    CHECK_PAIR(c + Pair{1, 0});
    CHECK_PAIR(c * Pair{0, 4});
    CHECK_PAIR(Pair{a.y, b.x});
    CHECK_PAIR(Pair{T(x + z), T(y * z)});
    CHECK_PAIR(GPU(fma(a, b.yx, -c.yy), Pair{fma(x, z, T(-x)), fma(y, y, T(-x))}));
    CHECK_PAIR(GPU(least(a, b), Pair{least(x, y), least(y, z)}));
    CHECK_PAIR(GPU(greatest(a, c), Pair{greatest(x, z), greatest(y, x)}));
}

CASE(packed) {
    pairs<f16>(t), pairs<f32>(t);
}

CASE(mixed_precision) {
    Vector<f16, 2> a = opaque(Vector<f16, 2>{t.in<f16>(0), t.in<f16>(1)}), result;
    f32 c = t.in<f32>(2);
    CHECK(fma(f32(a.x), f32(a.y), c));
    CHECK(fma(-f32(a.y), c, abs(f32(a.x))));
    CHECK(fma(f32(a.x), 2.0f, c));
    CHECK(f16(fma(f32(a.y), c, f32(a.x))));
    result = opaque(Vector<f16, 2>{a.x, f16(fma(f32(a.x), c, c))});
    CHECK(f16(result.x)), CHECK(f16(result.y));
}

// These may differ from the host's by the error that the manuals allow, and half a place more.
CASE(approximations) {
    f32 s = t.in<f32>(2), small = abs(s) < 100 ? s : 1.5f, turns = f32(t.in<u16>(2)) / 30000;
    f64 d = t.in<f64>(2);
    f16 h = t.in<f16>(2);
    if (abs(s) >= 0x1p-126f && abs(s) <= 0x1p126f) {
        CHECK_NEAR(1, GPU(__builtin_amdgcn_rcpf(s), 1 / s));
        CHECK_NEAR(1, GPU(__builtin_amdgcn_sqrtf(s), __builtin_sqrtf(s)));
        CHECK_NEAR(1, GPU(__builtin_amdgcn_rsqf(s), f32(1 / __builtin_sqrt(s))));
    }
    CHECK_NEAR(1, GPU(__builtin_log2f(s), f32(__builtin_log2(s))));
    CHECK_NEAR(1, GPU(__builtin_exp2f(s), f32(__builtin_exp2(s))));
    CHECK_NEAR(3, GPU(__builtin_expf(small), f32(__builtin_exp(small))));
    CHECK_NEAR(3, GPU(__builtin_logf(s), f32(__builtin_log(s))));
    CHECK_NEAR(1, GPU(__builtin_amdgcn_sinf(turns), f32(__builtin_sin(turns * 6.283185307179586))) + 4);
    CHECK_NEAR(1, GPU(__builtin_amdgcn_cosf(turns), f32(__builtin_cos(turns * 6.283185307179586))) + 4);
    CHECK_NEAR(1 << 29, GPU(__builtin_amdgcn_rcp(d), 1 / d));
    CHECK_NEAR(1 << 29, GPU(__builtin_amdgcn_rsq(d), 1 / __builtin_sqrt(d)));
    CHECK_NEAR(1, GPU(__builtin_amdgcn_rcph(h), f16(1 / f32(h))));
    CHECK_NEAR(1, GPU(__builtin_amdgcn_rsqh(h), f16(1 / __builtin_sqrtf(h))));
    CHECK_NEAR(1, GPU(__builtin_exp2f16(h), f16(__builtin_exp2f(h))));
    CHECK_NEAR(1, GPU(__builtin_log2f16(h), f16(__builtin_log2f(h))));
    // Denormals are flushed whatever the mode.
    CHECK(GPU(__builtin_amdgcn_rcpf(opaque(-0x1p-127f)), -__builtin_inff()));
    CHECK(GPU(__builtin_amdgcn_exp2f(opaque(-130.0f)), 0.0f));
}

template <class Integer, class T>
INLINE Integer saturated(T a, f64 least, f64 greatest) {
    return a != a ? 0 : Integer(min(max(f64(a), least), greatest));
}

CASE(saturating_conversions) {
    f32 s = t.in<f32>(0);
    f64 d = t.in<f64>(0);
    CHECK(GPU(ASM(i32, "v_cvt_i32_f32 %0, %1", "v"(s)), saturated<i32>(s, -0x1p31, 0x1p31 - 1)));
    CHECK(GPU(ASM(u32, "v_cvt_u32_f32 %0, %1", "v"(s)), saturated<u32>(s, 0, 0x1p32 - 1)));
    CHECK(GPU(ASM(i32, "v_cvt_i32_f64 %0, %1", "v"(d)), saturated<i32>(d, -0x1p31, 0x1p31 - 1)));
    CHECK(GPU(ASM(u32, "v_cvt_u32_f64 %0, %1", "v"(d)), saturated<u32>(d, 0, 0x1p32 - 1)));
}
