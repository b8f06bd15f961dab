//! Rounds a double to a whole number, for a driver whose own instructions get that wrong.

use super::Generator;
use crate::emitter::Environment;
use crate::writer::{F64, Scalar, U64, Writer};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};
use zluda_ptx::ir::Unary;

impl Generator<'_> {
    /// Gives `None` for an operation that is not a rounding.
    pub(super) fn round_double(&mut self, out: &mut Writer, op: Unary, x: Word) -> Option<Word> {
        if !matches!(
            op,
            Unary::RoundEven | Unary::Trunc | Unary::Floor | Unary::Ceil
        ) {
            return None;
        }
        // From here up every double is whole, so adding this rounds to nearest.
        let limit = out.constant(F64, 2f64.powi(52).to_bits());
        let size = self.glsl(out, Glsl::FAbs, F64.into(), &[x]);
        let shifted = self.exact(out, Op::FAdd, size, limit);
        let nearest = self.exact(out, Op::FSub, shifted, limit);
        let whole = match op {
            Unary::RoundEven => nearest,
            Unary::Trunc => self.step(out, nearest, -1.0, [size, nearest]),
            _ => {
                let nearest = with_sign(out, nearest, x);
                let (by, order) = if op == Unary::Floor {
                    (-1.0, [x, nearest])
                } else {
                    (1.0, [nearest, x])
                };
                self.step(out, nearest, by, order)
            }
        };
        let whole = with_sign(out, whole, x);
        let has_fraction = out.op(Op::FOrdLessThan, Scalar::Bool, &[size, limit]);
        Some(out.op(Op::Select, F64, &[has_fraction, whole, x]))
    }

    /// Adds `by` if the first of the pair is less than the second.
    fn step(&mut self, out: &mut Writer, value: Word, by: f64, pair: [Word; 2]) -> Word {
        let by = out.constant(F64, by.to_bits());
        let stepped = self.exact(out, Op::FAdd, value, by);
        let overshot = out.op(Op::FOrdLessThan, Scalar::Bool, &pair);
        out.op(Op::Select, F64, &[overshot, stepped, value])
    }

    fn exact(&mut self, out: &mut Writer, op: Op, x: Word, y: Word) -> Word {
        let result = out.op(op, F64, &[x, y]);
        self.keep_exact(out, result);
        result
    }
}

/// `value` is positive, or has that sign already.
fn with_sign(out: &mut Writer, value: Word, of: Word) -> Word {
    let [value, of] = [value, of].map(|float| out.cast(float, F64, U64));
    let sign = out.op_with(Op::BitwiseAnd, U64, of, 1 << 63);
    let bits = out.op(Op::BitwiseOr, U64, &[value, sign]);
    out.cast(bits, U64, F64)
}
