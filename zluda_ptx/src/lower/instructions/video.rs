//! The SIMD video instructions, on two halves or four bytes.

use super::{compare::relate, *};

impl<'a> Lowerer<'a> {
    pub(super) fn video(&mut self) -> Result<()> {
        let opcode = self.instruction().opcode;
        let (name, count) = match opcode.split_at(opcode.len() - 1) {
            (name, "2") => (name, 2),
            (name, "4") => (name, 4),
            _ => return self.unsupported(),
        };
        if self
            .instruction()
            .operands
            .iter()
            .any(|operand| matches!(operand, Operand::Field(..)))
        {
            return self.unsupported();
        }
        let bits = 32 / count;
        let to = if name == "vset" {
            Scalar::U32
        } else {
            self.take_integer_type()?
        };
        let (x_ty, y_ty) = (self.take_integer_type()?, self.take_integer_type()?);
        let relation = self
            .take_any(&["eq", "ne", "lt", "le", "gt", "ge"])
            .unwrap_or_default();
        let (saturates, accumulates) = (self.flag("sat"), self.flag("add"));
        let [xs, ys, addend] = self.sources([Scalar::B32; 3])?;
        let mut result = if accumulates { addend } else { self.b.i32(0) };
        for shift in (0..count).map(|index| i64::from(index * bits)) {
            let (x, y) = (
                (xs >> shift).extend_from(bits, x_ty.is_signed()),
                (ys >> shift).extend_from(bits, y_ty.is_signed()),
            );
            let mut part = match name {
                "vadd" => x + y,
                "vsub" => x - y,
                "vavrg" => (x + y + (x + y).at_least(0).resize(Type::I32, false)).shr_signed(1),
                "vabsdiff" => (x - y).abs(),
                "vmin" => x.min(y),
                "vmax" => x.max(y),
                _ if let Some(holds) = relate(relation, x, y, true) => {
                    holds.resize(Type::I32, false)
                }
                _ => return self.invalid("expected a comparison"),
            };
            if saturates {
                let most = (1 << (bits - u32::from(to.is_signed()))) - 1;
                part = part.min(most).max(if to.is_signed() { !most } else { 0 });
            }
            result = if accumulates {
                result + part
            } else {
                result | part.extend_from(bits, false) << shift
            };
        }
        self.result(Scalar::B32, result)
    }
}
