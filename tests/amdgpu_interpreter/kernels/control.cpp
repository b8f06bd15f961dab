// Divergence, calls, and memory of one thread's own.
#include "case.h"

CASE(nested_loops) {
    u32 a = t.in<u32>(0) % 23, b = t.in<u32>(2), sum = 0;
    for (u32 i = 0; i < a; i++) {
        if ((b >> i & 3) == 0) continue;
        for (u32 j = b % 5; j < 9; j += 1 + i % 3) {
            sum = sum * 31 + j;
            if (sum % 17 == 0) goto out;
            if (sum % 5 == 0) break;
        }
        if (sum % 29 == 1) return CHECK(~sum);
    }
out:
    CHECK(sum);
}

CASE(switches) {
    u32 value = t.in<u32>(2);
    for (int step = 0; step < 12; step++) {
        switch (value % 9) {
            case 0: value = value / 9 + 1; break;
            case 1: value ^= value << 7; [[fallthrough]];
            case 2: value += t.in<u32>(1); break;
            case 5:
                CHECK(value);
                value++;
                continue;
            case 7: step++; [[fallthrough]];
            default: value = value * 5 + 3;
        }
        value >>= 1;
    }
    CHECK(value);
}

// A branch around a store sets the execution mask straight from a comparison.
template <class T>
INLINE void branches(Thread &t) {
    T a = t.in<T>(0), b = t.in<T>(1);
#define BRANCH(test) \
    if (a = opaque(a); test) CHECK(__COUNTER__)
    BRANCH(a < b);
    BRANCH(a <= b);
    BRANCH(a > b);
    BRANCH(a >= b);
    BRANCH(a == b);
    BRANCH(a != b);
    BRANCH(a < b && b < 5);
    BRANCH(a == 1 || b > 100);
    BRANCH((a > 0) != (b > 0));
    if constexpr (__is_floating_point(T)) {
        BRANCH(!(a < b));
        BRANCH(!(a <= b));
        BRANCH(!(a > b));
        BRANCH(!(a >= b));
        BRANCH(__builtin_islessgreater(a, b));
        BRANCH(!__builtin_islessgreater(a, b));
        BRANCH(__builtin_isunordered(a, b));
        BRANCH(!__builtin_isunordered(a, b));
        BRANCH(__builtin_isinf(a));
    }
}

CASE(integer_branches) {
    branches<u16>(t), branches<i16>(t), branches<u32>(t), branches<i32>(t), branches<u64>(t), branches<i64>(t);
}

CASE(float_branches) {
    branches<f16>(t), branches<f32>(t), branches<f64>(t);
}

CALLED u32 ackermann(u32 m, u32 n) {
    return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

struct Large {
    u64 parts[20];
};

CALLED Large rotated(Large value, u32 by) {
    Large result;
    for (u32 i = 0; i < 20; i++) result.parts[i] = value.parts[(i + by) % 20] + i;
    return result;
}

CALLED f64 halve(f64 a, u8) {
    return a / 2;
}

CALLED f64 shift(f64 a, u8 b) {
    return a + b;
}

CASE(calls) {
    u32 a = t.in<u32>(2);
    CHECK(ackermann(a % 3, a / 3 % 3));
    Large large;
    for (u32 i = 0; i < 20; i++) large.parts[i] = t.in<u64>(i % 3);
    CHECK(rotated(large, a % 20).parts[a / 20 % 20]);
    CHECK(opaque(a & 4 ? halve : shift)(t.in<f64>(0), a));
}

template <class T, int count>
INLINE void indexed(Thread &t) {
    T values[count];
    u32 a = t.in<u32>(2), same = t.group();
    for (int i = 0; i < count; i++) values[i] = T(t.in<u64>(0) * i + i);
    values[a % count] = T(77);
    values[same % count] += T(1);
    CHECK(values[a / 64 % count]), CHECK(values[(same * 3 + 1) % count]), CHECK(values[2]);
}

CASE(indexed_arrays) {
    indexed<u32, 12>(t), indexed<u32, 32>(t), indexed<u64, 16>(t), indexed<i8, 200>(t), indexed<i16, 300>(t);
}

CONSTANT u16 primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
CONSTANT Large table[2] = {{{1, 2, 3, 4, 5, 6, 7, 8, 9}}, {{9, 8, 7, 6, 5, 4, 3, 2, 1, 10}}};

CASE(constants) {
    CHECK(primes[t.in<u32>(2) % 16]);
    CHECK(rotated(table[t.group() % 2], 1).parts[t.in<u32>(2) % 20]);
}

// More values are live than there are registers.
CASE(spills) {
    constexpr int count = 300;
    u32 values[count];
    const volatile u32 *source = (const volatile u32 *)&t.inputs[t.index / 2];
#pragma unroll
    for (int i = 0; i < count; i++) values[i] = source[i];
    u32 sum = 0;
#pragma unroll
    for (int i = count - 1; i >= 0; i--) sum = sum * 3 + values[i];
    CHECK(sum);
}
