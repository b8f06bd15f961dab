// Rounding and denormal modes. The host gets the same modes from its own control register.
#include "case.h"

// The low byte of the MODE register.
constexpr u32 usual_mode = 0xf0;

template <class Function>
auto on_host(u32 rounding, bool flush, Function function) {
    constexpr u32 usual = 0x1f80, flush_bits = 0x8040;
    constexpr u32 rounding_bits[] = {0, 0x4000, 0x2000, 0x6000};
    u32 control = usual | rounding_bits[rounding] | (flush ? flush_bits : 0);
    asm volatile("ldmxcsr %0" ::"m"(control) : "memory");
    auto result = opaque(function());
    asm volatile("ldmxcsr %0" ::"m"(usual) : "memory");
    return result;
}

// Only the mode of one precision changes, so an instruction that obeys the other fails.
#define IN_MODE(T, mode, rounding, flush, instruction, expression)                   \
    CHECK(GPU(ASM(T,                                                                 \
                  "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), %4\n" instruction    \
                  "\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), %5",               \
                  "v"(x), "v"(y), "v"(z), "n"(mode), "n"(usual_mode) : "vcc"),       \
              on_host(rounding, flush, [&] {                                         \
                  [[maybe_unused]] auto a = opaque(x), b = opaque(y), c = opaque(z); \
                  return T(expression);                                              \
              })))
#define SINGLE(T, ...) IN_MODE(T, usual_mode | rounding, rounding, false, __VA_ARGS__)
#define OTHER(T, ...) IN_MODE(T, usual_mode | rounding << 2, rounding, false, __VA_ARGS__)
#define OPERANDS(T) T x = t.in<T>(0), y = t.in<T>(1), z = t.in<T>(2)

#ifdef __gfx1100__
#define MASK "vcc_lo"
#else
#define MASK "vcc"
#endif

template <u32 rounding>
INLINE void directed(Thread &t) {
    {
        OPERANDS(f32);
        SINGLE(f32, "v_add_f32 %0, %1, %2", a + b);
        SINGLE(f32, "v_sub_f32 %0, %1, %2", a - b);
        SINGLE(f32, "v_mul_f32 %0, %1, %2", a * b);
        SINGLE(f32, "v_fma_f32 %0, %1, %2, %3", __builtin_fmaf(a, b, c));
        SINGLE(f32, "v_ldexp_f32 %0, %3, -16", c * 0x1p-16f);
        OTHER(f16, "v_cvt_f16_f32 %0, %3", c);
    }
    {
        OPERANDS(f64);
        OTHER(f64, "v_add_f64 %0, %1, -%2", a - b);
        OTHER(f64, "v_mul_f64 %0, %1, %2", a * b);
        OTHER(f64, "v_fma_f64 %0, %1, %2, %3", __builtin_fma(a, b, c));
        OTHER(f64, "v_ldexp_f64 %0, %3, 64", c * 0x1p64);
        OTHER(f32, "v_cvt_f32_f64 %0, %3", c);
    }
    {
        OPERANDS(f16);
        OTHER(f16, "v_add_f16 %0, %1, %2", a + b);
        OTHER(f16, "v_mul_f16 %0, %1, %2", a * b);
    }
    {
        OPERANDS(u32);
        SINGLE(f32, "v_cvt_f32_u32 %0, %3", i64(c));
        SINGLE(f32, "v_cvt_f32_i32 %0, %3", i32(c));
    }
}

CASE(upward) {
    directed<1>(t);
}

CASE(downward) {
    directed<2>(t);
}

CASE(toward_zero) {
    directed<3>(t);
    f32 x = t.in<f32>(2);
    CHECK(GPU(f16(__builtin_amdgcn_cvt_pkrtz(1, x).y), on_host(3, false, [&] { return f16(opaque(x)); })));
}

CASE(flushing) {
    {
        OPERANDS(f32);
        IN_MODE(f32, 0xc0, 0, true, "v_add_f32 %0, %1, %2", a + b);
        IN_MODE(f32, 0xc0, 0, true, "v_mul_f32 %0, %1, %3", a * c);
        IN_MODE(f32, 0x30, 0, false, "v_mul_f32 %0, %1, %3", a * c);
        IN_MODE(f32, 0xc0, 0, true, "v_fma_f32 %0, %1, %2, %3", __builtin_fmaf(a, b, c));
        IN_MODE(f64, 0xc0, 0, true, "v_cvt_f64_f32 %0, %1", a);
        IN_MODE(i32, 0xc0, 0, true, "v_cmp_lt_f32_e64 " MASK ", %1, %2\nv_cndmask_b32_e64 %0, 0, 1, " MASK, a < b);
    }
    {
        OPERANDS(f64);
        IN_MODE(f64, 0x30, 0, true, "v_add_f64 %0, %1, %2", a + b);
    }
}
