// Moves between lanes, against the same moves through shared memory.
#include "case.h"

// Of 64 threads in a row, as a wave of either size sees those of them that it holds.
#define WAVE GPU(__builtin_amdgcn_wavefrontsize(), 64u)

CASE(votes) {
    u32 value = t.in<u32>(2), item = t.item(), first = item & ~31, odd = 0, thirds = 0;
    for (u32 lane = 0; lane < 32; lane++) {
        u32 other = t.from(first + lane, value);
        odd |= (other & 1) << lane, thirds |= u32(other % 3 == 0) << lane;
    }
    u32 lane = GPU(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)), item);
    CHECK(lane % 32);
    CHECK(GPU(u32(__builtin_amdgcn_ballot_w64(value & 1) >> (lane & 32)), odd));
    if (value % 3 == 0) CHECK(GPU(u32(__builtin_amdgcn_ballot_w64(value & 1) >> (lane & 32)), odd & thirds));
    CHECK(GPU(__builtin_amdgcn_mbcnt_lo(odd, 5), 5u + __builtin_popcount(odd & ((1u << item % 32) - 1))) *
          (item % 64 < 32));
}

CASE(single_lanes) {
    u32 value = t.in<u32>(2), item = t.item(), pick = t.group() + 17;
    CHECK(RDNA(u32(__builtin_amdgcn_readlane(value, pick)), t.from(item / 32 * 32 + pick, value)));
    CHECK(CDNA(u32(__builtin_amdgcn_readlane(value, pick + 30)), t.from(item / 64 * 64 + pick + 30, value)));
    u32 narrow = t.from(item / 32 * 32 + 5, value), wide = t.from(item / 64 * 64 + 5, value);
    if (item % 32 >= 5) {
        CHECK(RDNA(u32(__builtin_amdgcn_readfirstlane(value)), narrow));
        CHECK(CDNA(u32(__builtin_amdgcn_readfirstlane(value)), wide));
    }
}

#define SWIZZLE(code, source) CHECK(GPU(u32(__builtin_amdgcn_ds_swizzle(value, code)), t.from(source, value)))

CASE(permutes) {
    u32 value = t.in<u32>(2), item = t.item(), first = item & ~31, base = first % WAVE, pick = t.in<u32>(1) % 32;
    CHECK(GPU(u32(__builtin_amdgcn_ds_bpermute((base + pick) * 4, value)), t.from(first + pick, value)));
    CHECK(GPU(u32(__builtin_amdgcn_ds_bpermute(base * 4 + 12, value)), t.from(first + 3, value)));
    CHECK(GPU(u32(__builtin_amdgcn_ds_permute((base + (item + 1) % 32) * 4, value)),
              t.from(first + (item - 1) % 32, value)));
    SWIZZLE(0x1f | 16 << 10, item ^ 16);
    SWIZZLE(0x18 | 3 << 5 | 1 << 10, (item & ~7) | 2);
    SWIZZLE(0x8000 | 0x1b, item ^ 3);
    constexpr u64 picks = 0x3c5a'0f12'9b7e'84d6;
    u32 within = (item & ~15) | (picks >> item % 16 * 4 & 15);
    CHECK(RDNA(__builtin_amdgcn_permlane16(0, value, u32(picks), picks >> 32, false, false), t.from(within, value)));
    CHECK(RDNA(__builtin_amdgcn_permlanex16(0, value, u32(picks), picks >> 32, false, false),
               t.from(within ^ 16, value)));
    CHECK(RDNA(__builtin_amdgcn_mov_dpp8(value, 001234567), t.from(item ^ 7, value)));

    // An inactive lane reads as 0.
    u32 next = t.from(item ^ 1, value);
    if (value % 2) CHECK(GPU(u32(__builtin_amdgcn_ds_bpermute((item ^ 1) % WAVE * 4, value)), next % 2 ? next : 0));
}

// Lanes without a source get 0 or keep their value, and lanes outside the row and bank masks keep it.
#define DPP(ON, control, valid, source)                                                                        \
    do {                                                                                                       \
        u32 moved = t.from(valid ? source : 0, value);                                                         \
        CHECK(ON(u32(__builtin_amdgcn_update_dpp(old, value, control, 15, 15, false)), valid ? moved : old));  \
        CHECK(ON(u32(__builtin_amdgcn_update_dpp(0, value, control, 15, 15, true)), valid ? moved : 0) + old); \
        CHECK(ON(u32(__builtin_amdgcn_update_dpp(old, value, control, 10, 6, true)),                           \
                 item & 16 && 6 >> (item / 4 % 4) & 1 ? valid ? moved : 0 : old));                             \
    } while (false)

CASE(data_parallel_primitives) {
    u32 value = t.in<u32>(2), old = t.in<u32>(0), item = t.item(), row = item & ~15, wave = item & ~63;
    DPP(GPU, 0x39, true, (item & ~3) + (item + 1) % 4);
    DPP(GPU, 0x103, item % 16 < 13, item + 3);
    DPP(GPU, 0x112, item % 16 >= 2, item - 2);
    DPP(GPU, 0x125, true, row + (item - 5) % 16);
    DPP(GPU, 0x140, true, row + 15 - item % 16);
    DPP(GPU, 0x141, true, (item & ~7) + 7 - item % 8);
    DPP(GPU, 0x156, true, row + 6);
    DPP(RDNA, 0x169, true, item ^ 9);
    DPP(CDNA, 0x130, item % 64 < 63, item + 1);
    DPP(CDNA, 0x134, true, wave + (item + 1) % 64);
    DPP(CDNA, 0x138, item % 64 > 0, item - 1);
    DPP(CDNA, 0x13c, true, wave + (item - 1) % 64);

    u32 next = t.from(item ^ 1, value);
    if (value % 2) CHECK(GPU(u32(__builtin_amdgcn_update_dpp(old, value, 0xb1, 15, 15, false)), next % 2 ? next : old));
}
