//! Decides whether a kernel can run with the CPU taking subnormals as zero.
//!
//! In that mode `FlushedFma` is one instruction instead of several. But the mode is for all
//! operations, so each of the others must be unable to meet a subnormal.

use rustc_hash::{FxHashMap, FxHashSet};
use zluda_ptx::ir::{
    Atomic, Binary, Convert, Function, Instruction, Op, Space, Statement, Type, Unary, Value, walk,
};

pub fn can_flush(function: &Function) -> bool {
    if !function.contains(|op| op == Op::FlushedFma) {
        return false;
    }
    let doubtful = doubtful_values(function);
    let mut is_allowed = true;
    walk(&function.body, &mut |statement| {
        if let Statement::Instruction(instruction) = statement {
            is_allowed &= is_indifferent(function, instruction, &doubtful);
        }
    });
    is_allowed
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

fn is_indifferent(
    function: &Function,
    instruction: &Instruction,
    doubtful: &FxHashSet<Value>,
) -> bool {
    use Unary::*;
    let Instruction { op, args, results } = instruction;
    let has_plain_operands = !args.iter().any(|arg| doubtful.contains(arg));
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
        Op::Binary(Binary::FDiv) | Op::Fma => false,
        _ => true,
    }
}

/// The floats that may be subnormal, supposing that all operations are indifferent.
fn doubtful_values(function: &Function) -> FxHashSet<Value> {
    let mut copies: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let mut flows = |from: &[Value], to: &[Value]| {
        from.iter()
            .zip(to.iter().cycle())
            .for_each(|(&from, &to)| copies.entry(from).or_default().push(to));
    };
    let is_subnormal = |&value: &Value| {
        magnitude(function, value).is_some_and(|it| it != 0.0 && it < f32::MIN_POSITIVE.into())
    };
    let mut pending: Vec<_> = function.values.keys().filter(is_subnormal).collect();
    walk(&function.body, &mut |statement| match statement {
        Statement::Instruction(Instruction { op, args, results }) => match op {
            Op::Select | Op::Unary(Unary::FNeg | Unary::FAbs) => flows(args, results),
            Op::Load(_) | Op::Atomic(..) | Op::Convert(Convert::Bitcast) => pending.extend(results),
            _ => {}
        },
        Statement::If(branch) => {
            flows(&branch.then.yields, &branch.results);
            flows(&branch.otherwise.yields, &branch.results);
        }
        Statement::Loop(repeated) => {
            flows(&repeated.initial, &repeated.params);
            flows(&repeated.next, &repeated.params);
            flows(&repeated.yields, &repeated.results);
        }
    });
    let mut doubtful = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if function.ty(value).is_float() && doubtful.insert(value) {
            pending.extend(copies.get(&value).into_iter().flatten());
        }
    }
    doubtful
}
