//! Chooses the part of shared memory that goes to global memory, where the device has too little.

use super::SHARED_GRANULE;
use serde::{Deserialize, Serialize};
use zluda_ptx::ir::ranges::{Interval, Ranges};
use zluda_ptx::ir::{Function, Instruction, Matrix, Op, Space, Statement};

/// An access in a loop counts for so many outside it, down to some depth.
const ROUNDS: u64 = 8;
const HEAVIEST: u64 = ROUNDS.pow(4);
/// An access that has to ask where it falls costs so many that are known to overflow, since its
/// branch keeps its neighbours apart.
const UNDECIDED: u64 = 8;

/// Offsets in shared memory; multiples of [`SHARED_GRANULE`]. What follows them moves down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overflow {
    pub start: u32,
    pub size: u32,
}

/// Where an access can fall.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub below: bool,
    pub inside: bool,
    pub above: bool,
}

impl Reach {
    pub const BELOW: Self = Reach {
        below: true,
        inside: false,
        above: false,
    };
}

/// The weights of the accesses whose first, and whose last, possible granule lies below each boundary.
struct Weights<'a> {
    ranges: Ranges<'a>,
    size: u32,
    begun: Vec<u64>,
    ended: Vec<u64>,
}

impl Overflow {
    /// The part that a function uses least, if it has `size` bytes and the device has `room`.
    pub fn choose(function: &Function, block: [u32; 3], size: u32, room: u32) -> Self {
        let Weights { begun, ended, .. } = Weights::of(function, block, size);
        let cut = |boundary: usize| UNDECIDED * (begun[boundary] - ended[boundary]);
        let excess = (size - room).div_ceil(SHARED_GRANULE) as usize;
        let cost =
            |&(start, end): &(usize, usize)| begun[end] - begun[start] + cut(start) + cut(end);
        let mut start = 0;
        let best_for_each_end = (excess..begun.len()).map(|end| {
            start = std::cmp::min_by_key(end - excess, start, |&start| cost(&(start, end)));
            (start, end)
        });
        let (start, end) = (best_for_each_end.min_by_key(cost)).unwrap_or((0, begun.len() - 1));
        Overflow {
            start: start as u32 * SHARED_GRANULE,
            size: (end - start) as u32 * SHARED_GRANULE,
        }
    }

    /// Only shared memory has loads of tiles, so this replaces those that may fall inside.
    pub(super) fn without_tile_loads(
        self,
        function: &Function,
        block: [u32; 3],
        size: u32,
    ) -> Function {
        let ranges = Ranges::of(function, block);
        zluda_ptx::expand_tile_loads(function, &|offset| {
            self.reach(ranges.get(offset), size).inside
        })
    }

    pub(super) fn reach(self, offsets: Interval, size: u32) -> Reach {
        let ([least, most], end) = (within(offsets, size), self.start + self.size);
        Reach {
            below: least < self.start,
            inside: least < end && most >= self.start,
            above: most >= end,
        }
    }
}

/// An access outside shared memory counts as one at its nearer end. None crosses a granule's end.
fn within(offsets: Interval, size: u32) -> [u32; 2] {
    [offsets.least, offsets.most].map(|it| it.clamp(0, i64::from(size) - 1) as u32)
}

impl<'a> Weights<'a> {
    fn of(function: &'a Function, block: [u32; 3], size: u32) -> Self {
        let zeros = vec![0; (size / SHARED_GRANULE) as usize + 1];
        let mut weights = Weights {
            ranges: Ranges::of(function, block),
            size,
            begun: zeros.clone(),
            ended: zeros,
        };
        weights.add_list(&function.body, 1);
        for list in [&mut weights.begun, &mut weights.ended] {
            (1..list.len()).for_each(|boundary| list[boundary] += list[boundary - 1]);
        }
        weights
    }

    /// A load that comes soon after a barrier counts double, since no other work hides its wait.
    fn add_list(&mut self, statements: &[Statement], weight: u64) {
        let is_barrier =
            |it: &Statement| matches!(it, Statement::Instruction(it) if it.op.is_barrier());
        for stretch in statements.split(is_barrier) {
            for (index, statement) in stretch.iter().enumerate() {
                match statement {
                    Statement::Instruction(instruction) => {
                        let is_early =
                            matches!(instruction.op, Op::Load(_)) && index < stretch.len() / 2;
                        self.add(instruction, weight << u32::from(is_early));
                    }
                    Statement::If(branch) => {
                        self.add_list(&branch.then.body, weight);
                        self.add_list(&branch.otherwise.body, weight);
                    }
                    Statement::Loop(repeated) => {
                        self.add_list(&repeated.body, (weight * ROUNDS).min(HEAVIEST));
                    }
                }
            }
        }
    }

    fn add(&mut self, instruction: &Instruction, weight: u64) {
        let weight = match instruction.op {
            // Each tile becomes a shuffle and a load, or two of each.
            Op::Matrix(Matrix::LoadTiles { transposed }) => {
                (2 * weight * instruction.results.len() as u64) << u32::from(transposed)
            }
            op if op.space() == Some(Space::Shared) => weight,
            _ => return,
        };
        let offsets = within(self.ranges.get(instruction.args[0]), self.size);
        let [first, last] = offsets.map(|it| (it / SHARED_GRANULE) as usize);
        self.begun[first + 1] += weight;
        self.ended[last + 1] += weight;
    }
}
