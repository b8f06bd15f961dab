//! Branches and loops.

use crate::Unsupported;
use crate::emitter::{Emitter, Environment};
use crate::threads;
use crate::writer::{Scalar, Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Op, SelectionControl, Word};
use zluda_ptx::ir::{Arm, If, Loop, Statement, Value};

/// A predecessor's label, and what it gives each phi.
type Edge = (Word, Vec<Word>);

/// The end of a loop's body, as seen from a statement list that nothing in the body follows.
struct Tail<'e> {
    repeat: Value,
    yields: Vec<Value>,
    merge: Word,
    exits: &'e mut Vec<Edge>,
}

impl Tail<'_> {
    /// The same for one arm of the branch that ends the list.
    fn within(&mut self, branch: &If, arm: &Arm) -> Tail<'_> {
        let resolve = |value| {
            let index = branch.results.iter().position(|&result| result == value);
            index.map_or(value, |index| arm.yields[index])
        };
        Tail {
            repeat: resolve(self.repeat),
            yields: self.yields.iter().copied().map(resolve).collect(),
            merge: self.merge,
            exits: self.exits,
        }
    }
}

impl<'a> Emitter<'a> {
    pub fn statements(
        &mut self,
        environment: &mut impl Environment,
        statements: &'a [Statement],
    ) -> Result<(), Unsupported> {
        self.list(environment, statements, None)
    }

    fn list(
        &mut self,
        environment: &mut impl Environment,
        statements: &'a [Statement],
        mut tail: Option<Tail>,
    ) -> Result<(), Unsupported> {
        for (count, statement) in (1..).zip(statements) {
            let tail = tail.take_if(|_| count == statements.len());
            match statement {
                Statement::Instruction(instruction) => {
                    self.instruction(environment, instruction)?
                }
                Statement::If(branch) => self.branch(environment, branch, tail)?,
                Statement::Loop(repeated) => self.repeat(environment, repeated)?,
            }
        }
        Ok(())
    }

    /// Has each lane run what `arm` writes for its condition, and gives the result, if there is one.
    pub fn either(
        &mut self,
        condition: Word,
        shape: Shape,
        mut arm: impl FnMut(&mut Self, bool) -> Option<Word>,
    ) -> Option<Word> {
        let [then, otherwise, merge] = [(); 3].map(|()| self.out.id());
        self.out.begin_selection(condition, then, otherwise, merge);
        let [first, second] = [(then, true), (otherwise, false)].map(|(label, taken)| {
            self.out.begin_block(label);
            let edge = arm(self, taken).map(|result| [result, self.out.label()]);
            self.out.jump(merge);
            edge
        });
        self.out.begin_block(merge);
        Some(
            self.out
                .op(Op::Phi, shape, [first?, second?].as_flattened()),
        )
    }

    /// Only here does an undefined number stay undefined, which saves a move. Compilers take a
    /// branch on an undefined condition as unreachable, so a predicate never does.
    fn edge(&mut self, values: &[Value]) -> Edge {
        let label = self.out.label();
        let input = |&value: &Value| match self.scalar(value) {
            Scalar::Bool => self.id(value),
            scalar if self.style.undefined_values && self.function.is_undefined(value) => {
                self.out.undefined(scalar)
            }
            _ => self.id(value),
        };
        (label, values.iter().map(input).collect())
    }

    /// Opens a block with a phi for each result.
    fn join(&mut self, label: Word, results: &[Value], edges: &[Edge]) {
        self.out.begin_block(label);
        for (index, &result) in results.iter().enumerate() {
            let pairs = edges
                .iter()
                .flat_map(|(from, values)| [values[index], *from]);
            let phi = self
                .out
                .op(Op::Phi, self.scalar(result), &pairs.collect::<Vec<_>>());
            self.define(result, phi);
        }
    }

