//! Products on matrix hardware: WMMA on RDNA, MFMA on CDNA.
//!
//! Both give a lane sums from one column, where CUDA gives it two neighbours in a row. So each pair of
//! quads computes its two rows together, the first quad the even columns and the second the odd ones,
//! and they then trade. LLVM merges the shuffles of products that share a factor.

use super::Emitter;
use crate::gpu::MatrixUnit;
use zluda_llvm::{Element, Operand, Type};
use zluda_ptx::{MatrixSupport, ir::Factors};

/// Controls of the DPP modifier that fetch from the quad before, and from the one after.
const FROM_EARLIER_QUAD: u64 = 0x114;
const FROM_LATER_QUAD: u64 = 0x104;

/// Bits of the lane's number, as a mask and how far to move them up.
type Field = (u64, i32);

/// Where a lane finds the words of the row that it hands to the hardware.
struct Rows {
    /// The first lane of the quad that has them.
    quad: &'static [Field],
    /// The bit of the lane's number that is set for a row of the lower tile.
    lower: u64,
}

/// A lane hands over the column `2 * (lane % 4) + lane / 4 % 2`.
const COLUMNS: &[Field] = &[(3, 3), (4, 0), (32, 0)];

impl MatrixUnit {
    /// Only CDNA 3 and 4 get floats. CDNA 2 flushes subnormal halves, and RDNA's sums can be off
    /// even where they are small whole numbers.
    pub(crate) fn support(self) -> MatrixSupport {
        let (is_wmma, has_floats) = (self.is_wmma(), matches!(self, MatrixUnit::Cdna3));
        MatrixSupport {
            half: has_floats,
            brain: has_floats,
            bytes: [[is_wmma, is_wmma], [is_wmma, true]],
            // MFMA writes all 64 lanes, whichever are active.
            needs_all_warps: !is_wmma,
            ..MatrixSupport::default()
        }
    }

    fn is_wmma(self) -> bool {
        matches!(self, MatrixUnit::Rdna3 | MatrixUnit::Rdna4)
    }

    fn rows(self) -> Rows {
        let (quad, lower): (&[_], _) = match self {
            // Each quad multiplies apart, and register `n` gets the row of its lane `n`.
            MatrixUnit::Cdna1 | MatrixUnit::Cdna3 => (&[(1, 2), (56, 0)], 2),
            // In the half `h` of the wave, register `n` gets the row of lane `2 * n + h`.
            MatrixUnit::Rdna3 => (&[(6, 1), (1, 4)], 8),
            // There it gets the row of lane `8 * h + n`.
            MatrixUnit::Rdna4 => (&[(3, 2), (8, 1)], 4),
        };
        Rows { quad, lower }
    }
}

