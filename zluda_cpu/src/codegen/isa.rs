//! The vector instructions to compile for.

use std::arch::is_x86_feature_detected as has;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Isa {
    /// Whatever an older CPU has, which is at least SSE2.
    Sse,
    /// With FMA and the half-precision conversions.
    Avx2,
    Avx512,
}

impl Isa {
    pub fn of_host() -> Self {
        let avx2 = has!("avx2") && has!("fma") && has!("f16c");
        let avx512 = has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
        match (avx2, avx512) {
            (true, true) => Isa::Avx512,
            (true, false) => Isa::Avx2,
            (false, _) => Isa::Sse,
        }
    }

    /// How many 32-bit lanes a register holds.
    pub fn lanes(self) -> u32 {
        match self {
            Isa::Sse => 4,
            Isa::Avx2 => 8,
            Isa::Avx512 => 16,
        }
    }

    pub fn registers(self) -> u32 {
        if self == Isa::Avx512 { 32 } else { 16 }
    }
}
