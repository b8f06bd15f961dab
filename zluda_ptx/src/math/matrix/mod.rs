//! Products of matrices that are spread over a warp's registers.
//!
//! A matrix is made of tiles. In each, the four lanes of a *quad* share one of eight rows (of the
//! right factor, columns). In a factor's tile a lane holds one register of neighbouring elements,
//! and in a tile of sums it holds two neighbouring sums. Each lane fetches the rows and columns
//! that its sums need. Products that share a factor repeat the same shuffles and conversions,
//! which the builder merges.

mod element;
pub mod primitive;
pub mod quarters;
pub mod rows;
mod sparse;

pub use element::Element;

use super::{Rounding, rounded};
use crate::{
    builder::{Builder, Iteration, Val, Vals},
    ir::*,
};

/// The lane's quad, and its place there.
pub fn quad_and_place(b: &Builder) -> (Val<'_>, Val<'_>) {
    (b.lane() >> 2, b.lane() & 3)
}

/// The sizes of a product, in tiles. The methods give the order of the tiles in their registers.
#[derive(Clone, Copy)]
pub struct Tiles {
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
}

impl Tiles {
    pub fn left(self, row: usize, step: usize) -> usize {
        let together = self.rows.min(2);
        (row / together * self.depth + step) * together + row % together
    }

    pub fn right(self, column: usize, step: usize) -> usize {
        column * self.depth + step
    }

    pub fn sum(self, row: usize, column: usize) -> usize {
        column * self.rows + row
    }
}

/// All that an `mma` does, apart from reading and writing registers.
#[derive(Clone, Copy)]
pub struct Product {
    /// Of a sparse left factor, the depth counts what is stored; the right one has twice that.
    pub tiles: Tiles,
    pub left: Element,
    pub right: Element,
    /// For `f64`.
    pub rounding: Rounding,
    /// What takes the place of multiplying single bits.
    pub bit_op: Binary,
    /// For integers.
    pub saturates: bool,
    /// Asks for short code rather than fast.
    pub is_compact: bool,
}

impl Product {
    pub fn new(tiles: Tiles, [left, right]: [Element; 2]) -> Product {
        Product {
            tiles,
            left,
            right,
            rounding: Rounding::Nearest,
            bit_op: Binary::And,
            saturates: false,
            is_compact: false,
        }
    }

