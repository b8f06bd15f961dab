//! The arithmetic that differs from what `zluda_llvm` writes for any target.

use super::Emitter;
use zluda_llvm::{Operand, Type};
use zluda_ptx::ir::{Binary, Convert, Op, Unary};

impl Emitter<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, args: &[Operand], result: Type) -> Operand {
        use Binary::*;
        match (op, args) {
            (Op::Unary(op), _) if let Some(name) = approximation(op) => {
                self.b.overloaded(name, args)
            }
            (Op::FlushedFma, _) => {
                // The kernel's mode flushes, but LLVM may drop a multiplication by one.
                let result = self.b.overloaded("fma", args);
                self.b.overloaded("canonicalize", &[result])
            }
            (Op::Binary(op @ (FMin | FMax)), &[x, y]) => {
                // The hardware orders zeros, and prefers a number to a NaN once that is quiet.
                let quiet = [x, y].map(|it| self.b.overloaded("canonicalize", &[it]));
                let name = if op == FMin { "minnum" } else { "maxnum" };
                self.b.overloaded(name, &quiet)
            }
            (Op::Binary(op @ (DivS | DivU | RemS | RemU)), &[x, y]) if y.constant().is_none() => {
                let y = self.widen_range(y);
                self.b.binary_primitive(op, x, y)
            }
            (Op::Convert(op @ (Convert::FloatToSigned | Convert::FloatToUnsigned)), &[x]) => {
                let sign = if op == Convert::FloatToSigned {
                    's'
                } else {
                    'u'
                };
                if result == Type::I32 {
                    // The instruction saturates, as long as LLVM cannot work the result out itself.
                    let x = self.opaque('v', x);
                    let integer = self.b.cast(&format!("fpto{sign}i"), x, result);
                    return self.b.freeze(integer);
                }
                let name = format!("fpto{sign}i.sat.{}.{}", result.mangled(), x.ty.mangled());
                self.b.intrinsic(&name, result, args)
            }
            _ => (self.b.primitive(op, args, result)).expect("the target lacks no other primitive"),
        }
    }

    /// LLVM divides integers that it knows to fit 24 bits as floats, and for the larger of them
    /// the quotient comes out one too high. So it must not know that of a divisor.
    fn widen_range(&mut self, divisor: Operand) -> Operand {
        let zero = self.opaque('s', Type::I32.constant(0));
        let zero = self.b.cast("zext", zero, divisor.ty);
        self.b.binary("or", divisor, zero)
    }
}

fn approximation(op: Unary) -> Option<&'static str> {
    Some(match op {
        Unary::ApproxRcp => "amdgcn.rcp",
        Unary::ApproxRsqrt => "amdgcn.rsq",
        Unary::ApproxSqrt => "amdgcn.sqrt",
        Unary::ApproxExp2 => "amdgcn.exp2",
        Unary::ApproxLog2 => "amdgcn.log",
        // These scale the angle to turns, and use the hardware's instruction.
        Unary::ApproxSin => "sin",
        Unary::ApproxCos => "cos",
        _ => return None,
    })
}
