// Matrix instructions, against the same sums through shared memory.
#include "case.h"

using Words = Vector<i32, 4>;
using Floats = Vector<f32, 4>;
using Sums = Vector<i32, 8>;

INLINE i32 dot(u32 x, u32 y, bool x_is_signed, bool y_is_signed) {
    i32 sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum +=
            (x_is_signed ? i8(x >> shift) : i32(u8(x >> shift))) * (y_is_signed ? i8(y >> shift) : i32(u8(y >> shift)));
    return sum;
}

// Small whole numbers, so that any order of summing gives the same.
INLINE Floats numbers(u32 word) {
    return {f32(i8(word)), f32(i8(word >> 8)), f32(i8(word >> 16)), f32(i8(word >> 24))};
}

CASE(products_in_quads) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1);
    i32 c = t.in<i16>(2);
    auto halves = [](u32 word) { return __builtin_convertvector(numbers(word), Vector<f16, 4>); };
    auto brains = [](u32 word) { return __builtin_convertvector(as<Words>(numbers(word)) >> 16, Vector<i16, 4>); };
#pragma unroll
    for (int n = 0; n < 4; n++) {
        i32 sum = c + dot(t.from(t.item() / 4 * 4 + n, a), b, true, true);
        CHECK(CDNA(__builtin_amdgcn_mfma_i32_4x4x4i8(a, b, Words(c), 0, 0, 0)[n], sum));
        CHECK(CDNA(__builtin_amdgcn_mfma_f32_4x4x4f16(halves(a), halves(b), Floats(f32(c)), 0, 0, 0)[n], f32(sum)));
        CHECK(CDNA(__builtin_amdgcn_mfma_f32_4x4x4bf16_1k(brains(a), brains(b), Floats(f32(c)), 0, 0, 0)[n], f32(sum)));
    }
}

CASE(products_in_waves) {
    u32 item = t.item();
    Words a, b;
    for (int k = 0; k < 4; k++) {
        a[k] = t.from(item & ~16, t.in<u32>(0) * (2 * k + 1));
        b[k] = t.from(item & ~16, t.in<u32>(1) * (2 * k + 3));
    }
    i32 c = t.in<i16>(2);
#pragma unroll
    for (int n = 0; n < 8; n++) {
        i32 sums[] = {c, c};
        for (int k = 0; k < 4; k++) {
            u32 row = t.from(item / 32 * 32 + 2 * n + item / 16 % 2, a[k]);
            sums[0] += dot(row, b[k], true, false), sums[1] += dot(row, b[k], false, true);
        }
        CHECK(RDNA(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a, false, b, Sums(c), false)[n], sums[0]));
        CHECK(RDNA(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(false, a, true, b, Sums(c), false)[n], sums[1]));
    }
}
