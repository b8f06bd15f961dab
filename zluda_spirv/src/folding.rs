//! Which values a driver's compiler might turn into constants, by unrolling loops, threading
//! branches or promoting local memory.
//!
//! Values from other memory count as unknown: whatever could be forwarded from a store, the
//! compiler that wrote the PTX has forwarded already.

use zluda_ptx::ir::dataflow::{Facts, Flow, flows, solve};
use zluda_ptx::ir::{Function, Instruction, Op, Source, Space, Special, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folding {
    #[default]
    Never,
    /// At most to a float zero or one, whose products are exact.
    ToTrivial,
    ToAnything,
}

pub struct Foldings<'a> {
    function: &'a Function,
    computed: Facts<Folding>,
}

impl<'a> Foldings<'a> {
    pub fn new(function: &'a Function) -> Self {
        let computed = solve(&flows(&function.body), |flow, computed| {
            let of = |value| folding(function, computed, value);
            match flow {
                Flow::Merge { inputs, .. } => of(inputs[0]).max(of(inputs[1])),
                Flow::Instruction(Instruction { op, args, .. })
                    if folds(*op) && args.iter().all(|&arg| of(arg) != Folding::Never) =>
                {
                    Folding::ToAnything
                }
                Flow::Instruction(_) => Folding::Never,
            }
        });
        Foldings { function, computed }
    }

    pub fn of(&self, value: Value) -> Folding {
        folding(self.function, &self.computed, value)
    }
}

fn folding(function: &Function, computed: &Facts<Folding>, value: Value) -> Folding {
    let is_float = function.ty(value) == Type::F32;
    match function.values[value].source {
        Source::Constant(bits)
            if is_float && [0.0, 1.0].contains(&f32::from_bits(bits as u32).abs()) =>
        {
            Folding::ToTrivial
        }
        Source::Constant(_) => Folding::ToAnything,
        Source::Undefined => Folding::Never,
        Source::Computed => computed[value],
    }
}

/// Whether constant operands can make the results constant.
fn folds(op: Op) -> bool {
    match op {
        Op::Load(access) => access.space == Space::Local,
        Op::Special(special) => matches!(special, Special::BlockSize(_)),
        _ => op.is_pure(),
    }
}
