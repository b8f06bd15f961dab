//! Which values may differ between the threads of a block that compute them.

use crate::ir::dataflow::*;
use crate::ir::*;

pub fn varying(function: &Function) -> Facts<bool> {
    solve(&flows(&function.body), |flow, varies| match *flow {
        Flow::Merge { inputs, .. } if inputs.iter().any(|&input| function.is_undefined(input)) => {
            inputs.iter().any(|&input| varies[input])
        }
        Flow::Instruction(Instruction {
            op: Op::BarrierCount,
            ..
        }) => false,
        Flow::Instruction(Instruction { op, .. }) if always_varies(*op) => true,
        _ => flow.sources().any(|source| varies[source]),
    })
}

pub fn always_varies(op: Op) -> bool {
    match op {
        Op::Special(special) => matches!(
            special,
            Special::ThreadId(_) | Special::Cycles | Special::Nanoseconds
        ),
        Op::Load(access) => {
            access.space == Space::Local || matches!(access.sharing, Sharing::Volatile(_))
        }
        Op::Call(_) | Op::Arguments | Op::Matrix(_) => true,
        _ => matches!(op, Op::Atomic(..) | Op::Ballot | Op::Shuffle | Op::Meet(_)),
    }
}
