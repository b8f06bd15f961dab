//! Gives a float type to merges of floats that PTX kept in untyped registers, so that no bitcast
//! is left inside a loop.

use super::rewrite::*;
use crate::ir::dataflow::*;
use crate::{builder::Val, ir::*};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    /// Constants and loads are as good in either type.
    #[default]
    Either,
    Float,
    Integer,
}

struct Retype(Facts<Holds>);

impl Pass for Retype {
    fn enter_merge<'b>(&self, merged: Value, _: Value, val: Val<'b>) -> Val<'b> {
        if self.0[merged] == Holds::Float {
            val.float()
        } else {
            val
        }
    }
}

pub fn retype(function: Function) -> Function {
    let holds = solve(&flows(&function.body), |flow, holds| match flow {
        Flow::Merge { inputs, .. } => Holds::max(holds[inputs[0]], holds[inputs[1]]),
        Flow::Instruction(Instruction {
            op: Op::Convert(Convert::Bitcast),
            ..
        }) => Holds::Float,
        Flow::Instruction(Instruction {
            op: Op::Load(_) | Op::Shuffle,
            ..
        }) => Holds::Either,
        Flow::Instruction(_) => Holds::Integer,
    });
    rewrite(&function, &Retype(holds))
}