    /// The product plus `addends`, which are `F32`, `F64` or `I32`.
    pub fn dense<'b>(&self, left: &[Val<'b>], right: &[Val<'b>], addends: &[Val<'b>]) -> Vals<'b> {
        let is_long = self.rounding != Rounding::Nearest || self.left.bits() == 4;
        self.accumulate(addends, |sums, step| {
            let add = |places: &[Val<'b>], sums: &[Val<'b>]| {
                let rows = self.rows(left, step, places);
                let column = |column| {
                    let register = self.right.prepare(right[self.tiles.right(column, step)]);
                    [0, 1].map(|side| fetch(register, places, |place| column_lane(side, place)))
                };
                let columns: Vec<_> = (0..self.tiles.columns).map(column).collect();
                self.update(sums, |sum, row, column, side| {
                    let registers = rows[row].iter().zip(&columns[column][side]);
                    registers.fold(sum, |sum, (&x, &y)| self.add_products(sum, x, y))
                })
            };
            if is_long || self.is_compact {
                loop_over_places(&sums, |place, sums| add(&[place], sums))
            } else {
                add(&[0, 1, 2, 3].map(|place| sums[0].builder.i32(place)), &sums)
            }
        })
    }

    /// Sums the products in the order of the depth, a tile at each `step`. Doubles start from the
    /// addend, as on NVIDIA's hardware. Otherwise it comes last, so that it takes one rounding and
    /// a sum is never -0, which are true of the hardware too.
    fn accumulate<'b>(
        &self,
        addends: &[Val<'b>],
        step: impl Fn(Vals<'b>, usize) -> Vals<'b>,
    ) -> Vals<'b> {
        if self.left == Element::F64 {
            return (0..self.tiles.depth).fold(addends.into(), step);
        }
        let zero = |addend: &Val<'b>| addend.builder.constant(addend.ty(), 0);
        let sums = (0..self.tiles.depth).fold(addends.iter().map(zero).collect(), step);
        let add = |(sum, &addend): (Val<'b>, &Val<'b>)| match self.saturates {
            true => saturating_add(sum, addend),
            false => sum + addend,
        };
        sums.into_iter().zip(addends).map(add).collect()
    }

    /// For each row of tiles, the left factor's registers from those places in the lane's quad.
    fn rows<'b>(&self, left: &[Val<'b>], step: usize, places: &[Val<'b>]) -> Vec<Vals<'b>> {
        let register = |row| self.left.prepare(left[self.tiles.left(row, step)]);
        (0..self.tiles.rows)
            .map(|row| fetch(register(row), places, row_lane))
            .collect()
    }

    /// Maps each sum, given its tile's row and column, and which of the lane's two it is there.
    fn update<'b>(
        &self,
        sums: &[Val<'b>],
        new: impl Fn(Val<'b>, usize, usize, usize) -> Val<'b>,
    ) -> Vals<'b> {
        let mut sums = Vals::from(sums);
        for column in 0..self.tiles.columns {
            for side in 0..2 {
                for row in 0..self.tiles.rows {
                    let sum = &mut sums[2 * self.tiles.sum(row, column) + side];
                    *sum = new(*sum, row, column, side);
                }
            }
        }
        sums
    }

    /// Adds the products of two registers' elements.
    fn add_products<'b>(&self, sum: Val<'b>, x: Val<'b>, y: Val<'b>) -> Val<'b> {
        if self.left == Element::Bit {
            return sum + x.binary(self.bit_op, y).unary(Unary::Popcount);
        }
        (0..self.left.per_register()).fold(sum, |sum, index| {
            let (x, y) = (self.left.get(x, index), self.right.get(y, index));
            if sum.ty().is_float() {
                rounded::fma(x, y, sum, self.rounding)
            } else {
                sum + x * y
            }
        })
    }
}

fn saturating_add<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let sum = x + y;
    let overflows = ((sum ^ x) & (sum ^ y)).below(0);
    sum.unless(overflows, y.shr_signed(31) ^ i64::from(i32::MAX))
}

/// The lane at `place` in the quad that holds this lane's row.
fn row_lane(place: Val<'_>) -> Val<'_> {
    place.builder.lane() & 28 | place
}

/// The lane at `place` in the quad that holds the first or the second of this lane's columns.
fn column_lane(side: i64, place: Val<'_>) -> Val<'_> {
    (place.builder.lane() & 3) << 3 | (place + 4 * side)
}

/// A register as other lanes have it, one for each place. Targets that shuffle through memory need
/// it stored only once if its shuffles follow one another.
fn fetch<'b>(register: Val<'b>, places: &[Val<'b>], lane: impl Fn(Val<'b>) -> Val<'b>) -> Vals<'b> {
    let word = |word: Val<'b>| -> Vals<'b> {
        places
            .iter()
            .map(|&place| word.shuffle(lane(place)))
            .collect()
    };
    let bits = register.bits();
    if bits.ty() == Type::I32 {
        return word(bits);
    }
    let halves = word(bits.low()).into_iter().zip(word(bits.high()));
    halves.map(|(low, high)| low.pack(high)).collect()
}

/// Carries sums through the four places of a quad. For a long body, this compiles sooner than four
/// copies, though it shares nothing with other products.
fn loop_over_places<'b>(
    sums: &[Val<'b>],
    body: impl Fn(Val<'b>, &[Val<'b>]) -> Vals<'b>,
) -> Vals<'b> {
    let b = sums[0].builder;
    b.repeat(&[&[b.i32(0)], sums].concat(), |carried| {
        let (place, sums) = (carried[0], body(carried[0], &carried[1..]));
        Iteration {
            repeat: place.differs(3),
            next: [&[place + 1], &sums[..]].concat().into(),
            yields: sums,
        }
    })
}