    /// An arm after which a loop is sure to end becomes a `break`, so that the other lanes need not
    /// carry a flag to the loop's end.
    fn branch(
        &mut self,
        environment: &mut impl Environment,
        branch: &'a If,
        mut tail: Option<Tail>,
    ) -> Result<(), Unsupported> {
        let [then, otherwise, merge] = [(); 3].map(|()| self.out.id());
        let condition = self.id(branch.condition);
        self.out.begin_selection(condition, then, otherwise, merge);
        let (mut edges, mut may_break) = (Vec::new(), true);
        for (label, arm) in [(then, &branch.then), (otherwise, &branch.otherwise)] {
            self.out.begin_block(label);
            match tail.as_mut().map(|tail| tail.within(branch, arm)) {
                Some(tail) if may_break && self.function.constant(tail.repeat) == Some(0) => {
                    self.list(environment, &arm.body, None)?;
                    tail.exits.push(self.edge(&tail.yields));
                    self.out.jump(tail.merge);
                    // The merge block must stay reachable.
                    may_break = false;
                }
                tail => {
                    self.list(environment, &arm.body, tail)?;
                    edges.push(self.edge(&arm.yields));
                    self.out.jump(merge);
                }
            }
        }
        self.join(merge, &branch.results, &edges);
        Ok(())
    }

    fn repeat(
        &mut self,
        environment: &mut impl Environment,
        repeated: &'a Loop,
    ) -> Result<(), Unsupported> {
        let [header, body, latch, merge] = [(); 4].map(|()| self.out.id());
        let entry = self.edge(&repeated.initial);
        self.out.jump(header);
        self.join(header, &repeated.params, &[entry]);
        let phis = self.out.position();
        let mut operands = ids(&[merge, latch]);
        let hint = self.style.unrolling.hint(self.function, repeated);
        operands.push(Operand::LoopControl(hint));
        self.out.effect(Op::LoopMerge, operands);
        self.out.jump(body);

        self.out.begin_block(body);
        let mut exits = Vec::new();
        let tail = Tail {
            repeat: repeated.repeat,
            yields: repeated.yields.clone(),
            merge,
            exits: &mut exits,
        };
        let branches = |statement: &Statement| !matches!(statement, Statement::Instruction(_));
        let pinned = self.style.pins_loops && repeated.body.iter().any(branches);
        let met_at_top = pinned.then(|| threads::meet(&mut self.out));
        self.list(environment, &repeated.body, (!pinned).then_some(tail))?;
        self.out.jump(latch);

        self.out.begin_block(latch);
        let (_, next) = self.edge(&repeated.next);
        self.out.extend_phis(phis, &next);
        exits.push(self.edge(&repeated.yields));
        let mut again = self.id(repeated.repeat);
        if let Some(met_at_top) = met_at_top {
            let met_at_end = threads::meet(&mut self.out);
            let met = self
                .out
                .op(Op::LogicalAnd, Scalar::Bool, &[met_at_top, met_at_end]);
            again = self.out.op(Op::LogicalAnd, Scalar::Bool, &[again, met]);
        }
        self.out
            .effect(Op::BranchConditional, ids(&[again, header, merge]));
        self.join(merge, &repeated.results, &exits);
        Ok(())
    }
}

impl Writer {
    fn jump(&mut self, label: Word) {
        self.effect(Op::Branch, ids(&[label]));
    }

    fn begin_selection(&mut self, condition: Word, then: Word, otherwise: Word, merge: Word) {
        let control = Operand::SelectionControl(SelectionControl::NONE);
        self.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), control]);
        self.effect(Op::BranchConditional, ids(&[condition, then, otherwise]));
    }

    pub fn return_if(&mut self, condition: Word) {
        let [then, merge] = [(); 2].map(|()| self.id());
        self.begin_selection(condition, then, merge, merge);
        self.begin_block(then);
        self.effect(Op::Return, vec![]);
        self.begin_block(merge);
    }

    /// Has the lanes for which the condition holds run what `body` writes.
    pub fn when(&mut self, condition: Word, body: impl FnOnce(&mut Writer)) {
        let [then, merge] = [(); 2].map(|()| self.id());
        self.begin_selection(condition, then, merge, merge);
        self.begin_block(then);
        body(self);
        self.jump(merge);
        self.begin_block(merge);
    }
}
