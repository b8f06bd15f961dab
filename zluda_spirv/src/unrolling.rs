//! Asks the driver to unroll the loops that NVIDIA's assembler would. Shader compilers do less
//! unasked, and PTX is written on the assumption that more will follow.

use rspirv::dr::Operand;
use rspirv::spirv::LoopControl;
use zluda_ptx::ir::{Binary, Compare, Function, Instruction, Loop, Op, Statement, Value};

/// The most instructions that a loop may unroll to.
const BUDGET: u64 = 2048;

/// Longer bodies gain nothing from repeating a few times.
const SHORT_BODY: usize = 128;
const PARTIAL_COUNT: u32 = 4;

pub fn loop_control(function: &Function, repeated: &Loop) -> Vec<Operand> {
    let body: Option<Vec<&Instruction>> = repeated.body.iter().map(instruction).collect();
    let control = match body {
        Some(body)
            if trips(function, repeated, &body)
                .is_some_and(|trips| trips <= BUDGET / body.len() as u64) =>
        {
            LoopControl::UNROLL
        }
        Some(body) if body.len() <= SHORT_BODY => LoopControl::PARTIAL_COUNT,
        _ => LoopControl::NONE,
    };
    let count =
        (control == LoopControl::PARTIAL_COUNT).then_some(Operand::LiteralBit32(PARTIAL_COUNT));
    [Operand::LoopControl(control)]
        .into_iter()
        .chain(count)
        .collect()
}

fn instruction(statement: &Statement) -> Option<&Instruction> {
    match statement {
        Statement::Instruction(instruction) if !instruction.op.is_barrier() => Some(instruction),
        _ => None,
    }
}

/// About how often a loop runs that steps a counter from one constant to another.
fn trips(function: &Function, repeated: &Loop, body: &[&Instruction]) -> Option<u64> {
    let definition = |value: Value| body.iter().find(|each| each.results.contains(&value));
    let signed = |value| function.constant(value).map(|bits| i64::from(bits as i32));
    let test = definition(repeated.repeat)?;
    let (Op::Compare(Compare::Ne | Compare::LtS | Compare::LtU), &[next, limit]) =
        (test.op, &test.args[..])
    else {
        return None;
    };
    let counter = repeated.next.iter().position(|&value| value == next)?;
    let step = definition(next).filter(|step| {
        step.op == Op::Binary(Binary::Add) && step.args[0] == repeated.params[counter]
    })?;
    let distance = signed(limit)? - signed(repeated.initial[counter])?;
    distance.checked_div(signed(step.args[1])?)?.try_into().ok()
}
