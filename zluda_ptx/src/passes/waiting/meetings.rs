//! Finds the warp operations whose members may not all be at the same instruction in the same
//! round: some go round one that others reach, and then come to another of its kind.

use super::{Marks, bits::Causes, is_meeting, lanes::*};
use crate::ir::*;
use rustc_hash::FxHashMap;

pub fn scattered(function: &Function, warps: &[Warp]) -> Marks {
    let mut scattered = Marks::default();
    if function.contains(is_meeting) {
        for &warp in warps {
            let mut survey = Survey {
                function,
                lanes: Analysis::of(function, warp),
                scattered,
            };
            survey.list(&function.body, &mut Meetings::default());
            scattered = survey.scattered;
        }
    }
    scattered
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    collective: Collective,
    members: Option<u64>,
    span: Causes,
}

impl Kind {
    fn may_meet(self, other: Kind) -> bool {
        self.collective == other.collective
            && self.members.zip(other.members).is_none_or(|(x, y)| x == y)
    }
}

/// The first instruction of each kind stands for the rest, which lie between it and those it meets.
type Meetings<'a> = FxHashMap<Kind, &'a Statement>;

fn add<'a>(to: &mut Meetings<'a>, from: &Meetings<'a>, keep: impl Fn(Kind) -> bool) {
    for (&kind, &statement) in from.iter().filter(|it| keep(*it.0)) {
        to.entry(kind).or_insert(statement);
    }
}

struct Survey<'a> {
    function: &'a Function,
    lanes: Analysis<'a>,
    scattered: Marks,
}

impl<'a> Survey<'a> {
    fn match_up(&mut self, these: &Meetings, those: &Meetings) {
        for (&kind, &statement) in these {
            for (_, &other) in those.iter().filter(|it| kind.may_meet(*it.0)) {
                self.scattered.insert(statement);
                self.scattered.insert(other);
            }
        }
    }

    /// Gives the meetings among the statements, and adds those that some of their members may go
    /// round to `bypassed`.
    fn list(&mut self, statements: &'a [Statement], bypassed: &mut Meetings<'a>) -> Meetings<'a> {
        let mut found = Meetings::default();
        // The result of an `activemask` with no branch since. Its lanes are all here, and no others.
        let mut present = None;
        for statement in statements {
            if !matches!(statement, Statement::Instruction(_)) {
                present = None;
            }
            let (inside, condition) = match statement {
                Statement::Instruction(Instruction { op, args, results })
                    if *op == Op::Ballot && self.function.constant(args[0]) == Some(1) =>
                {
                    present = Some(results[0]);
                    continue;
                }
                Statement::Instruction(it) if is_meeting(it.op) && present == Some(it.args[0]) => {
                    continue;
                }
                Statement::Instruction(instruction) => {
                    (self.instruction(statement, instruction, bypassed), None)
                }
                Statement::If(branch) => (self.branch(branch, bypassed), Some(branch.condition)),
                Statement::Loop(repeated) => {
                    let inside = self.list(&repeated.body, bypassed);
                    self.match_up(bypassed, &inside);
                    (inside, Some(repeated.repeat))
                }
            };
            let causes = condition.map_or(0, |it| self.lanes.causes(it));
            add(bypassed, &inside, |kind| kind.span & causes != 0);
            add(&mut found, &inside, |_| true);
        }
        found
    }

    fn instruction(
        &mut self,
        statement: &'a Statement,
        Instruction { op, args, .. }: &Instruction,
        bypassed: &mut Meetings,
    ) -> Meetings<'a> {
        let mut found = Meetings::default();
        match *op {
            // Lanes cannot wait here for others that wait for them at an earlier meeting.
            _ if op.is_barrier() => bypassed.clear(),
            Op::Meet(collective) if collective != Collective::Converge => {
                let (members, span) = (self.function.constant(args[0]), self.lanes.span(args[0]));
                found.insert(
                    Kind {
                        collective,
                        members,
                        span,
                    },
                    statement,
                );
                self.match_up(bypassed, &found);
            }
            _ => {}
        }
        found
    }

    fn branch(&mut self, branch: &'a If, bypassed: &mut Meetings<'a>) -> Meetings<'a> {
        let mut bypassed_otherwise = bypassed.clone();
        let mut then = self.list(&branch.then.body, bypassed);
        let otherwise = self.list(&branch.otherwise.body, &mut bypassed_otherwise);
        add(bypassed, &bypassed_otherwise, |_| true);
        if self.lanes.causes(branch.condition) != 0 {
            self.match_up(&then, &otherwise);
        }
        add(&mut then, &otherwise, |_| true);
        then
    }
}
