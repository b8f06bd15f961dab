//! `F64` arithmetic for targets that have none. Doubles are still loaded, stored and selected.

use super::rewrite::replace_values;
use crate::{
    Target,
    builder::{Builder, Val, Vals},
    ir::*,
    math::{Rounding, magnitude, soft},
};

pub fn expand(function: Function, target: &Target) -> Function {
    if !target.soft_doubles {
        return function;
    }
    replace_values(&function, |_, op, args, to| in_software(op, args, to))
}

/// One primitive's expansion, for a code generator that would rather call it than repeat it.
pub struct Routine {
    /// Uses `MulHighU` on `I64`. The operands of its `FloatToSigned` are in range.
    pub function: Function,
    pub params: Vec<Value>,
    pub result: Value,
}

impl Target {
    /// What [`Target::soft_doubles`] would put in place of an instruction, if anything.
    pub fn double_routine(op: Op, params: &[Type], result: Type) -> Option<Routine> {
        let builder = Builder::default();
        let args: Vals = params.iter().map(|&ty| builder.fresh(ty)).collect();
        let result = in_software(op, &args, result)?.value;
        let params = args.into_iter().map(|arg| arg.value).collect();
        Some(Routine {
            function: builder.finish(MemorySizes::default()),
            params,
            result,
        })
    }
}

fn in_software<'b>(op: Op, args: &[Val<'b>], to: Type) -> Option<Val<'b>> {
    use {Convert::*, Rounding::Nearest};
    if args.first()?.ty() != Type::F64 && to != Type::F64 {
        return None;
    }
    let negate = |x: Val<'b>| (x.bits() ^ i64::MIN).float();
    Some(match (op, args) {
        (Op::Unary(Unary::FNeg), &[x]) => negate(x),
        (Op::Unary(Unary::FAbs), &[x]) => magnitude(x).float(),
        (Op::Unary(Unary::Sqrt), &[x]) => soft::sqrt(x, Nearest),
        (Op::Unary(Unary::Floor), &[x]) => soft::round(x, Rounding::Down),
        (Op::Unary(Unary::Ceil), &[x]) => soft::round(x, Rounding::Up),
        (Op::Unary(Unary::Trunc), &[x]) => soft::round(x, Rounding::Zero),
        (Op::Unary(Unary::RoundEven), &[x]) => soft::round(x, Nearest),
        (Op::Binary(Binary::FAdd), &[x, y]) => soft::add(x, y),
        (Op::Binary(Binary::FSub), &[x, y]) => soft::add(x, negate(y)),
        (Op::Binary(Binary::FMul), &[x, y]) => soft::multiply(x, y, Nearest),
        (Op::Binary(Binary::FDiv), &[x, y]) => soft::divide(x, y, Nearest),
        (Op::Fma, &[x, y, z]) => soft::fma(x, y, z, Nearest),
        (Op::Compare(op), &[x, y]) => soft::compare(op, x, y),
        (Op::Convert(FloatResize), &[x]) => soft::resize(x, to),
        (Op::Convert(op @ (SignedToFloat | UnsignedToFloat)), &[x]) => {
            soft::from_integer(x, op == SignedToFloat, to)
        }
        (Op::Convert(op @ (FloatToSigned | FloatToUnsigned)), &[x]) => {
            soft::to_integer(x, op == FloatToSigned, to)
        }
        _ => return None,
    })
}