impl Emitter<'_> {
    pub(super) fn multiply(&mut self, factors: Factors, args: &[Operand]) -> Vec<Operand> {
        let unit = self.gpu.matrix_unit().expect("the target offers products");
        let [left, right, addends] = factors.split(args);
        let lane = self.wave_lane();
        let rows = unit.rows();
        let (row_quad, column_quad) = (
            self.gather_bits(lane, rows.quad),
            self.gather_bits(lane, COLUMNS),
        );
        let is_lower = self.has_bit(lane, rows.lower);
        // On RDNA 4 each half of the wave hands over half of the depth.
        let (first_place, places) = match unit {
            MatrixUnit::Rdna4 => (self.gather_bits(lane, &[(16, -3)]), 2),
            _ => (Type::I32.constant(0), 4),
        };
        let is_wmma = unit.is_wmma();
        let mut sums = (addends[0].ty.with_lanes(if is_wmma { 8 } else { 4 })).constant(0);
        for (tiles, &column_tile) in left.chunks(2).zip(right) {
            let words = |place| {
                let place = self.b.immediate("or", first_place, place);
                let [row, column] =
                    [row_quad, column_quad].map(|quad| self.b.binary("or", quad, place));
                let [upper, lower] = [0, 1].map(|tile| self.permute(tiles[tile], row));
                (
                    self.b.select(is_lower, lower, upper),
                    self.permute(column_tile, column),
                )
            };
            let (row, column): (Vec<_>, Vec<_>) = (0..places).map(words).unzip();
            sums = match factors {
                Factors::Bytes { signed } if is_wmma => self.wmma(signed, [&row, &column], sums),
                _ => self.mfma(factors, [&row, &column], sums),
            };
        }
        let sums = (0..sums.ty.lanes).map(|index| self.b.extract(sums, index));
        let mut sums: Vec<_> = sums.collect();
        if is_wmma {
            let is_second_pair = self.has_bit(lane, 8);
            sums = [0, 1, 4, 5]
                .map(|at| self.b.select(is_second_pair, sums[at + 2], sums[at]))
                .into();
        }
        let traded: Vec<_> = sums
            .chunks(2)
            .flat_map(|rows| self.trade(rows[0], rows[1]))
            .collect();
        let add = if addends[0].ty == Type::I32 {
            "add"
        } else {
            "fadd"
        };
        let pairs = traded.into_iter().zip(addends);
        pairs
            .map(|(sum, &addend)| self.b.binary(add, sum, addend))
            .collect()
    }

    fn wave_lane(&mut self) -> Operand {
        let all = Type::I32.constant(u32::MAX.into());
        ["lo", "hi"]
            .iter()
            .fold(Type::I32.constant(0), |below, half| {
                (self.b).intrinsic(&format!("amdgcn.mbcnt.{half}"), Type::I32, &[all, below])
            })
    }

    fn gather_bits(&mut self, lane: Operand, fields: &[Field]) -> Operand {
        fields
            .iter()
            .fold(Type::I32.constant(0), |gathered, &(mask, shift)| {
                let field = self.b.immediate("and", lane, mask);
                let direction = if shift < 0 { "lshr" } else { "shl" };
                let moved = self
                    .b
                    .immediate(direction, field, shift.unsigned_abs().into());
                self.b.binary("or", gathered, moved)
            })
    }

    fn has_bit(&mut self, lane: Operand, bit: u64) -> Operand {
        let bit = self.b.immediate("and", lane, bit);
        self.b.compare("ne", bit, Type::I32.constant(0))
    }

    fn vector_of(&mut self, words: &[Operand]) -> Operand {
        self.b.pick(words, &Vec::from_iter(0..words.len() as u32))
    }

    fn wmma(&mut self, signed: [bool; 2], factors: [&[Operand]; 2], sums: Operand) -> Operand {
        let [left, right] = factors.map(|words| self.vector_of(words));
        let [left_signed, right_signed] = signed.map(|signed| Type::I1.constant(signed.into()));
        let name = format!("amdgcn.wmma.i32.16x16x16.iu8.v8i32.{}", left.ty.mangled());
        let saturates = Type::I1.constant(0);
        (self.b).intrinsic(
            &name,
            sums.ty,
            &[left_signed, left, right_signed, right, sums, saturates],
        )
    }

    /// Each instruction takes four elements of the depth.
    fn mfma(&mut self, factors: Factors, [row, column]: [&[Operand]; 2], sums: Operand) -> Operand {
        let (name, ty) = match factors {
            Factors::Half => (
                "f32.4x4x4f16",
                Type::scalar(Element::Float(16)).with_lanes(4),
            ),
            Factors::Brain => ("f32.4x4x4bf16.1k", Type::int(16).with_lanes(4)),
            _ => ("i32.4x4x4i8", Type::I32),
        };
        let (words, plain) = (factors.bits() as usize / 8, Type::I32.constant(0));
        row.chunks(words)
            .zip(column.chunks(words))
            .fold(sums, |sums, (row, column)| {
                let [left, right] = [row, column].map(|words| {
                    let vector = self.vector_of(words);
                    self.b.cast("bitcast", vector, ty)
                });
                let args = [left, right, sums, plain, plain, plain];
                (self.b).intrinsic(&format!("amdgcn.mfma.{name}"), sums.ty, &args)
            })
    }

    /// From one column of the pair's two rows to two columns of the lane's own row.
    fn trade(&mut self, first_row: Operand, second_row: Operand) -> [Operand; 2] {
        let ty = first_row.ty;
        let [first, second] = [first_row, second_row].map(|sum| self.b.as_int(sum));
        let moves = [
            (first, second, FROM_EARLIER_QUAD, 0b1010),
            (second, first, FROM_LATER_QUAD, 0b0101),
        ];
        moves.map(|(kept, sent, control, quads)| {
            let [control, rows, quads] = [control, 15, quads].map(|bits| Type::I32.constant(bits));
            let args = [kept, sent, control, rows, quads, Type::I1.constant(0)];
            let word = self.b.intrinsic("amdgcn.update.dpp.i32", Type::I32, &args);
            self.b.cast("bitcast", word, ty)
        })
    }
}
