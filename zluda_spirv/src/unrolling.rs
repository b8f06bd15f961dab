//! Hints about which loops to unroll.

use rspirv::spirv::LoopControl;
use zluda_ptx::ir::{Binary, Function, Instruction, Loop, Op, Space, Statement, Value};

/// The most instructions that a loop may unroll to.
const BUDGET: u64 = 8192;

/// A loop of unknown length unrolls only a few times, which a longer body gains nothing from.
const SHORT_BODY: usize = 128;

#[derive(Clone, Copy)]
pub enum Unrolling {
    Free,
    /// Asks for the loops that NVIDIA's assembler would unroll. Shader compilers do less unasked,
    /// and PTX is written on the assumption that more will follow.
    Urged,
    /// Keeps the loops that fill local memory. The compiler that wrote the PTX has unrolled those
    /// whose array could live in registers, and the rest tend to be on slow paths.
    Restrained,
}

impl Unrolling {
    pub fn hint(self, function: &Function, repeated: &Loop) -> LoopControl {
        let fills = |each: &Instruction| matches!(each.op, Op::Store(access) if access.space == Space::Local);
        let multiplies = |each: &Statement| each.contains(|op| matches!(op, Op::Matrix(_)));
        match self {
            // Unrolled, it would take so many registers that fewer blocks could run at once.
            Unrolling::Urged if repeated.body.iter().any(multiplies) => LoopControl::DONT_UNROLL,
            Unrolling::Urged if pays(function, repeated) => LoopControl::UNROLL,
            Unrolling::Restrained if repeated.body.iter().filter_map(instruction).any(fills) => {
                LoopControl::DONT_UNROLL
            }
            _ => LoopControl::NONE,
        }
    }
}

fn pays(function: &Function, repeated: &Loop) -> bool {
    let body: Option<Vec<&Instruction>> = repeated.body.iter().map(instruction).collect();
    body.is_some_and(|body| match trips(function, repeated, &body) {
        Some(trips) => trips <= BUDGET / body.len() as u64,
        None => body.len() <= SHORT_BODY,
    })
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
    let test = definition(repeated.repeat).filter(|test| matches!(test.op, Op::Compare(_)))?;
    let (limit, tested) = match test.args[..] {
        [left, right] if signed(left).is_some() => (left, right),
        [left, right] => (right, left),
        _ => return None,
    };
    let mut carried = repeated.params.iter().zip(&repeated.next);
    let counter = carried.position(|(&param, &next)| tested == param || tested == next)?;
    let step = definition(repeated.next[counter]).filter(|step| {
        step.op == Op::Binary(Binary::Add) && step.args[0] == repeated.params[counter]
    })?;
    let distance = signed(limit)? - signed(repeated.initial[counter])?;
    distance.checked_div(signed(step.args[1])?)?.try_into().ok()
}
