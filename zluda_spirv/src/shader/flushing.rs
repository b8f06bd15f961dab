//! Turns the IR's explicit flushes of subnormals back into instructions that flush by themselves.
//!
//! PTX's `.ftz` costs three operations for each operand and result in the IR. The operations that
//! this makes needless are still written, and left for the driver to drop.

use super::Generator;
use crate::emitter::Emitter;
use crate::writer::{F32, Writer};
use rspirv::spirv::{self, GlslStd450Op as Glsl, Word};
use zluda_ptx::ir::{Binary, Compare, Convert, Instruction, Op, Type, Unary, Value};

/// How many operations deep a value is shown not to be subnormal.
const DEPTH: u32 = 3;

impl Generator<'_> {
    /// A shorter way to an instruction's result, if it is a flush or needs none.
    pub(super) fn flush_natively(
        &mut self,
        code: &mut Emitter,
        instruction: &Instruction,
    ) -> Option<Word> {
        if flushes_itself(instruction.op) {
            let operand = self.unflushed(code, instruction.args[0]);
            return self
                .extended(&mut code.out, instruction.op, F32, &[operand])
                .ok();
        }
        let raw = flushed_by(code, instruction)?;
        let source = code.definition(raw)?;
        let result = if flushes_itself(source.op) {
            code.id(raw)
        } else if source.args.iter().all(|&arg| is_flushed(code, arg, DEPTH)) {
            let args: Vec<Word> = source
                .args
                .iter()
                .map(|&arg| self.unflushed(code, arg))
                .collect();
            let args = as_fma(&mut code.out, source.op, &args)?;
            self.glsl(&mut code.out, Glsl::Fma, F32.into(), &args)
        } else {
            return None;
        };
        self.free_flushes.insert(instruction.results[0]);
        Some(result)
    }

    /// The cheapest operand for an instruction that will flush it anyway.
    fn unflushed(&self, code: &mut Emitter, value: Value) -> Word {
        let costly = code
            .definition(value)
            .filter(|_| !self.free_flushes.contains(&value));
        code.id(costly
            .and_then(|flush| flushed_by(code, flush))
            .unwrap_or(value))
    }
}

/// The reciprocal is a division, which keeps subnormals.
fn flushes_itself(op: Op) -> bool {
    matches!(op, Op::Unary(op) if op.is_approximate() && op != Unary::ApproxRcp)
}

fn as_fma(out: &mut Writer, op: Op, args: &[Word]) -> Option<[Word; 3]> {
    let [one, minus_zero] = [1f32, -0.0].map(|value| out.constant(F32, value.to_bits().into()));
    Some(match (op, args) {
        (Op::Fma, &[a, b, c]) => [a, b, c],
        (Op::Binary(Binary::FMul), &[a, b]) => [a, b, minus_zero],
        (Op::Binary(Binary::FAdd), &[a, b]) => [a, one, b],
        (Op::Binary(Binary::FSub), &[a, b]) => [a, one, out.op(spirv::Op::FNegate, F32, &[b])],
        _ => return None,
    })
}

/// The `x` of `|x| < 2^-126 ? x * 0 : x`.
fn flushed_by(code: &Emitter, instruction: &Instruction) -> Option<Value> {
    let (Op::Select, &[tiny, zeroed, x]) = (instruction.op, &instruction.args[..]) else {
        return None;
    };
    let with_constant = |value, op, constant: f32| {
        let definition = code
            .definition(value)
            .filter(|definition| definition.op == op)?;
        let matches = code.function.constant(definition.args[1])? == constant.to_bits().into();
        matches.then_some(definition.args[0])
    };
    let size = code.definition(with_constant(
        tiny,
        Op::Compare(Compare::FLt),
        f32::MIN_POSITIVE,
    )?)?;
    let matches = code.function.ty(x) == Type::F32
        && (size.op, &size.args[..]) == (Op::Unary(Unary::FAbs), &[x])
        && with_constant(zeroed, Op::Binary(Binary::FMul), 0.0)? == x;
    matches.then_some(x)
}

fn is_flushed(code: &Emitter, value: Value, depth: u32) -> bool {
    if let Some(bits) = code.function.constant(value) {
        return !f32::from_bits(bits as u32).is_subnormal();
    }
    let Some(definition) = code.definition(value) else {
        return false;
    };
    let passed_on = match definition.op {
        _ if flushed_by(code, definition).is_some() => return true,
        Op::Convert(Convert::SignedToFloat | Convert::UnsignedToFloat) => return true,
        Op::Unary(Unary::FNeg | Unary::FAbs) | Op::Binary(Binary::FMin | Binary::FMax) => {
            &definition.args[..]
        }
        Op::Select => &definition.args[1..],
        _ => return false,
    };
    depth > 0
        && passed_on
            .iter()
            .all(|&arg| is_flushed(code, arg, depth - 1))
}
