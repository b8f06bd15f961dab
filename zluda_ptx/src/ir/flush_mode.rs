//! Decides whether a kernel can run with the processor taking subnormals as zero.
//!
//! In that mode `FlushedFma` is one instruction instead of several. But the mode is for all
//! operations, so each of the others must be unable to meet a subnormal.

use super::{dataflow::*, *};

pub fn can_flush(function: &Function) -> bool {
    function.contains(|op| op == Op::FlushedFma) && function.with_callees().all(is_all_indifferent)
}

fn is_all_indifferent(function: &Function) -> bool {
    let flows = flows(&function.body);
    let doubtful = solve(&flows, |flow, computed| {
        may_give_subnormal(function, flow, computed)
    });
    flows.iter().all(|flow| match flow {
        Flow::Instruction(instruction) => is_indifferent(function, instruction, &doubtful),
        Flow::Merge { .. } => true,
    })
}

/// The magnitude of a float constant.
fn magnitude(function: &Function, value: Value) -> Option<f64> {
    let bits = function.constant(value)?;
    match function.ty(value) {
        Type::F32 => Some(f32::from_bits(bits as u32).abs().into()),
        Type::F64 => Some(f64::from_bits(bits).abs()),
        _ => None,
    }
}

fn is_indifferent(function: &Function, instruction: &Instruction, doubtful: &Facts<bool>) -> bool {
    use Unary::*;
    let Instruction { op, args, results } = instruction;
    let has_plain_operands = !args.iter().any(|&arg| is_doubtful(function, doubtful, arg));
    let has_constant = |least| {
        args.iter()
            .any(|&arg| magnitude(function, arg) >= Some(least))
    };
    match op {
        Op::Unary(Sqrt | Floor | Ceil)
        | Op::Binary(Binary::FMin | Binary::FMax)
        | Op::Compare(_) => has_plain_operands,
        // The sum is zero, or at least half a unit in the last place of the constant.
        Op::Binary(Binary::FAdd | Binary::FSub) => has_constant(1e-20),
        Op::Binary(Binary::FMul) => has_plain_operands && has_constant(1.0),
        Op::Convert(Convert::FloatResize) => {
            has_plain_operands && function.ty(results[0]) == Type::F64
        }
        Op::Atomic(Atomic::FAdd, space, _) => {
            *space == Space::Global && function.ty(results[0]) == Type::F32
        }
        Op::Binary(Binary::FDiv) | Op::Fma | Op::Matrix(Matrix::Multiply(_)) => false,
        _ => true,
    }
}

/// Whether a value is a float that may be subnormal, supposing that all operations are indifferent.
fn is_doubtful(function: &Function, computed: &Facts<bool>, value: Value) -> bool {
    let is_subnormal = |it: f64| it != 0.0 && it < f32::MIN_POSITIVE.into();
    magnitude(function, value).map_or(
        computed[value] && function.ty(value).is_float(),
        is_subnormal,
    )
}

fn may_give_subnormal(function: &Function, flow: &Flow, computed: &Facts<bool>) -> bool {
    let copied = match flow {
        Flow::Merge { inputs, .. } => &inputs[..],
        Flow::Instruction(Instruction { op, args, .. }) => match op {
            Op::Unary(Unary::FNeg | Unary::FAbs) => args,
            _ => {
                return matches!(
                    op,
                    Op::Load(_) | Op::Atomic(..) | Op::Convert(Convert::Bitcast)
                );
            }
        },
    };
    copied
        .iter()
        .any(|&value| is_doubtful(function, computed, value))
}
