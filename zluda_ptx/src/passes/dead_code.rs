//! Removes what has no effect and feeds nothing that has.

use crate::ir::*;
use cranelift_entity::EntitySet;

pub fn remove(mut function: Function) -> Function {
    let mut liveness = Liveness {
        live: EntitySet::new(),
        grew: true,
    };
    while std::mem::take(&mut liveness.grew) {
        liveness.mark(&function.body);
    }
    liveness.sweep(&mut function.body);
    function
}

struct Liveness {
    live: EntitySet<Value>,
    grew: bool,
}

impl Liveness {
    fn need(&mut self, value: Value) {
        self.grew |= self.live.insert(value);
    }

    /// Needs each input whose output is live.
    fn need_for(&mut self, inputs: &[Value], outputs: &[Value]) {
        for (&input, &output) in inputs.iter().zip(outputs) {
            if self.live.contains(output) {
                self.need(input);
            }
        }
    }

    fn is_used(&self, results: &[Value]) -> bool {
        results.iter().any(|&result| self.live.contains(result))
    }

    /// Gives whether any of the statements stays.
    fn mark(&mut self, statements: &[Statement]) -> bool {
        let mut any = false;
        for statement in statements.iter().rev() {
            let mut stays = self.is_used(statement.results());
            match statement {
                Statement::Instruction(Instruction { op, args, .. }) => {
                    stays |= op.has_effect();
                    args.iter()
                        .filter(|_| stays)
                        .for_each(|&arg| self.need(arg));
                }
                Statement::If(branch) => {
                    for arm in [&branch.then, &branch.otherwise] {
                        self.need_for(&arm.yields, &branch.results);
                        stays |= self.mark(&arm.body);
                    }
                    stays.then(|| self.need(branch.condition));
                }
                Statement::Loop(repeated) => {
                    self.need_for(&repeated.yields, &repeated.results);
                    self.need_for(&repeated.next, &repeated.params);
                    stays |= statement.contains(Op::has_effect);
                    stays.then(|| self.need(repeated.repeat));
                    self.mark(&repeated.body);
                    self.need_for(&repeated.initial, &repeated.params);
                }
            }
            any |= stays;
        }
        any
    }

    fn prune(&self, outputs: &mut Vec<Value>, inputs: [&mut Vec<Value>; 2]) {
        for list in inputs {
            let mut outputs = outputs.iter();
            list.retain(|_| {
                outputs
                    .next()
                    .is_some_and(|&output| self.live.contains(output))
            });
        }
        outputs.retain(|&output| self.live.contains(output));
    }

    fn sweep(&self, statements: &mut Vec<Statement>) {
        statements.retain_mut(|statement| {
            match statement {
                Statement::Instruction(instruction) => {
                    return instruction.op.has_effect() || self.is_used(&instruction.results);
                }
                Statement::If(branch) => {
                    self.prune(
                        &mut branch.results,
                        [&mut branch.then.yields, &mut branch.otherwise.yields],
                    );
                    self.sweep(&mut branch.then.body);
                    self.sweep(&mut branch.otherwise.body);
                }
                Statement::Loop(repeated) => {
                    self.prune(
                        &mut repeated.results,
                        [&mut repeated.yields, &mut Vec::new()],
                    );
                    self.prune(
                        &mut repeated.params,
                        [&mut repeated.initial, &mut repeated.next],
                    );
                    self.sweep(&mut repeated.body);
                }
            }
            !statement.results().is_empty() || statement.children().next().is_some()
        });
    }
}
