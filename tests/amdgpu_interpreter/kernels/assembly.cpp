// Instructions and modifiers that the other files do not bring out of clang, by name.
#include "case.h"

#define V(value) "v"(value)
#define S(value) "s"(value)

CASE(vector_integers) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2);
#define OF(text) ASM(u32, text, V(a), V(b), V(c))
    CHECK(GPU(OF("v_sad_u32 %0, %1, %2, %3"), max(a, b) - min(a, b) + c));
    CHECK(GPU(OF("v_sad_u16 %0, %1, %2, %3"),
              __builtin_abs(u16(a) - u16(b)) + __builtin_abs(u16(a >> 16) - u16(b >> 16)) + c));
    CHECK(RDNA(OF("v_subrev_nc_u32 %0, %1, %2"), CDNA(OF("v_subrev_u32 %0, %1, %2"), b - a)));
    CHECK(CDNA(OF("v_subrev_u16 %0, %1, %2"), u32(u16(b - a))));
    CHECK(CDNA(OF("v_mad_legacy_u16 %0, %1, %2, %3"), u32(u16(a * b + c))));
    CHECK(GPU(OF("v_med3_u32 %0, %1, %2, %3"), a + b + c - min(a, min(b, c)) - max(a, max(b, c))));
    CHECK(GPU(OF("v_min3_i32 %0, %1, %2, %3"), u32(min<i32>(min<i32>(a, b), c))));
    CHECK(RDNA(OF("v_maxmin_u32 %0, %1, %2, %3"), min(max(a, b), c)));
    CHECK(GPU(OF("v_cvt_pk_u16_u32 %0, %1, %2"), min(a, 0xffffu) | min(b, 0xffffu) << 16));
    CHECK(
        GPU(OF("v_mad_u32_u24 %0, %1, %2, %3 clamp"), u32(min(u64(a & 0xffffff) * (b & 0xffffff) + c, 0xffffffffUL))));
    CHECK(GPU(ASM(u32, "v_mov_b32 %0, %1\nv_mov_b32 v7, %2\nv_swap_b32 %0, v7\nv_lshl_or_b32 %0, %0, 16, v7", V(a),
                  V(b) : "v7"),
              b << 16 | a));
}

CASE(products_of_nibbles) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2);
    auto dot = [&](bool a_signed, bool b_signed) {
        auto nibble = [](u32 word, int i, bool is_signed) {
            return (word >> i & 15) - is_signed * (word >> i & 8) * 2;
        };
        u32 sum = c;
        for (int i = 0; i < 32; i += 4) sum += nibble(a, i, a_signed) * nibble(b, i, b_signed);
        return sum;
    };
    CHECK(GPU(OF("v_dot8_u32_u4 %0, %1, %2, %3"), dot(false, false)));
    CHECK(CDNA(OF("v_dot8_i32_i4 %0, %1, %2, %3"), dot(true, true)));
    CHECK(CDNA(OF("v_mov_b32 %0, %3\nv_dot8c_i32_i4 %0, %1, %2"), dot(true, true)));
    CHECK(RDNA(OF("v_dot8_i32_iu4 %0, %1, %2, %3 neg_lo:[1,0,0]"), dot(true, false)));
    CHECK(RDNA(OF("v_dot8_i32_iu4 %0, %1, %2, %3 neg_lo:[0,1,0]"), dot(false, true)));
    CHECK(RDNA(OF("v_dot8_i32_iu4 %0, %1, %2, %3 neg_lo:[1,1,0]"), dot(true, true)));
}

// Which bits of a register an instruction reads and writes.
CASE(parts_of_registers) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2), high = c & 0xffff0000;
#define INTO_C(text) OF("v_mov_b32 %0, %3\n" text)
    CHECK(GPU(INTO_C("v_mad_u16 %0, %1, %2, %3"), high | u16(a * b + c)));
    CHECK(GPU(INTO_C("v_mad_u16 %0, %1, %2, %3 op_sel:[1,0,1,1]"), u16(c) | ((a >> 16) * b + (c >> 16)) << 16));
#define SDWA(controls) INTO_C("v_add_u32_sdwa %0, sext(%1), %2 " controls " src0_sel:BYTE_1 src1_sel:WORD_1")
    u32 sum = i8(a >> 8) + (b >> 16);
    CHECK(CDNA(SDWA("dst_sel:BYTE_2 dst_unused:UNUSED_PAD"), u32(u8(sum) << 16)));
    CHECK(CDNA(SDWA("dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"), u32(i8(sum)) << 8));
    CHECK(CDNA(SDWA("dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE"), high | u16(sum)));
    CHECK(CDNA(
        ASM(u32, "v_accvgpr_write_b32 a0, %1\nv_accvgpr_mov_b32 a1, a0\nv_accvgpr_read_b32 %0, a1", V(a) : "a0", "a1"),
        a));
}

