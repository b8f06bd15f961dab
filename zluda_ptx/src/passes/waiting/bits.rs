//! What is known of an integer across the lanes of a warp: its low bits in each lane, and on what
//! the others depend.

use std::{array, rc::Rc};

/// Bits of the lane's number. Lanes that agree in those bits agree in the value.
pub type Causes = u8;
pub const ANY_LANE: Causes = 31;

#[derive(Clone, PartialEq, Eq)]
pub enum Table {
    Same(u64),
    Each(Rc<[u64; 32]>),
}

impl Table {
    pub fn new(entry: impl FnMut(usize) -> u64) -> Table {
        let entries: [u64; 32] = array::from_fn(entry);
        match entries == [entries[0]; 32] {
            true => Table::Same(entries[0]),
            false => Table::Each(entries.into()),
        }
    }

    pub fn at(&self, lane: usize) -> u64 {
        match self {
            Table::Same(entry) => *entry,
            Table::Each(entries) => entries[lane],
        }
    }

    pub fn map(&self, change: impl Fn(u64) -> u64) -> Table {
        self.zip(self, |entry, _| change(entry))
    }

    pub fn zip(&self, other: &Table, join: impl Fn(u64, u64) -> u64) -> Table {
        match (self, other) {
            (&Table::Same(x), &Table::Same(y)) => Table::Same(join(x, y)),
            _ => Table::new(|lane| join(self.at(lane), other.at(lane))),
        }
    }

    /// The bits that are set in any lane.
    pub fn union(&self) -> u64 {
        match self {
            Table::Same(entry) => *entry,
            Table::Each(entries) => entries.iter().fold(0, |all, entry| all | entry),
        }
    }

    pub fn causes(&self) -> Causes {
        let Table::Each(entries) = self else { return 0 };
        let matters = |bit: &usize| (0..32).any(|lane| entries[lane] != entries[lane ^ bit]);
        [1, 2, 4, 8, 16].into_iter().filter(matters).sum::<usize>() as Causes
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Bits {
    /// How many bits `low` gives; 64 if the value is exact.
    pub known: u32,
    pub low: Table,
    pub high: Causes,
    /// Made of thread and block indices and sizes, so not negative unless that has overflowed.
    pub is_index: bool,
}

fn low_part(bits: u64, count: u32) -> u64 {
    bits & u64::MAX.unbounded_shr(64 - count)
}

impl Bits {
    /// Keeps the `known` low bits of a table. Lanes that differ in the others differ in the value.
    pub fn new(known: u32, table: &Table, high: Causes) -> Bits {
        Bits {
            known,
            low: table.map(|entry| low_part(entry, known)),
            high: high | table.map(|entry| entry.unbounded_shr(known)).causes(),
            is_index: false,
        }
    }

    pub fn exact(table: Table) -> Bits {
        Bits::new(64, &table, 0).index_if(table.union() >> 31 == 0)
    }

    pub fn depending_on(causes: Causes) -> Bits {
        Bits::new(0, &Table::Same(0), causes)
    }

    pub fn index_if(self, is_index: bool) -> Bits {
        Bits { is_index, ..self }
    }

    pub fn is_exact(&self) -> bool {
        self.known == 64
    }

    pub fn constant(&self) -> Option<u64> {
        match self.low {
            Table::Same(bits) if self.is_exact() => Some(bits),
            _ => None,
        }
    }

    pub fn causes(&self) -> Causes {
        self.high | self.low.causes()
    }

    /// How many low bits are zero in every lane.
    pub fn zeros(&self) -> u32 {
        self.low.union().trailing_zeros().min(self.known)
    }

    pub fn forget_above(&self, known: u32) -> Bits {
        Bits::new(known.min(self.known), &self.low, self.high).index_if(self.is_index)
    }

    /// For operations in which low bits follow from low bits, and high ones from high ones and a carry.
    pub fn combine(&self, other: &Bits, join: impl Fn(u64, u64) -> u64) -> Bits {
        let (x, y) = (
            self.forget_above(other.known),
            other.forget_above(self.known),
        );
        Bits::new(x.known, &x.low.zip(&y.low, join), x.high | y.high)
    }

    /// Describes both.
    pub fn either(&self, other: &Bits) -> Bits {
        let differences = self.low.zip(&other.low, |x, y| x ^ y).union();
        let common = self.forget_above(differences.trailing_zeros());
        common
            .combine(other, |x, _| x)
            .index_if(self.is_index && other.is_index)
    }

    pub fn times(&self, other: &Bits) -> Bits {
        let known = (self.known + other.zeros()).min(other.known + self.zeros());
        let high = match (self.constant(), other.constant()) {
            (None, None) => self.causes() | other.causes(),
            _ => self.high | other.high,
        };
        let products = self.low.zip(&other.low, u64::wrapping_mul);
        Bits::new(known.min(63), &products, high)
    }

    /// For a value that is not exact.
    pub fn shifted_right(&self, amount: u32) -> Bits {
        let low = self.low.map(|entry| entry >> amount);
        Bits::new(self.known.saturating_sub(amount), &low, self.high)
    }
}
