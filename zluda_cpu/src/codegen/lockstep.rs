//! Finds kernels whose lanes may talk through plain memory, trusting their warp to run in step.
//! CUDA no longer promises that, but NVIDIA's GPUs do it, and programs such as CuPy rely on it.

use super::Block;
use rustc_hash::FxHashSet;
use zluda_ptx::ir::{Axis, Binary, Function, Op, Sharing, Space, Special, Statement, walk};

/// The signs are work that is laid out by warp, no barrier, and a loop that reads and writes memory.
pub fn may_be_assumed(function: &Function, block: Block) -> bool {
    (block == Block::Fixed([32, 1, 1]) || computes_its_lane(function))
        && !function.contains(Op::is_barrier)
        && [Space::Global, Space::Shared]
            .into_iter()
            .any(|space| updates_in_a_loop(function, space))
}

fn computes_its_lane(function: &Function) -> bool {
    let (mut indices, mut found) = (FxHashSet::default(), false);
    walk(&function.body, &mut |statement| {
        let Statement::Instruction(it) = statement else {
            return;
        };
        let takes_index = it.args.iter().any(|arg| indices.contains(arg));
        match it.op {
            Op::Special(Special::ThreadId(Axis::X)) => indices.extend([it.results[0]]),
            Op::Binary(Binary::Add) | Op::Convert(_) if takes_index => {
                indices.extend([it.results[0]])
            }
            Op::Binary(Binary::And) if takes_index => {
                found |= function.constant(it.args[1]) == Some(31)
            }
            _ => {}
        }
    });
    found
}

fn updates_in_a_loop(function: &Function, space: Space) -> bool {
    let reads =
        |op| matches!(op, Op::Load(it) if it.space == space && it.sharing == Sharing::Plain);
    let writes = |op| matches!(op, Op::Store(it) if it.space == space);
    let mut found = false;
    walk(&function.body, &mut |statement| {
        found |= matches!(statement, Statement::Loop(_))
            && statement.contains(reads)
            && statement.contains(writes);
    });
    found
}
