//! The state of one wave.

use crate::float::Round;

/// What a register, LDS or scratch holds before it is written. It is a NaN in every float format,
/// and no half of a valid address.
pub const POISON: u32 = 0xfffa_fdad;

/// Vector work is done on 32 lanes at a time, so a wave has one half or two.
pub type Lanes = [u32; 32];

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Register(pub [Lanes; 2]);

impl std::ops::Index<usize> for Register {
    type Output = u32;

    #[inline(always)]
    fn index(&self, lane: usize) -> &u32 {
        &self.0.as_flattened()[lane % 64]
    }
}

impl std::ops::IndexMut<usize> for Register {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut u32 {
        &mut self.0.as_flattened_mut()[lane % 64]
    }
}

/// Places in `Wave::scalars`, after the numbered registers.
pub const VCC: u8 = 106;
pub const M0: u8 = 124;
pub const EXEC: u8 = 126;
pub const SCC: u8 = 128;
/// Takes what is written to `null`.
pub const DISCARD: u8 = 130;

/// The vector registers that a kernel's descriptor asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Allocation {
    pub count: u16,
    /// Where CDNA's `a0` lies among them.
    pub first_accumulator: u16,
}

impl Allocation {
    /// Two registers that programs cannot name, for operands that DPP has moved.
    pub fn spare(self) -> u16 {
        self.count
    }
}

/// The MODE register.
#[derive(Clone, Copy)]
pub struct Mode(pub u32);

impl Mode {
    /// Single precision has fields of its own; half and double share the others.
    #[inline(always)]
    fn field(self, first: u32, float_bits: u8) -> u32 {
        self.0 >> (first + if float_bits == 32 { 0 } else { 2 }) & 3
    }

    #[inline(always)]
    pub fn round(self, float_bits: u8) -> Round {
        [Round::Nearest, Round::Up, Round::Down, Round::Zero][self.field(0, float_bits) as usize]
    }

    #[inline(always)]
    pub fn flushes_inputs(self, float_bits: u8) -> bool {
        self.field(4, float_bits) & 1 == 0
    }

    #[inline(always)]
    pub fn flushes_results(self, float_bits: u8) -> bool {
        self.field(4, float_bits) & 2 == 0
    }

    #[inline(always)]
    pub fn keeps_all_denormals(self) -> bool {
        self.0 & 0xf0 == 0xf0
    }

    pub fn clamps_nan_to_zero(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    #[inline(always)]
    pub fn ieee(self) -> bool {
        self.0 & 1 << 9 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// Has given up the rest of its turn.
    Asleep,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub scalars: [u32; 256],
    pub vectors: Vec<Register>,
    pub lanes: usize,
    pub pc: u64,
    pub state: State,
    pub mode: Mode,
    /// Whether M0 offsets vector registers, after `s_set_gpr_idx_on`.
    pub indexing: bool,
    /// Grows as it is used; `bus` knows the layout.
    pub scratch: Vec<u128>,
}

impl Wave {
    #[inline(always)]
    pub fn scalar(&self, first: u8, pair: bool) -> u64 {
        let word = |index: u8| u64::from(self.scalars[usize::from(index)]);
        let high = if pair { word(first.wrapping_add(1)) } else { 0 };
        word(first) | high << 32
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, first: u8, pair: bool, value: u64) {
        self.scalars[usize::from(first)] = value as u32;
        if pair {
            self.scalars[usize::from(first.wrapping_add(1))] = (value >> 32) as u32;
        }
    }

    /// A scalar operand with a bit for each lane.
    #[inline(always)]
    pub fn mask(&self, first: u8) -> u64 {
        self.scalar(first, self.lanes == 64)
    }

    #[inline(always)]
    pub fn set_mask(&mut self, first: u8, value: u64) {
        self.set_scalar(first, self.lanes == 64, value);
    }

    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    #[inline(always)]
    pub fn scc(&self) -> bool {
        self.scalar(SCC, false) != 0
    }

    #[inline(always)]
    pub fn set_scc(&mut self, value: bool) {
        self.set_scalar(SCC, false, value.into());
    }

    #[inline(always)]
    pub fn vector(&self, index: u16) -> &Register {
        &self.vectors[usize::from(index)]
    }

    #[inline(always)]
    pub fn vector_mut(&mut self, index: u16) -> &mut Register {
        &mut self.vectors[usize::from(index)]
    }
}

/// The positions of the ones in a mask, from the lowest.
#[inline(always)]
pub fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A number whose lowest `count` bits are ones.
#[inline(always)]
pub fn ones(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

#[inline(always)]
pub fn sign_extend(value: u64, bits: u32) -> u64 {
    let spare = 64 - bits.min(64);
    (value.unbounded_shl(spare) as i64).unbounded_shr(spare) as u64
}
