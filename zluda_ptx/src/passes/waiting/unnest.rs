//! Takes statements apart into a graph wherever a thread may have to stop in them, so that the
//! scheduler can jump back in, and nests the result again.

use super::{Hazards, is_meeting, scheduler::Scheduler};
use crate::{
    builder::{Val, Vals},
    flow::{Exit, Graph, Var},
    ir::*,
    passes::rewrite::Copier,
};
use rustc_hash::FxHashMap;

pub struct Unnesting<'a> {
    pub function: &'a Function,
    pub copier: &'a Copier<'a>,
    pub hazards: &'a Hazards,
    /// Whether threads stop anywhere but at barriers.
    pub is_preemptive: bool,
}

impl Unnesting<'_> {
    /// Emits the statements under a scheduler. They still need [`tidy`](crate::passes::tidy),
    /// with the aliases that this returns.
    pub fn schedule(&self, statements: &[Statement]) -> FxHashMap<Value, Value> {
        let b = self.copier.b;
        let (_, (nested, aliases)) = b.nested(|| {
            let mut graph = Graph::new(b);
            let scheduler = Scheduler::new(&mut graph, self.is_preemptive);
            let mut walk = Walk {
                unnesting: self,
                graph,
                scheduler,
                vars: FxHashMap::default(),
            };
            if statements.iter().any(|it| it.contains(Op::is_barrier)) {
                walk.scheduler.begin(&mut walk.graph);
            } else {
                walk.scheduler.begin_first_copy(&mut walk.graph);
                walk.list(statements);
                walk.scheduler.end_first_copy(&mut walk.graph);
            }
            walk.list(statements);
            walk.scheduler.finish(&mut walk.graph);
            statements
                .iter()
                .flat_map(Statement::results)
                .for_each(|&result| _ = walk.get(result));
            walk.graph.leave(Exit::Finish);
            let vars: Vec<_> = walk.vars.values().copied().collect();
            walk.scheduler.forget_dead(&mut walk.graph, &vars);
            walk.graph.into_statements()
        });
        nested.into_iter().for_each(|statement| b.push(statement));
        aliases
    }
}

struct Walk<'a, 'u> {
    unnesting: &'u Unnesting<'a>,
    graph: Graph<'a>,
    scheduler: Scheduler,
    /// For the values that the statements define. Those from outside need none.
    vars: FxHashMap<Value, Var>,
}

impl<'a> Walk<'a, '_> {
    /// Also makes the value's copy the one that holds in the current block.
    fn get(&mut self, value: Value) -> Val<'a> {
        let copier = self.unnesting.copier;
        if let Some(&var) = self.vars.get(&value) {
            copier.set(&[value], &[self.graph.read(var)]);
        }
        copier.get(value)
    }

    fn get_all(&mut self, values: &[Value]) -> Vals<'a> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set(&mut self, values: &[Value], vals: &[Val<'a>]) {
        for (&value, &val) in values.iter().zip(vals) {
            let new_var = || self.graph.vars.push(self.unnesting.function.ty(value));
            let var = *self.vars.entry(value).or_insert_with(new_var);
            self.graph.write(var, val);
        }
    }

    fn assign(&mut self, to: &[Value], from: &[Value]) {
        let vals = self.get_all(from);
        self.set(to, &vals);
    }

    fn list(&mut self, statements: &[Statement]) {
        let Unnesting {
            hazards,
            is_preemptive,
            ..
        } = *self.unnesting;
        let stops = |op: Op| op.is_barrier() || is_preemptive && is_meeting(op);
        for statement in statements {
            match statement {
                _ if !statement.contains(stops) && !hazards.spins.within(statement) => {
                    self.copy(statement)
                }
                Statement::Instruction(instruction) => self.stop_at(instruction),
                Statement::If(branch) => self.branch(branch),
                Statement::Loop(repeated) => self.repeat(repeated, hazards.spins.has(statement)),
            }
        }
    }

    fn copy(&mut self, statement: &Statement) {
        walk([statement], &mut |inner| {
            for operand in inner.operands() {
                if self.vars.contains_key(&operand) {
                    self.get(operand);
                }
            }
        });
        let copier = self.unnesting.copier;
        copier.statements(std::slice::from_ref(statement));
        self.set(statement.results(), &copier.get_all(statement.results()));
    }

    fn stop_at(&mut self, Instruction { op, args, results }: &Instruction) {
        let args = self.get_all(args);
        let outcome = match *op {
            Op::Meet(collective) => self.scheduler.meet(&mut self.graph, collective, &args),
            _ => self
                .scheduler
                .barrier(&mut self.graph, args.first().copied()),
        };
        self.set(results, &outcome);
    }

    fn branch(&mut self, branch: &If) {
        let (then, end) = (self.graph.new_block(), self.graph.new_block());
        let condition = self.get(branch.condition);
        self.graph.jump_if(condition, then);
        for (arm, next) in [(&branch.otherwise, then), (&branch.then, end)] {
            self.list(&arm.body);
            self.assign(&branch.results, &arm.yields);
            self.graph.close(Exit::Jump(end), next);
        }
    }

    fn repeat(&mut self, repeated: &Loop, spins: bool) {
        let (top, end) = (self.graph.new_block(), self.graph.new_block());
        self.assign(&repeated.params, &repeated.initial);
        let has_atomics =
            || (repeated.body.iter()).any(|it| it.contains(|op| matches!(op, Op::Atomic(..))));
        let spin = spins.then(|| self.scheduler.enter_spin(&mut self.graph, has_atomics()));
        self.graph.fall_into(top);
        self.list(&repeated.body);
        self.assign(&repeated.results, &repeated.yields);
        let repeat = self.get(repeated.repeat);
        self.graph.jump_if(!repeat, end);
        self.assign(&repeated.params, &repeated.next);
        if let Some(spin) = spin {
            self.scheduler.pause(&mut self.graph, spin, top);
        }
        self.graph.close(Exit::Jump(top), end);
    }
}
