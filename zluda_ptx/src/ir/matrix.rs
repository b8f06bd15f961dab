//! What a warp does as one with matrices: see [`Op::Matrix`](super::Op::Matrix).
//!
//! Matrices are made of tiles with eight lines, which are rows or, in a right factor, columns.
//! Lanes `4 * n..4 * n + 4` share line `n`, each holding one `I32` of a factor or two sums.

use super::{Type, evaluate::CANONICAL_NAN};
use half::f16;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Matrix {
    /// `(left.., right.., addends..) -> sums`: 16 by 8 sums, over a depth of one or two tiles.
    /// Each step of the depth has two tiles of `left`, the upper first, and one of `right`.
    /// Floats are summed in `F32` or better, in an order that is the target's choice.
    Multiply(Factors),
    /// `(offset: I32) -> I32..`: 1, 2 or 4 tiles of 16-bit elements from shared memory. Lane
    /// `8 * t + n` gives the offset of line `n` of tile `t`, a multiple of 16.
    LoadTiles { transposed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Factors {
    /// This and the next two have four `F32` sums.
    Half,
    Brain,
    /// The low 13 bits are ignored.
    Tf32,
    /// The sums are two `I32`, each a pair of halves. A NaN is `0x7fff`.
    HalfIntoHalf,
    /// The sums are four `I32`, and wrap.
    Bytes {
        signed: [bool; 2],
    },
}

impl Factors {
    pub fn sums(self) -> &'static [Type] {
        match self {
            Factors::HalfIntoHalf => &[Type::I32; 2],
            Factors::Bytes { .. } => &[Type::I32; 4],
            _ => &[Type::F32; 4],
        }
    }

    /// The left factor, the right one and the addends.
    pub fn split<T>(self, args: &[T]) -> [&[T]; 3] {
        let (factors, addends) = args.split_at(args.len() - self.sums().len());
        let (left, right) = factors.split_at(factors.len() / 3 * 2);
        [left, right, addends]
    }

    /// The size of an element of a factor.
    pub fn bits(self) -> u32 {
        match self {
            Factors::Tf32 => 32,
            Factors::Bytes { .. } => 8,
            _ => 16,
        }
    }

    /// Every element is exact in `F32`. `side` is 0 for the left factor.
    fn element(self, side: usize, bits: u32) -> f32 {
        match self {
            Factors::Half | Factors::HalfIntoHalf => f16::from_bits(bits as u16).into(),
            Factors::Brain => f32::from_bits(bits << 16),
            Factors::Tf32 => f32::from_bits(bits & !0x1fff),
            Factors::Bytes { signed } if signed[side] => (bits as i8).into(),
            Factors::Bytes { .. } => (bits as u8).into(),
        }
    }

    /// A lane's sums, in the order of the shared expansion. `read` gives an operand in any lane.
    pub(super) fn multiply<T: Copy>(
        self,
        args: &[T],
        lane: usize,
        read: impl Fn(T, usize) -> u32,
    ) -> SmallVec<[u64; 4]> {
        let [left, right, addends] = self.split(args);
        let product = |index: usize| {
            let (row, column) = (lane / 4, lane % 4 * 2 + index % 2);
            (0..4 * right.len()).fold(0.0, |sum, word| {
                let (step, place) = (word / 4, word % 4);
                let x = read(left[2 * step + index / 2], 4 * row + place);
                let y = read(right[step], 4 * column + place);
                (0..32).step_by(self.bits() as usize).fold(sum, |sum, at| {
                    (self.element(0, x >> at)).mul_add(self.element(1, y >> at), sum)
                })
            })
        };
        let half_sum = |index: usize, addend: u32| match product(index) + self.element(0, addend) {
            sum if sum.is_nan() => 0x7fff,
            sum => u32::from(f16::from_f32(sum).to_bits()),
        };
        let sum = |(index, addend): (usize, u32)| match self {
            Factors::HalfIntoHalf => {
                half_sum(2 * index + 1, addend >> 16) << 16 | half_sum(2 * index, addend)
            }
            Factors::Bytes { .. } => addend.wrapping_add(product(index) as i32 as u32),
            _ => match product(index) + f32::from_bits(addend) {
                sum if sum.is_nan() => CANONICAL_NAN,
                sum => sum.to_bits(),
            },
        };
        let addends = addends.iter().map(|&addend| read(addend, lane));
        addends.enumerate().map(sum).map(u64::from).collect()
    }
}

impl Matrix {
    pub const NAMES: [(&str, Matrix); 10] = [
        ("load_tiles", Matrix::LoadTiles { transposed: false }),
        ("load_transposed", Matrix::LoadTiles { transposed: true }),
        ("multiply_f16", Matrix::Multiply(Factors::Half)),
        ("multiply_bf16", Matrix::Multiply(Factors::Brain)),
        ("multiply_tf32", Matrix::Multiply(Factors::Tf32)),
        ("multiply_into_f16", Matrix::Multiply(Factors::HalfIntoHalf)),
        ("multiply_s8", Matrix::bytes([true, true])),
        ("multiply_u8", Matrix::bytes([false, false])),
        ("multiply_s8_u8", Matrix::bytes([true, false])),
        ("multiply_u8_s8", Matrix::bytes([false, true])),
    ];

    const fn bytes(signed: [bool; 2]) -> Matrix {
        Matrix::Multiply(Factors::Bytes { signed })
    }

    pub(super) fn accepts(self, args: &[Type], results: &[Type]) -> bool {
        let are_words = |types: &[Type]| types.iter().all(|&ty| ty == Type::I32);
        match self {
            Matrix::Multiply(factors) => {
                let words = args.strip_suffix(factors.sums());
                results == factors.sums()
                    && words.is_some_and(|words| matches!(words.len(), 3 | 6) && are_words(words))
            }
            Matrix::LoadTiles { .. } => {
                args == [Type::I32] && matches!(results.len(), 1 | 2 | 4) && are_words(results)
            }
        }
    }
}

/// The line that one half of a lane's word of a tile comes from, and the element's index there.
pub fn tile_element(transposed: bool, lane: usize, half: usize) -> (usize, usize) {
    let (across, along) = (lane / 4, lane % 4 * 2 + half);
    if transposed {
        (along, across)
    } else {
        (across, along)
    }
}
