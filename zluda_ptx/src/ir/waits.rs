//! Whether a function's blocks depend on the progress of others.

use super::{dataflow::*, *};
use rustc_hash::FxHashSet;

impl Function {
    /// Whether a block might wait for another, because a loop looks at what others do to global
    /// memory. Call it on the compiler's stack.
    pub fn blocks_may_wait(&self) -> bool {
        let body = &self.body;
        let used: FxHashSet<_> = flows(body).iter().flat_map(Flow::sources).collect();
        let observes = |Instruction { op, results, .. }: &Instruction| match *op {
            Op::Load(access) => {
                access.space == Space::Global && matches!(access.sharing, Sharing::Volatile(_))
            }
            Op::Atomic(_, space, _) => space == Space::Global && used.contains(&results[0]),
            Op::Fence(scope) => scope > Scope::Block,
            _ => false,
        };
        body.iter()
            .any(|statement| repeats(statement, false, &observes))
    }
}

fn repeats(statement: &Statement, in_loop: bool, test: &impl Fn(&Instruction) -> bool) -> bool {
    let in_loop = in_loop || matches!(statement, Statement::Loop(_));
    match statement {
        Statement::Instruction(instruction) => in_loop && test(instruction),
        _ => statement
            .children()
            .any(|child| repeats(child, in_loop, test)),
    }
}
