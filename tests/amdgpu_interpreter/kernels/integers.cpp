// Integer arithmetic and bit operations.
#include "case.h"

template <class T>
INLINE void arithmetic(Thread &t) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    constexpr int bits = 8 * sizeof(T);
    CHECK(T(a + b));
    CHECK(T(a - c));
    CHECK(T(1000 - b));
    CHECK(T(c + 1000));
    CHECK(T(a * c));
    CHECK(T(b * c + a));
    CHECK(T(a + c + b + 7));
    CHECK(T(a * 1234));
    CHECK(T(b / 7));
    CHECK(T(c % 10));
    if (b != 0 && b != T(-1)) CHECK(T(a / b)), CHECK(T(c % b));
    CHECK(T(a << (b & (bits - 1))));
    CHECK(T(a >> (c & (bits - 1))));
    CHECK(T((a << 3) + b));
    CHECK(T((b << 1) + c));
    CHECK(T((c << 2) + a));
    CHECK(T((a << 4) + c));
    CHECK(T((b + c) << 5));
    CHECK(min(a, b));
    CHECK(max(a, c));
    CHECK(min(min(b, c), T(a + 1)));
    CHECK(max(max(b, a), T(c + 1)));
    CHECK(max(min(a, c), T(b + 1)));
    CHECK(min(max(b, c), T(a + 2)));
    CHECK(min(max(a, T(12)), T(100)));
    CHECK(T(a < 0 ? -a : a));
    CHECK(T(max(b, c) - min(b, c) + a));
    Vector<T, 1> x = a, y = b;
    CHECK(__builtin_elementwise_add_sat(x, y)[0]);
    CHECK(__builtin_elementwise_sub_sat(x, y)[0]);
    T result;
    CHECK(__builtin_add_overflow(a, b, &result));
    CHECK(__builtin_sub_overflow(b, c, &result));
    CHECK(__builtin_mul_overflow(a, b, &result));
}

template <class T>
INLINE void logic(Thread &t) {
    T a = t.in<T>(0), b = t.in<T>(1), c = t.in<T>(2);
    CHECK(T(a & b));
    CHECK(T(a | c));
    CHECK(T(b ^ c));
    CHECK(T(~a));
    CHECK(T(a & ~c));
    CHECK(T(b | ~c));
    CHECK(T(~(a ^ b)));
    CHECK(T(~(b & c)));
    CHECK(T(~(a | b)));
    CHECK(T(a ^ c ^ (b + 1)));
    CHECK(T((a + 1) | b | c));
    CHECK(T(((a + 2) & b) | c));
    CHECK(T(((a + 3) ^ b) + c));
    CHECK(T(a << 7 | b));
    CHECK(T((c & (a + 4)) | (~c & b)));
    CHECK(a == b ? c : a);
    CHECK(a != c ? b : c);
    CHECK(a < b);
    CHECK(b <= c);
    CHECK(a > c);
    CHECK(b >= T(a + 1));
    CHECK(a < T(1000) ? b : c);
    CHECK(b > T(1000) ? a : c);
    CHECK(c == T(255) ? a : b);
    CHECK(a != T(256) ? b : a);
    CHECK(T(a + (b < c)));
    CHECK(T(a - (c < b)));
}

CASE(bytes) {
    arithmetic<u8>(t), arithmetic<i8>(t), logic<i8>(t);
}

CASE(shorts) {
    arithmetic<u16>(t), arithmetic<i16>(t), logic<u16>(t), logic<i16>(t);
}

CASE(unsigned_words) {
    arithmetic<u32>(t), logic<u32>(t);
}

CASE(signed_words) {
    arithmetic<i32>(t), logic<i32>(t);
}

CASE(unsigned_longs) {
    arithmetic<u64>(t), logic<u64>(t);
}

CASE(signed_longs) {
    arithmetic<i64>(t), logic<i64>(t);
}

CASE(wide_products) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1);
    u64 c = t.in<u64>(2), d = t.in<u64>(0);
    i32 x = i32(a << 8) >> 8, y = i32(b << 8) >> 8;
    CHECK(u64(a) * b + c);
    CHECK(i64(i32(a)) * i32(b) + c);
    CHECK(u32(u64(a) * u32(c) >> 32));
    CHECK(i32(i64(i32(b)) * i32(c) >> 32));
    CHECK(u64((unsigned __int128)c * d >> 64));
    CHECK(i64(__int128(i64(c)) * i64(d) >> 64));
    CHECK(u64((((unsigned __int128)c << 64 | d) - ((unsigned __int128)a << 70 | c)) >> 40));
    CHECK((a & 0xffffff) * (b >> 8) + u32(c));
    CHECK(u64(a >> 8) * (b & 0xffffff));
    CHECK(x * y + i32(c));
    CHECK(i64(x) * (i32(b) >> 8));
    CHECK(u32(u16(a)) * u16(b) + u32(c));
    CHECK(i16(a) * i16(b) + i32(c));
}

