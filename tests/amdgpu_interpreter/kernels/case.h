// What lets one source be both a GPU kernel and its oracle on the host.
//
// Every thread of a CASE reports values with CHECK, and the two sides must report the same.
#pragma once

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using u64 = unsigned long;
using i64 = long;
using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;
template <class T, int count>
using Vector = T __attribute__((ext_vector_type(count)));

// tests/clang_kernels/inputs.rs has the same numbers and layouts.
constexpr u32 threads = 1536, shared_bytes = 16384;
#ifdef UNIFORM
// With one thread in a group everything is uniform, so the compiler uses the scalar unit.
constexpr u32 group_size = 1;
#else
constexpr u32 group_size = 128;
#endif

struct Input {
    f64 real64;
    u64 integer;
    f32 real32;
    f16 real16;
};
using Inputs = const Input[3];

#ifdef __HIP_DEVICE_COMPILE__
#include "on_device.h"
#else
#include "on_host.h"
#endif

// A builtin or assembly for one GPU, and the plain C++ that it must equal.
#ifdef __gfx1100__
#define RDNA(special, ...) (special)
#else
#define RDNA(special, ...) (__VA_ARGS__)
#endif
#ifdef __gfx942__
#define CDNA(special, ...) (special)
#else
#define CDNA(special, ...) (__VA_ARGS__)
#endif
#define GPU(special, ...) RDNA(special, CDNA(special, __VA_ARGS__))

// The result of one vector instruction, whose operands are %0, %1 and so on.
#define ASM(Result, text, ...)                             \
    ({                                                     \
        Result result_;                                    \
        asm volatile(text : "=&v"(result_) : __VA_ARGS__); \
        result_;                                           \
    })

template <class To, class From>
INLINE To as(From value) {
    return __builtin_bit_cast(To, value);
}

template <class T>
INLINE T min(T a, T b) {
    return a < b ? a : b;
}

template <class T>
INLINE T max(T a, T b) {
    return a < b ? b : a;
}

// Hides a value from the optimiser.
template <class T>
INLINE T opaque(T value) {
    volatile T copy = value;
    return copy;
}

struct Thread : Place {
    Inputs *inputs;
    // Zeroed memory for all threads, which must end up the same on both sides.
    u64 *common;

    INLINE u32 item() const { return index % group_size; }
    // Uniform, and the same as in the usual launch even when groups have one thread.
    INLINE u32 group() const { return GPU(__builtin_amdgcn_workgroup_id_x() * group_size, index) / 128; }

    // Operand 0, 1 or 2. Between them the threads get every pair of edge values, and random ones.
    template <class T>
    INLINE T in(int operand) const {
        const Input &input = inputs[index][operand];
        if constexpr (__is_same(T, f64)) return input.real64;
        if constexpr (__is_same(T, f32)) return input.real32;
        if constexpr (__is_same(T, f16)) return input.real16;
        if constexpr (__is_same(T, bf16)) return as<bf16>(u16(as<u32>(input.real32) >> 16));
        if constexpr (__is_integral(T)) return T(input.integer);
    }

    template <class T>
    INLINE void check(T value, u32 line, u32 ulps = 0) {
        u64 bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        u32 fraction_bits = __is_same(T, f64)    ? 52
                            : __is_same(T, f32)  ? 23
                            : __is_same(T, f16)  ? 10
                            : __is_same(T, bf16) ? 7
                                                 : 0;
        report({bits, line, 8 * sizeof value, fraction_bits, ulps});
    }

    // The value that another thread of the group has. All of them must call this together.
    INLINE u32 from(u32 other, u32 value) {
        shared<u32>()[item()] = value;
        barrier();
        value = shared<u32>()[other];
        barrier();
        return value;
    }
};

// All NaNs count as equal; check `as<u32>(...)` to tell them apart.
#define CHECK(...) t.check((__VA_ARGS__), __LINE__)
#define CHECK_NEAR(ulps, ...) t.check((__VA_ARGS__), __LINE__, ulps)

#define CASE(name)               \
    INLINE void name(Thread &t); \
    ENTRY(case_##name, name)     \
    INLINE void name(Thread &t)
