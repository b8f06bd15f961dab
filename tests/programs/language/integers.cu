// Integer operators at every width, and the integer intrinsics.
// builds: default cuda12-sm80 sm90
#include "table.h"

template <class T>
void operators(const char *name) {
    using U = std::make_unsigned_t<decltype(+T())>;
    printf("-- %s\n", name);
    auto operands = integer_operands<T>();
    EXACT(T, U(a) * U(b) + U(c) - (a ^ (b & ~c)));
    EXACT(T, b == 0 || b == T(-1) ? c : a / b);
    EXACT(T, b == 0 || b == T(-1) ? c : a % b);
    EXACT(T, U(a / 7) + U(b % 10) + U(c / 16));
    EXACT(T, (U(a) << (b & (8 * sizeof(T) - 1))) ^ (a >> (c & (8 * sizeof(T) - 1))));
    EXACT(int, (a < b) + 2 * (a >= c) + 4 * (b == c) + 8 * (a > 0 && b <= 0));
    EXACT(T, a < b ? (b < c ? b : c) : (a > c ? a : c));
    EXACT(uint64_t, uint64_t(a) * uint64_t(b) + int8_t(c));
    EXACT(float, a);
    EXACT(double, a);
}

void intrinsics_32() {
    using T = unsigned;
    auto operands = integer_operands<T>();
    EXACT(T, __clz(a) + 64 * __ffs(b) + 4096 * __popc(c));
    EXACT(T, __brev(a));
    EXACT(T, __byte_perm(a, b, c));
    EXACT(T, __byte_perm(a, b, 0x0123) ^ __byte_perm(b, c, 0x5140));
    EXACT(T, __mulhi(a, b) ^ __umulhi(b, c));
    EXACT(T, __mul24(a, b) ^ __umul24(b, c));
    EXACT(T, __sad(a, b, c) ^ __usad(b, c, a));
    EXACT(T, __hadd(int(a), int(b)) ^ __rhadd(b, c) ^ __uhadd(a, c) ^ __urhadd(a, b));
    EXACT(T, __funnelshift_l(a, b, c) + 3 * __funnelshift_lc(a, b, c));
    EXACT(T, __funnelshift_r(a, b, c) + 3 * __funnelshift_rc(a, b, c));
    EXACT(T, __fns(a, b & 31, int(c % 9) - 4));
    EXACT(T, __dp4a(a, b, c) ^ __dp4a(int(b), int(c), int(a)));
    EXACT(T, __dp2a_lo(a, b, c) ^ __dp2a_hi(int(b), int(c), int(a)));
    EXACT(T, (a >> 5 & 0x3ff) | int(b << 9) >> 20 | (c & 0xff00) << 8);
    EXACT(T, abs(int(a | 1)) + min(a, b) + max(int(b), int(c)));
    EXACT(T, __vadd4(a, b) ^ __vsubus4(b, c) ^ __vaddss2(a, c));
    EXACT(T, __vabsdiffu4(a, b) ^ __vavgu4(b, c) ^ __vsadu4(a, c));
    EXACT(T, __vcmpgts4(a, b) ^ __vmaxs2(b, c) ^ __vminu4(a, c) ^ __vsetne2(a, b));
    EXACT(T, __vimax3_s32(a, b, c) ^ __viaddmin_s16x2_relu(a, b, c));
}

void intrinsics_64() {
    using T = unsigned long long;
    using Wide = unsigned __int128;
    auto operands = integer_operands<T>();
    EXACT(int, __clzll(a) + 128 * __ffsll(b) + 16384 * __popcll(c));
    EXACT(T, __brevll(a));
    EXACT(T, __mul64hi(a, b) ^ __umul64hi(b, c));
    EXACT(T, a << 17 | a >> 47);
    EXACT(T, llabs(a | 1) + ullmin(a, b) + llmax(b, c));
    EXACT(Wide, Wide(a) * b + (Wide(c) << 64 | a));
    EXACT(T, Wide(a) * b % (c | 1));
    EXACT(Wide, (__int128(int64_t(a)) * int64_t(b) >> (c & 127)) / 1000003);
    EXACT(double, Wide(a) * b);
}

int main() {
    operators<int8_t>("int8");
    operators<uint8_t>("uint8");
    operators<int16_t>("int16");
    operators<uint16_t>("uint16");
    operators<int32_t>("int32");
    operators<uint32_t>("uint32");
    operators<int64_t>("int64");
    operators<uint64_t>("uint64");
    intrinsics_32();
    intrinsics_64();
}