CASE(vector_floats) {
    f32 a = t.in<f32>(0), b = t.in<f32>(1), c = t.in<f32>(2);
#define REAL(text) ASM(f32, text, V(a), V(b), V(c) : "v4", "v5", "v6", "v7")
    CHECK(GPU(REAL("v_subrev_f32 %0, %1, %2"), b - a));
    CHECK(GPU(REAL("v_fmaak_f32 %0, %1, %2, 0x42c80000"), __builtin_fmaf(a, b, 100)));
    CHECK(GPU(REAL("v_fmamk_f32 %0, %1, 0x42c80000, %2"), __builtin_fmaf(a, 100, b)));

    // Each half of a pair writes a register that the other reads.
#define PAIR(text, result) \
    REAL("v_mov_b32 v4, %1\nv_mov_b32 v5, %2\nv_mov_b32 v6, %3\nv_mov_b32 v7, %3\n" text "\nv_mov_b32 %0, " result)
#define CROSSED "v_dual_fmaak_f32 v5, v4, v6, 0x42c80000 :: v_dual_subrev_f32 v4, v5, v7"
    CHECK(RDNA(PAIR(CROSSED, "v5"), __builtin_fmaf(a, c, 100)));
    CHECK(RDNA(PAIR(CROSSED, "v4"), c - b));

    // The output modifier works only outside IEEE mode, and with denormals flushed.
    CHECK(GPU(REAL("v_add_f32 %0, %3, 1.0 mul:4"), c + 1));
    CHECK(GPU(REAL("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0x1c0\nv_add_f32 %0, %3, 1.0 mul:4\n"
                   "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0x3f0"),
              (c + 1) * 4));
}

#define SCALAR_OF(first, second, text)                                     \
    ({                                                                     \
        decltype(first) result_;                                           \
        asm volatile(text : "=&s"(result_) : S(first), S(second) : "scc"); \
        result_;                                                           \
    })
#define SCALAR(text) SCALAR_OF(a, b, text)
#define WIDE(text, second) SCALAR_OF(wide, second, text)
#define TEST(text) SCALAR(text "\ns_cselect_b32 %0, 1, 0")

#define COMPARISONS(type, T)                                         \
    CHECK(GPU(TEST("s_cmp_lt_" type " %1, %2"), u32(T(a) < T(b))));  \
    CHECK(GPU(TEST("s_cmp_le_" type " %1, %2"), u32(T(a) <= T(b)))); \
    CHECK(GPU(TEST("s_cmp_gt_" type " %1, %2"), u32(T(a) > T(b))));  \
    CHECK(GPU(TEST("s_cmp_ge_" type " %1, %2"), u32(T(a) >= T(b)))); \
    CHECK(GPU(TEST("s_cmpk_lt_" type " %1, 0x8000"), u32(T(a) < T(T(-1) < 0 ? -0x8000 : 0x8000))))

CASE(scalars) {
    // Threads 0 to 783 have the edge values, and all of a wave take the same ones.
    for (u32 index = t.group(); index < 800; index += 12) {
        u32 a = t.inputs[index][0].integer, b = t.inputs[index][1].integer;
        a = GPU(__builtin_amdgcn_readfirstlane(a), a), b = GPU(__builtin_amdgcn_readfirstlane(b), b);
        COMPARISONS("u32", u32);
        COMPARISONS("i32", i32);
        CHECK(GPU(SCALAR("s_lshl3_add_u32 %0, %1, %2"), a * 8 + b));
        CHECK(GPU(TEST("s_lshl3_add_u32 %0, %1, %2"), u32(a * 8UL + b > ~0u)));
        CHECK(GPU(TEST("s_add_i32 %0, %1, %2"), u32(i64(i32(a)) + i32(b) != i32(a + b))));
        CHECK(GPU(TEST("s_sub_i32 %0, %1, %2"), u32(i64(i32(a)) - i32(b) != i32(a - b))));
        CHECK(GPU(SCALAR("s_mov_b32 %0, %1\ns_bitset1_b32 %0, %2"), a | 1u << b % 32));
        CHECK(GPU(SCALAR("s_mov_b32 %0, %1\ns_bitset0_b32 %0, %2"), a & ~(1u << b % 32)));
        CHECK(GPU(SCALAR("s_mov_b32 %0, %1\ns_mulk_i32 %0, 0xff00"), a * -256));
        CHECK(GPU(SCALAR("s_mov_b32 %0, %1\ns_cmp_lt_u32 %1, %2\ns_cmov_b32 %0, %2"), max(a, b)));

        u64 wide = u64(a) << 32 | b;
        u32 first = a % 32, width = b % 32 + 1;
        CHECK(GPU(WIDE("s_bfe_u64 %0, %1, %2", width << 16 | first), wide << (64 - first - width) >> (64 - width)));
        CHECK(GPU(WIDE("s_bfe_i64 %0, %1, %2", width << 16 | first),
                  u64(i64(wide << (64 - first - width)) >> (64 - width))));
    }
}

template <int words>
INLINE void wide_scalar_load(Thread &t) {
    const u32 *from = (const u32 *)&t.inputs[800 + t.group()];
    Vector<u32, words> loaded;
#if defined(__gfx1100__)
    asm volatile("s_load_b%c2 %0, %1, 8\ns_waitcnt lgkmcnt(0)" : "=&s"(loaded) : S(from), "n"(32 * words));
#elif defined(__gfx942__)
    asm volatile("s_load_dwordx%c2 %0, %1, 8\ns_waitcnt lgkmcnt(0)" : "=&s"(loaded) : S(from), "n"(words));
#else
    __builtin_memcpy(&loaded, from + 2, sizeof loaded);
#endif
    for (int word = 0; word < words; word++) CHECK(u32(loaded[word]));
}

CASE(wide_scalar_loads) {
    wide_scalar_load<8>(t), wide_scalar_load<16>(t);
}
