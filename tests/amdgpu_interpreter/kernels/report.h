// One checked value, and how to compare it.
#pragma once

struct Report {
    u64 bits;
    u32 line, width;
    // 0 for an integer.
    u32 fraction_bits;
    u32 ulps;
};
