//! Finds out whether the threads of a block may meet at different barrier instructions.

use crate::{
    ir::{dataflow::Facts, *},
    passes::uniformity,
};

pub fn may_differ(function: &Function) -> bool {
    if !function.contains(Op::is_barrier) {
        return false;
    }
    let mut survey = Survey {
        varies: uniformity::varying(function),
        differ: false,
    };
    survey.list(&function.body, false);
    survey.differ
}

struct Survey {
    varies: Facts<bool>,
    differ: bool,
}

impl Survey {
    /// `bypassed` says whether some threads may have gone round a barrier that others reached,
    /// before the statements; the result says so for after them.
    fn list(&mut self, statements: &[Statement], mut bypassed: bool) -> bool {
        let has_barrier = |body: &Vec<Statement>| body.iter().any(|it| it.contains(Op::is_barrier));
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => {
                    self.differ |= bypassed && instruction.op.is_barrier()
                }
                Statement::If(branch) => {
                    let arms = [&branch.then.body, &branch.otherwise.body];
                    bypassed = arms.map(|arm| self.list(arm, bypassed)).contains(&true);
                    if self.varies[branch.condition] {
                        let barriers = arms.map(has_barrier);
                        bypassed |= barriers.contains(&true);
                        self.differ |= barriers == [true; 2];
                    }
                }
                Statement::Loop(repeated) => {
                    let has_barrier = has_barrier(&repeated.body);
                    bypassed = self.list(&repeated.body, bypassed);
                    self.differ |= has_barrier && bypassed;
                    bypassed |= has_barrier && self.varies[repeated.repeat];
                }
            }
        }
        bypassed
    }
}
