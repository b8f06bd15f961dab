//! Integer division in lanes, for which x86 has no instruction.

use super::{Emitter, Parts};
use crate::codegen::shape::{ones, signed};
use zluda_llvm::{Element, Odds, Operand};
use zluda_ptx::ir::{Binary, Value};

impl Emitter<'_> {
    /// `a` and `b` are the pieces of `args`. A gang mostly lies within one row of whatever its indices
    /// are divided by, and then one division serves all lanes.
    pub(super) fn divide(&mut self, op: Binary, args: &[Value], [a, b]: [&Parts; 2]) -> Parts {
        let in_lanes = |this: &mut Self| match a[0].ty.bits() {
            32 => this.zip(a, b, |this, a, b| this.divide_as_doubles(op, a, b)),
            _ => this.divide_each_lane(op, a, b),
        };
        let dividend = self.shapes.of(args[0]).pattern();
        let Some(pattern) =
            dividend.filter(|_| self.shapes.of(args[1]).is_uniform() && !self.is_cold())
        else {
            return in_lanes(self);
        };
        let is_signed = matches!(op, Binary::DivS | Binary::RemS);
        let greatest = ones(pattern.bits - u32::from(is_signed));
        let span = (0..pattern.lanes())
            .map(|lane| pattern.offset(lane))
            .fold(0, u64::max);
        let Some(greatest_first) = greatest.checked_sub(span) else {
            return in_lanes(self);
        };

        let [first, divisor] = [args[0], args[1]].map(|arg| self.scalar(arg));
        let [row, column] = ["udiv", "urem"].map(|opcode| self.b.binary(opcode, first, divisor));
        let room = self.b.binary("sub", divisor, column);
        let tests = [
            self.b.compare("ugt", room, room.ty.constant(span)),
            self.b
                .compare("ule", first, first.ty.constant(greatest_first)),
            self.b
                .compare("ule", divisor, divisor.ty.constant(greatest)),
        ];
        let is_one_row = self.merge(&tests, &|this, a, b| this.b.binary("and", a, b));
        let in_one_row = |this: &mut Self| {
            if matches!(op, Binary::DivS | Binary::DivU) {
                return vec![this.b.splat(row, this.piece); this.pieces()];
            }
            let start = this.b.binary("sub", first, column);
            let start = this.b.splat(start, this.piece);
            this.map(a, |this, piece| this.b.binary("sub", piece, start))
        };
        self.either(is_one_row, Odds::Unknown, in_one_row, in_lanes)
    }

    /// Exact, since a double has room for the quotient and its distance from a whole number.
    /// It also cannot trap in idle lanes.
    fn divide_as_doubles(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        let (widen, narrow) = match op {
            Binary::DivS | Binary::RemS => ("sitofp", "fptosi"),
            _ => ("uitofp", "fptoui"),
        };
        let double = a.ty.with_element(Element::Float(64));
        let (wide_a, wide_b) = (self.b.cast(widen, a, double), self.b.cast(widen, b, double));
        let quotient = self.b.binary("fdiv", wide_a, wide_b);
        let quotient = self.b.cast(narrow, quotient, a.ty);
        let quotient = self.b.freeze(quotient);
        if matches!(op, Binary::DivS | Binary::DivU) {
            return quotient;
        }
        let multiple = self.b.binary("mul", quotient, b);
        self.b.binary("sub", a, multiple)
    }

    fn divide_each_lane(&mut self, op: Binary, a: &[Operand], b: &[Operand]) -> Parts {
        let results = self.buffer(a[0].ty);
        self.for_each_lane(&[a, b], false, |this, lane, operands| {
            let result = this.b.binary_primitive(op, operands[0], operands[1]);
            this.write_lane(results, lane, result);
        });
        self.reload(results)
    }
}

/// Whether no dividend, not even an idle lane's, can trap.
pub fn is_safe_divisor(pieces: &[Operand]) -> bool {
    let is_safe = |piece: &Operand| {
        let number = piece.constant().map(|bits| signed(bits, piece.ty.bits()));
        number.is_some_and(|number| number != 0 && number != -1)
    };
    pieces.iter().all(is_safe)
}
