//! Values whose lanes lie at known distances from one another.

use std::rc::Rc;

/// The value with the lowest `bits` bits set.
pub fn ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// Takes the lowest `bits` bits as a signed number.
pub fn signed(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// In each lane, the first lane's value plus a constant. All facts hold for idle lanes too, which
/// count as computing what they would if they were active.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The size of the type. All arithmetic wraps at it.
    pub bits: u32,
    /// Each lane's distance from the first. Empty if all are zero.
    offsets: Rc<[u64]>,
    /// How many of the lowest bits are known.
    pub known: u32,
    /// Those bits, of the first lane.
    pub low: u64,
    /// No lane is greater, taken as unsigned.
    pub max: u64,
}

impl Pattern {
    pub fn uniform(bits: u32) -> Self {
        Self::new(bits, 0, 0, 0, |_| 0)
    }

    pub fn constant(bits: u32, value: u64) -> Self {
        Self::new(bits, bits, value, 0, |_| 0)
    }

    /// Only the differences between the results of `lane` matter.
    pub fn new(bits: u32, known: u32, low: u64, lanes: usize, lane: impl Fn(usize) -> u64) -> Self {
        let known = known.min(bits);
        let offset = |index| lane(index).wrapping_sub(lane(0)) & ones(bits);
        let differing = if (0..lanes).any(|index| offset(index) != 0) {
            lanes
        } else {
            0
        };
        let mut pattern = Self {
            bits,
            offsets: (0..differing).map(offset).collect(),
            known,
            low: low & ones(known),
            max: ones(bits),
        };
        if pattern.is_constant() {
            pattern.max = (0..differing).fold(pattern.low, |max, at| max.max(pattern.low_of(at)));
        }
        pattern
    }

    /// Adds the knowledge that no lane exceeds `max`.
    pub fn at_most(self, max: Option<u64>) -> Self {
        match self.max.min(max.unwrap_or(u64::MAX)) {
            0 => Self::constant(self.bits, 0),
            max => Self { max, ..self },
        }
    }

    /// Keeps only the distances and the lowest `known` bits.
    pub fn loosened(&self, known: u32) -> Self {
        Self::new(
            self.bits,
            known.min(self.known),
            self.low,
            self.lanes(),
            |at| self.offset(at),
        )
    }

    /// How many lanes there are to tell apart: 0 if the value is uniform.
    pub fn lanes(&self) -> usize {
        self.offsets.len()
    }

    pub fn is_uniform(&self) -> bool {
        self.offsets.is_empty()
    }

    pub fn is_constant(&self) -> bool {
        self.known == self.bits
    }

    /// The constant that all lanes have.
    pub fn number(&self) -> Option<u64> {
        (self.is_uniform() && self.is_constant()).then_some(self.low)
    }

    pub fn is_non_negative(&self) -> bool {
        self.max <= ones(self.bits - 1)
    }

    pub fn is_parallel_to(&self, other: &Self) -> bool {
        self.offsets == other.offsets
    }

    pub fn offset(&self, lane: usize) -> u64 {
        self.offsets.get(lane).copied().unwrap_or(0)
    }

    pub fn signed_offset(&self, lane: usize) -> i64 {
        signed(self.offset(lane), self.bits)
    }

    /// The known bits of a lane.
    pub fn low_of(&self, lane: usize) -> u64 {
        self.low.wrapping_add(self.offset(lane)) & ones(self.known)
    }

    /// How many of the lowest bits are zero in the first lane.
    pub fn zeros(&self) -> u32 {
        self.low.trailing_zeros().min(self.known)
    }

    /// The least number of low bits above which all lanes agree, if it is among the known ones.
    pub fn spread(&self) -> Option<u32> {
        let mut differing = 0;
        for offset in self.offsets.iter() {
            let lane = self.low.wrapping_add(*offset) & ones(self.bits);
            if lane > ones(self.known) {
                return None;
            }
            differing |= lane ^ self.low;
        }
        Some(64 - differing.leading_zeros())
    }

    /// What holds for both, if they are parallel.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let agreeing = (self.low ^ other.low).trailing_zeros().min(other.known);
        let max = Some(self.max.max(other.max));
        self.is_parallel_to(other)
            .then(|| self.loosened(agreeing).at_most(max))
    }
}
