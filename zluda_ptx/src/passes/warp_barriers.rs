//! Drops the warp barriers that order nothing which others do not. Each one keeps a compiler from
//! overlapping the accesses around it.

use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Traffic {
    None,
    Reads,
    Any,
}

pub fn thin(mut function: Function) -> Function {
    if function.contains(|op| op == Op::WarpBarrier) {
        thin_list(&mut function.body);
    }
    function
}

fn thin_list(statements: &mut Vec<Statement>) {
    let mut since_barrier = Traffic::Any;
    let mut stays = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        let is_needless = op_of(statement) == Some(Op::WarpBarrier) && {
            let sides = [since_barrier, until_barrier(&statements[index + 1..])];
            sides.contains(&Traffic::None) || !sides.contains(&Traffic::Any)
        };
        stays.push(!is_needless);
        if !is_barrier(statement) {
            since_barrier = since_barrier.max(traffic(statement));
        } else if !is_needless {
            since_barrier = Traffic::None;
        }
    }
    let mut stays = stays.into_iter();
    statements.retain(|_| stays.next() == Some(true));
    for statement in statements {
        match statement {
            Statement::Instruction(_) => {}
            Statement::If(branch) => {
                thin_list(&mut branch.then.body);
                thin_list(&mut branch.otherwise.body);
            }
            Statement::Loop(repeated) => thin_list(&mut repeated.body),
        }
    }
}

fn op_of(statement: &Statement) -> Option<Op> {
    match statement {
        Statement::Instruction(instruction) => Some(instruction.op),
        _ => None,
    }
}

fn is_barrier(statement: &Statement) -> bool {
    matches!(op_of(statement), Some(Op::WarpBarrier | Op::Barrier))
}

fn until_barrier(statements: &[Statement]) -> Traffic {
    match statements.iter().position(is_barrier) {
        Some(end) => (statements[..end].iter().map(traffic)).fold(Traffic::None, Ord::max),
        None => Traffic::Any,
    }
}

/// Another lane's write may be waited for with a volatile load, so that counts as more than a read.
fn traffic(statement: &Statement) -> Traffic {
    match op_of(statement) {
        None => (statement.children().map(traffic)).fold(Traffic::None, Ord::max),
        Some(op) if op.has_effect() => Traffic::Any,
        Some(op) if op.is_pure() => Traffic::None,
        Some(Op::Ballot | Op::Shuffle | Op::Matrix(Matrix::Multiply(_))) => Traffic::None,
        Some(_) => Traffic::Reads,
    }
}
