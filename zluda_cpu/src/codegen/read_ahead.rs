//! Moves loads of read-only memory ahead of the stores just before them, for gangs of one thread.
//!
//! A load that follows a store waits for that store's address, or gambles on it. Where addresses
//! come from data, as in counting or scattering, it pays to issue a few loads first.

use rustc_hash::FxHashSet;
use zluda_ptx::ir::{Instruction, Op, Statement};

/// Each takes a register until its turn comes.
const LOADS: usize = 8;
/// With more work than this for each load, the order makes no difference.
const INSTRUCTIONS_PER_LOAD: usize = 6;

pub fn read_ahead(statements: &mut [Statement]) {
    for statement in statements.iter_mut() {
        match statement {
            Statement::Instruction(_) => {}
            Statement::If(branch) => {
                read_ahead(&mut branch.then.body);
                read_ahead(&mut branch.otherwise.body);
            }
            Statement::Loop(repeated) => read_ahead(&mut repeated.body),
        }
    }
    let is_plain = |op: Op| op.is_pure() || matches!(op, Op::Store(_) | Op::Atomic(..));
    for run in statements.split_mut(|it| !op_of(it).is_some_and(is_plain)) {
        let mut loads = 0;
        let fills_batch = |statement: &Statement| {
            let is_load = matches!(op_of(statement), Some(Op::Load(_)));
            loads += usize::from(is_load);
            is_load && loads % LOADS == 0
        };
        let batches = run.split_inclusive_mut(fills_batch);
        batches
            .filter(|batch| batch.len() <= LOADS * INSTRUCTIONS_PER_LOAD)
            .for_each(pure_first);
    }
}

fn op_of(statement: &Statement) -> Option<Op> {
    match statement {
        Statement::Instruction(Instruction { op, .. }) => Some(*op),
        _ => None,
    }
}

/// What has an effect, or depends on one, keeps its order and goes last.
fn pure_first(batch: &mut [Statement]) {
    let mut late = FxHashSet::default();
    let (last, first): (Vec<_>, Vec<_>) = batch.iter().cloned().partition(|statement| {
        let is_late = !op_of(statement).is_some_and(Op::is_pure)
            || statement.operands().any(|it| late.contains(&it));
        late.extend(statement.results().iter().copied().filter(|_| is_late));
        is_late
    });
    batch.clone_from_slice(&[first, last].concat());
}
