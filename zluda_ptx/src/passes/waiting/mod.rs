//! Threads normally run in step, one statement after another. This finds where they wait for one
//! another in ways that would then go wrong, and puts those stretches under a scheduler.

mod barriers;
mod collectives;
mod lanes;
mod meetings;
mod scheduler;
mod spins;
mod stretches;
mod unnest;

use super::rewrite::{replace, replace_values};
use crate::{Target, error::Result, ir::*};
use rustc_hash::FxHashSet;

/// Statements of one function, told apart by their addresses.
#[derive(Default)]
struct Marks(FxHashSet<*const Statement>);

impl Marks {
    fn insert(&mut self, statement: &Statement) {
        self.0.insert(statement);
    }

    fn has(&self, statement: &Statement) -> bool {
        self.0.contains(&std::ptr::from_ref(statement))
    }

    /// Whether the statement or any inside it is marked.
    fn within(&self, statement: &Statement) -> bool {
        !self.is_empty() && (self.has(statement) || statement.children().any(|it| self.within(it)))
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What keeps a function from running in step.
struct Hazards {
    /// Threads may meet at different barrier instructions.
    barriers: bool,
    /// Where lanes may meet others that are at another instruction, or in another round.
    meetings: Marks,
    /// Loops that may wait for a write by another thread of the block.
    spins: Marks,
}

fn is_meeting(op: Op) -> bool {
    matches!(op, Op::Meet(_))
}

/// Replaces every [`Op::Meet`]. `pruned` lowers the function again, without the paths that lead to
/// no such operation: threads that go round one only to finish do no harm.
pub fn schedule(
    function: Function,
    pruned: impl Fn(fn(Op) -> bool) -> Result<Function>,
) -> Result<Function> {
    let mut hazards = Hazards {
        barriers: barriers::may_differ(&function) && barriers::may_differ(&pruned(Op::is_barrier)?),
        meetings: meetings::scattered(&function),
        spins: spins::find(&function),
    };
    if !hazards.meetings.is_empty() && meetings::scattered(&pruned(is_meeting)?).is_empty() {
        hazards.meetings = Marks::default();
    }
    let function = stretches::schedule(&function, &hazards).unwrap_or(function);
    if !function.contains(is_meeting) {
        return Ok(function);
    }
    Ok(super::simplify(replace(&function, |b, op, args, _| {
        let Op::Meet(collective) = op else {
            return None;
        };
        let (value, flag) = collective.apply(b.pred(true), args[0], &args[1..]);
        Some([value, flag][..].into())
    })))
}

pub fn take_turns(function: Function, target: &Target) -> Function {
    if !function.contains(|op| op == Op::TakeTurns) {
        return function;
    }
    replace_values(&function, |_, op, args, _| match op {
        Op::TakeTurns if target.independent_warps => Some(args[0].ballot()),
        Op::TakeTurns => Some(args[0].barrier_count()),
        _ => None,
    })
}
