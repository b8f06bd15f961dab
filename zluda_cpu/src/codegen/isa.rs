//! The vector instructions to compile for.

use zluda_llvm::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Isa {
    /// Whatever an older CPU has, which is at least SSE2.
    Sse,
    /// With FMA and the half-precision conversions.
    Avx2,
    Avx512,
}

impl Isa {
    pub fn of(machine: &Machine) -> Self {
        let has = |feature: &&str| machine.features.split(',').any(|each| each == *feature);
        let avx2 = ["+avx2", "+fma", "+f16c"].iter().all(has);
        let avx512 = ["+avx512f", "+avx512vl", "+avx512bw", "+avx512dq"];
        match (avx2, avx512.iter().all(has)) {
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
