//! `mma.m8n8k4` on `f16`, which has layouts of its own: each quad, with the one 16 lanes on,
//! computes a product apart from the others.

use crate::{
    builder::{Val, Vals},
    math::small_float::Format,
};

#[derive(Clone, Copy)]
pub struct Factor<'r, 'b> {
    pub registers: &'r [Val<'b>],
    /// Whether a lane holds the whole depth of one row or column, rather than one step of four.
    pub along_depth: bool,
}

/// The eight `F32` results, in the layout for `f32` if `wide`. So is `addend` if it has 8 registers.
pub fn product<'b>(
    left: Factor<'_, 'b>,
    right: Factor<'_, 'b>,
    addend: &[Val<'b>],
    wide: bool,
) -> Vals<'b> {
    let lane = addend[0].builder.lane();
    let upper = lane >> 2 & 4;
    let result = |index: i64| {
        let (row, column) = if wide {
            (upper | lane & 1 | (index & 2), lane & 2 | (index & 5))
        } else {
            (upper | lane & 3, lane.literal(index))
        };
        let first = match addend.len() {
            8 => addend[index as usize],
            _ if wide => half_from(addend, holder(row, row), column),
            _ => half_at(addend, column),
        };
        (0..4).fold(first, |sum, step| {
            left.get(row, step).fma(right.get(column, step), sum)
        })
    };
    (0..8).map(result).collect()
}

impl<'b> Factor<'_, 'b> {
    /// An element, by its row (of the right factor, column) and its step in the depth.
    fn get(self, line: Val<'b>, step: i64) -> Val<'b> {
        let step = line.literal(step);
        let (place, index) = if self.along_depth {
            (line, step)
        } else {
            (step, line & 3)
        };
        half_from(self.registers, holder(line, place), index)
    }
}

/// The lane at `place` in the quad that holds one of this product's eight rows or columns.
fn holder<'b>(line: Val<'b>, place: Val<'b>) -> Val<'b> {
    (line & 4) << 2 | line.builder.lane() & 12 | place & 3
}

fn half_from<'b>(registers: &[Val<'b>], lane: Val<'b>, index: Val<'b>) -> Val<'b> {
    let fetched: Vals = registers
        .iter()
        .map(|register| register.shuffle(lane))
        .collect();
    half_at(&fetched, index)
}

fn half_at<'b>(registers: &[Val<'b>], index: Val<'b>) -> Val<'b> {
    let pick = |word: Val<'b>, (number, &other)| word.unless((index >> 1).equals(number), other);
    let word = (1i64..).zip(&registers[1..]).fold(registers[0], pick);
    Format::Half.widen(word >> ((index & 1) << 4) & 0xffff)
}
