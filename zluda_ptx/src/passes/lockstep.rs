//! Makes every thread of the block reach each barrier, and each warp operation that is to be
//! emulated. Where the conditions around one may differ between threads, all threads go through
//! the statement, and a predicate says which of them do its work.

use super::{rewrite::*, uniformity};
use crate::ir::dataflow::Facts;
use crate::{Target, builder::*, ir::*};

pub fn converge(function: Function, target: &Target) -> Function {
    let emulates_warps = !target.warps && function.contains(Op::needs_whole_warp);
    if !emulates_warps && (target.divergent_barriers || !function.contains(Op::is_barrier)) {
        return function;
    }
    let builder = Builder::default();
    let copier = Copier::new(&function, &builder, &Unchanged);
    Lockstep {
        copier,
        function: &function,
        varies: uniformity::varying(&function),
        emulates_warps,
    }
    .list(&function.body, builder.pred(true));
    super::dead_code::remove(builder.finish(function.memory))
}

struct Lockstep<'a> {
    copier: Copier<'a>,
    function: &'a Function,
    varies: Facts<bool>,
    emulates_warps: bool,
}

impl<'a> Lockstep<'a> {
    fn list(&self, statements: &[Statement], active: Val<'a>) {
        let meets = |statement: &Statement| {
            statement.contains(|op| op.is_barrier() || self.emulates_warps && op.needs_whole_warp())
        };
        for run in statements.split_inclusive(meets) {
            match run.split_last() {
                Some((last, before)) if meets(last) => {
                    self.copier.statements_if(active, before);
                    self.meeting(last, active);
                }
                _ => self.copier.statements_if(active, run),
            }
        }
    }

    fn undefined(&self, values: &[Value]) -> Vals<'a> {
        values
            .iter()
            .map(|&value| self.copier.b.undefined(self.function.ty(value)))
            .collect()
    }

    fn meeting(&self, statement: &Statement, active: Val<'a>) {
        let (copier, b) = (&self.copier, self.copier.b);
        let unanimous = |condition| active.constant() == Some(1) && !self.varies[condition];
        let as_it_is = || copier.statement(statement, &|inner| self.list(inner, active));
        match statement {
            Statement::Instruction(Instruction { op, args, results }) => match op {
                Op::Ballot | Op::BarrierCount => copier.set(
                    results,
                    &[b.op(*op, &[copier.get(args[0]) & active], Type::I32)],
                ),

                _ => as_it_is(),
            },
            Statement::If(branch) if unanimous(branch.condition) => as_it_is(),
            Statement::Loop(repeated) if unanimous(repeated.repeat) => as_it_is(),
            Statement::If(branch) => {
                let condition = copier.get(branch.condition);
                let [then, otherwise] =
                    [(&branch.then, condition), (&branch.otherwise, !condition)].map(
                        |(arm, taken)| {
                            self.list(&arm.body, active & taken);
                            copier.get_all(&arm.yields)
                        },
                    );
                copier.set(
                    &branch.results,
                    &then
                        .into_iter()
                        .zip(otherwise)
                        .map(|(x, y)| condition.select(x, y))
                        .collect::<Vals>(),
                );
            }
            Statement::Loop(repeated) => self.repeat_together(repeated, active),
        }
    }

    /// Loops until no thread is left in it, keeping the results of those that have left.
    fn repeat_together(&self, repeated: &Loop, active: Val<'a>) {
        let copier = &self.copier;
        let initial = [
            &[active],
            &copier.get_all(&repeated.initial)[..],
            &self.undefined(&repeated.results),
        ]
        .concat();
        let results = copier.b.repeat(&initial, |carried| {
            let (inside, (params, kept)) =
                (carried[0], carried[1..].split_at(repeated.params.len()));
            copier.set(&repeated.params, params);
            self.list(&repeated.body, inside);
            let stays = inside & copier.get(repeated.repeat);
            let yields: Vals = copier
                .get_all(&repeated.yields)
                .into_iter()
                .zip(kept)
                .map(|(new, &old)| inside.select(new, old))
                .collect();
            let next = [&[stays], &copier.get_all(&repeated.next)[..], &yields]
                .concat()
                .into();
            Iteration {
                repeat: stays.barrier_count().differs(0),
                next,
                yields,
            }
        });
        copier.set(&repeated.results, &results);
    }
}