CASE(bit_fields) {
    u32 a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2);
    u64 d = t.in<u64>(0);
    CHECK(__builtin_popcount(a) + b);
    CHECK(__builtin_popcountl(d));
    CHECK(__builtin_popcount(~b));
    CHECK(a ? __builtin_clz(a) : -1);
    CHECK(b ? __builtin_ctz(b) : 32);
    CHECK(d ? __builtin_clzl(d) : 64);
    CHECK(d ? __builtin_ctzl(d) : 64);
    CHECK(__builtin_clrsb(c));
    CHECK(__builtin_bitreverse32(a));
    CHECK(__builtin_bitreverse64(d));
    CHECK(__builtin_bswap32(b));
    CHECK(__builtin_bswap64(d));
    CHECK(__builtin_rotateleft32(a, b));
    CHECK(__builtin_rotateright64(d, c));
    CHECK(a >> 5 & 0x7ff);
    CHECK(i32(a << 9) >> 20);
    CHECK(d >> 27 & 0xfffff);
    CHECK(i64(d << 37) >> 37);
    CHECK(a >> (b & 31) & ((1u << (c & 31)) - 1));
    CHECK(((1u << (b & 31)) - 1) << (c & 31));
    CHECK(a | 1u << 20);
    CHECK(b & ~(1u << 21));
    CHECK(a >> (b & 31) & 1 ? b : c);
    CHECK(d >> (c & 63) & 1 ? a : c);
    CHECK(b & 0x400 ? a : c);
    CHECK(i8(a >> 8) + i16(b >> 16));
    CHECK(u8(a >> 16) * u8(c >> 24));
    CHECK((a & 0xffff) | b << 16);
    CHECK(a >> 16 | (b & 0xffff0000));
    CHECK((a & 0xff00ff00) | (c >> 8 & 0xff) | (b << 8 & 0xff0000));
    CHECK(u32((u64(a) << 32 | b) >> (c & 31)));
    CHECK(GPU(__builtin_amdgcn_alignbyte(a, b, c & 3), u32((u64(a) << 32 | b) >> (c % 4 * 8))));
    CHECK(GPU(__builtin_amdgcn_sbfe(a, b & 15, c % 16 + 1), u32(i32(a << (31 - (b & 15) - c % 16)) >> (31 - c % 16))));

    u32 permuted = 0;
    for (int byte = 0; byte < 4; byte++) {
        u64 both = u64(a) << 32 | b;
        u32 pick = c >> 8 * byte & 15;
        u32 sign = both >> (pick % 4 * 16 + 15) & 1;
        permuted |= u32(u8(pick < 8 ? both >> 8 * pick : pick < 12 ? -sign : pick == 12 ? 0 : 255)) << 8 * byte;
    }
    CHECK(GPU(__builtin_amdgcn_perm(a, b, c & 0x0f0f0f0f), permuted));
}

template <class T>
INLINE void pairs(Thread &t) {
    using Pair = Vector<T, 2>;
    Pair a = as<Pair>(t.in<u32>(0)), b = as<Pair>(t.in<u32>(1)), c = as<Pair>(t.in<u32>(2));
    CHECK(a + b);
    CHECK(a - c.yx);
    CHECK(b * c);
    CHECK(a * b.xx + c.yy);
    CHECK(a + T(3));
    CHECK(b + Pair{T(-2), 700});
    CHECK(a << (b & 15));
    CHECK(a >> (c & 15));
    CHECK(__builtin_elementwise_min(a, b));
    CHECK(__builtin_elementwise_max(a, c));
    CHECK(__builtin_elementwise_add_sat(a, b));
    CHECK(__builtin_elementwise_sub_sat(a, b));
    CHECK(Pair{a.y, b.x});
    CHECK(Pair{a.x, c.y});
    CHECK(Pair{b.y, c.y});
    CHECK(Pair{T(a.y / 3), T(b.y < c.x)});
}

template <class A, class B, int count>
INLINE u32 dot(u32 a, u32 b, u32 sum) {
    for (int i = 0; i < count; i++) sum += u32(A(a >> 32 / count * i)) * u32(B(b >> 32 / count * i));
    return sum;
}

CASE(packed) {
    pairs<u16>(t), pairs<i16>(t);
    u32 a = t.in<u32>(0), b = t.in<u32>(1), c = t.in<u32>(2);
    CHECK(as<Vector<u8, 4>>(a) + as<Vector<u8, 4>>(b));
    CHECK(as<Vector<i8, 4>>(a) >> 2);
    CHECK(dot<u8, u8, 4>(a, c, b));
    CHECK(dot<i8, i8, 4>(b, c, a));
    CHECK(GPU(__builtin_amdgcn_udot4(a, b, c, false), dot<u8, u8, 4>(a, b, c)));
    CHECK(GPU(__builtin_amdgcn_udot4(a, b, c, true), __builtin_elementwise_add_sat(dot<u8, u8, 4>(a, b, 0), c)));
    CHECK(RDNA(u32(__builtin_amdgcn_sudot4(true, a, false, b, c, false)), dot<i8, u8, 4>(a, b, c)));
    CHECK(RDNA(u32(__builtin_amdgcn_sudot4(false, a, true, b, c, false)), dot<u8, i8, 4>(a, b, c)));
    CHECK(CDNA(u32(__builtin_amdgcn_sdot4(a, b, c, false)), dot<i8, i8, 4>(a, b, c)));
    CHECK(CDNA(__builtin_amdgcn_udot2(as<Vector<u16, 2>>(a), as<Vector<u16, 2>>(b), c, false),
               dot<u16, u16, 2>(a, b, c)));
    CHECK(CDNA(u32(__builtin_amdgcn_sdot2(as<Vector<i16, 2>>(a), as<Vector<i16, 2>>(b), c, false)),
               dot<i16, i16, 2>(a, b, c)));
    CHECK(Vector<i16, 2>{i16(min(max(i32(a), -32768), 32767)), i16(min(max(i32(b), -32768), 32767))});

    u32 differences = c;
    for (int i = 0; i < 32; i += 8) differences += __builtin_abs(u8(a >> i) - u8(b >> i));
    CHECK(GPU(__builtin_amdgcn_sad_u8(a, b, c), differences));
}
