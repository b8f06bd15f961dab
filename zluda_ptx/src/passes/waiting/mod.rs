//! Threads normally run in step, one statement after another. This finds where they wait for one
//! another in ways that would then go wrong, and puts those stretches under a scheduler.

mod barriers;
mod bits;
mod collectives;
mod lanes;
mod meetings;
mod pairing;
mod polls;
mod scheduler;
mod spins;
mod stretches;
mod unnest;

use super::rewrite::{replace, replace_values};
use crate::{Target, error::Result, ir::*};
use lanes::Warp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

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

/// A function whose lanes may fail to meet in step only in blocks of some shapes, or whose spins
/// need a scheduler only on some targets.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Unscheduled {
    function: Function,
    barriers_differ: bool,
    spins: bool,
    /// Without the paths that lead to no meeting, if that has been of use.
    pruned: Option<Function>,
    /// Without the paths that end in a trap, if those may part threads between barriers.
    without_traps: Option<Function>,
}

/// Replaces every [`Op::Copy`] and [`Op::Meet`], for blocks whose width is a multiple of 32, and gives what other
/// blocks need if that can differ. `prune` lowers the function again, without the paths that end in
/// a trap or lead to no such operation: threads that go round one only to finish do no harm.
pub fn schedule(
    function: Function,
    prune: impl Fn(Option<fn(Op) -> bool>) -> Result<Function>,
) -> Result<(Function, Option<Unscheduled>)> {
    let mut function = super::copies::resolve(function);
    let mut barriers_differ =
        barriers::may_differ(&function) && barriers::may_differ(&prune(Some(Op::is_barrier))?);
    if barriers_differ && let Some(paired) = pairing::pair(&function) {
        (function, barriers_differ) = (paired, false);
    }
    let mut unscheduled = Unscheduled {
        barriers_differ,
        spins: !spins::find(&function).is_empty(),
        function,
        pruned: None,
        without_traps: None,
    };
    let may_scatter = |warp| !meetings::scattered(&unscheduled.function, &[warp]).is_empty();
    let shape_matters = may_scatter(Warp::Any);
    if shape_matters && may_scatter(Warp::Wide) {
        unscheduled.pruned = Some(prune(Some(is_meeting))?);
    }
    let warps: &[_] = if shape_matters { &[Warp::Wide] } else { &[] };
    let may_differ = shape_matters || unscheduled.spins;
    let has = |wanted: fn(Op) -> bool| unscheduled.function.contains(wanted);
    if may_differ && has(Op::is_barrier) && has(|op| matches!(op, Op::Trap(_))) {
        unscheduled.without_traps = Some(prune(None)?);
    }
    Ok(match unscheduled.scheduled(warps, false) {
        Some(scheduled) => (scheduled, may_differ.then_some(unscheduled)),
        None => (unscheduled.function, None),
    })
}

impl Unscheduled {
    /// Gives nothing for a target that the function from [`schedule`] suits.
    pub fn for_target(&self, target: &Target) -> Option<Function> {
        let warps_may_spin = self.spins && target.separate_warps;
        let warps = match target.block {
            Some([width, ..]) if width % 32 == 0 && !warps_may_spin => return None,
            Some([width, ..]) if width % 32 == 0 => vec![Warp::Wide],
            Some(block) => {
                let firsts = (0..block.iter().product()).step_by(32);
                firsts.map(|first| Warp::At { block, first }).collect()
            }
            None => vec![Warp::Any],
        };
        let scheduled = self.scheduled(&warps, warps_may_spin);
        Some(scheduled.unwrap_or_else(|| self.function.clone()))
    }

    fn hazards(&self, function: &Function, warps: &[Warp]) -> Hazards {
        let is_harmless = |pruned| meetings::scattered(pruned, warps).is_empty();
        Hazards {
            barriers: self.barriers_differ,
            meetings: match self.pruned.as_ref().is_some_and(is_harmless) {
                true => Marks::default(),
                false => meetings::scattered(function, warps),
            },
            spins: match self.spins {
                true => spins::find(function),
                false => Marks::default(),
            },
        }
    }

    /// Gives nothing if the function needs no change.
    fn scheduled(&self, warps: &[Warp], warps_may_spin: bool) -> Option<Function> {
        let mut hazards = self.hazards(&self.function, warps);
        // Under any scheduler, lanes might come to such a loop apart.
        let only_spins = !hazards.barriers && hazards.meetings.is_empty();
        let are_whole = |&warp| spins::hold_whole_warps(&self.function, &hazards.spins, warp);
        if warps_may_spin && only_spins && warps.iter().all(are_whole) {
            hazards.spins = Marks::default();
        }
        // No thread needs anything of one that traps, since that ends the launch.
        let are_sealed = || {
            stretches::are_sealed(&self.function, &hazards)
                || (self.without_traps.as_ref())
                    .is_some_and(|it| stretches::are_sealed(it, &self.hazards(it, warps)))
        };
        let scheduled = stretches::schedule(&self.function, &hazards, are_sealed);
        let function = scheduled.as_ref().unwrap_or(&self.function);
        if !function.contains(is_meeting) {
            return scheduled;
        }
        Some(super::simplify(replace(function, |b, op, args, _| {
            let Op::Meet(collective) = op else {
                return None;
            };
            let (value, flag) = collective.apply(b.pred(true), args[0], &args[1..]);
            Some([value, flag][..].into())
        })))
    }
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
