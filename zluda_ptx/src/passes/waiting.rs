//! Finds the kernels whose threads wait for one another in ways that running them in step, one
//! statement after another, would get wrong.

use super::uniformity::{self, Lanes};
use crate::ir::dataflow::*;
use crate::ir::*;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiting {
    InStep,
    /// Threads may meet at different barrier instructions.
    Barriers,
    /// Threads may also spin on memory that others of the block will write, or meet their warp
    /// at different instructions.
    Polls,
}

pub fn waiting(function: &Function) -> Waiting {
    let mut survey = Survey {
        function,
        varies: uniformity::varying(function),
        lanes: uniformity::across_lanes(function),
        has_barriers: function.contains(Op::is_barrier),
        waiting: Waiting::InStep,
    };
    survey.list(&function.body, false);
    survey.waiting
}

struct Survey<'a> {
    function: &'a Function,
    varies: Facts<bool>,
    lanes: Facts<Lanes>,
    has_barriers: bool,
    waiting: Waiting,
}

impl Survey<'_> {
    fn note(&mut self, holds: bool, waiting: Waiting) {
        if holds {
            self.waiting = self.waiting.max(waiting);
        }
    }

    /// `bypassed` says whether some threads may have gone round a barrier that others reached,
    /// before the statements; the result says so for after them.
    fn list(&mut self, statements: &[Statement], mut bypassed: bool) -> bool {
        let has = |body: &[Statement], test: fn(Op) -> bool| {
            body.iter().any(|statement| statement.contains(test))
        };
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => {
                    self.note(bypassed && instruction.op.is_barrier(), Waiting::Barriers)
                }
                Statement::If(branch) => {
                    let arms = [&branch.then.body, &branch.otherwise.body];
                    bypassed = arms.map(|arm| self.list(arm, bypassed)).contains(&true);
                    if self.varies[branch.condition] {
                        let barriers = arms.map(|arm| has(arm, Op::is_barrier));
                        bypassed |= barriers.contains(&true);
                        self.note(barriers == [true; 2], Waiting::Barriers);
                    }
                    if self.lanes[branch.condition] != Lanes::Agree {
                        let kinds: [fn(Op) -> bool; 3] = [
                            |op| op == Op::WarpBarrier,
                            |op| op == Op::Shuffle,
                            |op| op == Op::Ballot,
                        ];
                        let in_both = |&kind| arms.iter().all(|arm| has(arm, kind));
                        self.note(kinds.iter().any(in_both), Waiting::Polls);
                    }
                }
                Statement::Loop(repeated) => {
                    let has_barrier = has(&repeated.body, Op::is_barrier);
                    bypassed = self.list(&repeated.body, bypassed);
                    self.note(has_barrier && bypassed, Waiting::Barriers);
                    self.note(
                        !has_barrier && self.spins(statement, repeated.repeat),
                        Waiting::Polls,
                    );
                    bypassed |= has_barrier && self.varies[repeated.repeat];
                }
            }
        }
        bypassed
    }

    /// Whether a loop ends on the answer to a question that it keeps repeating unchanged.
    fn spins(&self, statement: &Statement, repeat: Value) -> bool {
        if !statement.contains(|op| {
            matches!(
                op,
                Op::Atomic(..)
                    | Op::Load(Access {
                        sharing: Sharing::Volatile(_),
                        ..
                    })
            )
        }) {
            return false;
        }
        let flows = flows(std::slice::from_ref(statement));
        let (mut changing, mut answers) = (FxHashSet::default(), FxHashSet::default());
        // An answer can reach the condition through a parameter, hence the second round.
        for flow in flows.iter().chain(&flows) {
            let changes = flow.sources().any(|source| changing.contains(&source));
            let (pure, asks) = match flow {
                Flow::Instruction(instruction) => (
                    instruction.op.is_pure(),
                    !changes && self.is_poll(instruction),
                ),
                Flow::Merge { control, .. } => (control.is_some(), false),
            };
            changing.extend(flow.results().iter().copied().filter(|_| changes || !pure));
            if asks || flow.sources().any(|source| answers.contains(&source)) {
                answers.extend(flow.results().iter().copied());
            }
        }
        answers.contains(&repeat)
    }

    /// In a kernel with barriers, threads that each watch their own global address are taken to
    /// wait for other blocks, as in a scan that looks back at earlier tiles.
    fn is_poll(&self, Instruction { op, args, .. }: &Instruction) -> bool {
        match *op {
            Op::Load(Access {
                space,
                sharing: Sharing::Volatile(_),
                ..
            }) => space == Space::Shared || !self.varies[args[0]] || !self.has_barriers,
            Op::Atomic(Atomic::Add, ..) => self.function.constant(args[1]) == Some(0),
            Op::Atomic(..) => true,
            _ => false,
        }
    }
}
