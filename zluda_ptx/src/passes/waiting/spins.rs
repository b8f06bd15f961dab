//! Finds the loops that end on the answer to a question that they may keep repeating unchanged.
//! A loop that retries with what it has just learnt, as one around a compare-and-swap does, gets
//! on without the help of other threads.

use super::Marks;
use crate::ir::{dataflow::*, *};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn find(function: &Function) -> Marks {
    let mut spins = Marks::default();
    walk(&function.body, &mut |statement| {
        if let Statement::Loop(repeated) = statement
            && statement.contains(sees_other_threads)
            && is_spin(function, repeated)
        {
            spins.insert(statement);
        }
    });
    spins
}

fn sees_other_threads(op: Op) -> bool {
    matches!(
        op,
        Op::Atomic(..)
            | Op::Fence(_)
            | Op::Load(Access {
                sharing: Sharing::Volatile(_),
                ..
            })
    )
}

fn is_spin(function: &Function, repeated: &Loop) -> bool {
    let flows = flows(&repeated.body);
    let polls = Polls::among(function, &flows);
    let mut changing = always_changed(repeated, &flows);
    let (mut answers, mut is_answer_in_memory) = (FxHashSet::default(), false);
    // An answer can reach the condition through a parameter, hence the second round.
    for _ in 0..2 {
        for flow in &flows {
            let changes = flow.sources().any(|source| changing.contains(&source));
            let (is_steady, asks) = match flow {
                Flow::Instruction(instruction) => (
                    is_steady(instruction.op),
                    !changes && polls.includes(instruction),
                ),
                Flow::Merge { control, .. } => (control.is_some(), false),
            };
            changing.extend(flow.results().iter().filter(|_| changes || !is_steady));
            let reloads = is_answer_in_memory && is_local(flow);
            if asks || reloads || flow.sources().any(|source| answers.contains(&source)) {
                is_answer_in_memory |= is_local(flow);
                answers.extend(flow.results().iter().copied());
            }
        }
        let carried: Vec<_> = repeated
            .params
            .iter()
            .zip(&repeated.next)
            .filter(|it| answers.contains(it.1))
            .collect();
        answers.extend(carried.into_iter().map(|it| *it.0));
    }
    answers.contains(&repeated.repeat)
}

/// Whether equal operands may well give an equal result in each round.
fn is_steady(op: Op) -> bool {
    op.is_pure() || matches!(op, Op::Load(access) if access.sharing == Sharing::Plain)
}

fn is_local(flow: &Flow) -> bool {
    matches!(flow, Flow::Instruction(Instruction { op: Op::Load(access) | Op::Store(access), .. }) if access.space == Space::Local)
}

/// The loop's parameters that no way through its body leaves as they are, or sets back.
fn always_changed(repeated: &Loop, flows: &[Flow]) -> FxHashSet<Value> {
    let mut choices = FxHashMap::default();
    for flow in flows {
        if let Flow::Merge { merged, inputs, .. } = *flow {
            choices.insert(merged, inputs);
        }
    }
    let changes = |index: &usize| {
        let (mut pending, mut seen) = (vec![repeated.next[*index]], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                pending.extend(choices.get(&value).into_iter().flatten());
            }
        }
        !seen.contains(&repeated.params[*index]) && !seen.contains(&repeated.initial[*index])
    };
    (0..repeated.params.len())
        .filter(changes)
        .map(|index| repeated.params[index])
        .collect()
}

/// Tells which of a loop's instructions ask what other threads have done.
struct Polls<'a> {
    function: &'a Function,
    has_fence: bool,
    /// How many atomic instructions there are on each address.
    atomics: FxHashMap<Value, u32>,
}

impl<'a> Polls<'a> {
    fn among(function: &'a Function, flows: &[Flow]) -> Self {
        let mut polls = Polls {
            function,
            has_fence: false,
            atomics: FxHashMap::default(),
        };
        for flow in flows {
            match flow {
                Flow::Instruction(Instruction {
                    op: Op::Fence(_), ..
                }) => polls.has_fence = true,
                Flow::Instruction(Instruction {
                    op: Op::Atomic(..),
                    args,
                    ..
                }) => *polls.atomics.entry(args[0]).or_default() += 1,
                _ => {}
            }
        }
        polls
    }

    fn includes(&self, Instruction { op, args, .. }: &Instruction) -> bool {
        match *op {
            Op::Load(Access {
                sharing: Sharing::Volatile(_),
                ..
            }) => true,
            Op::Load(Access {
                space,
                sharing: Sharing::Plain,
                ..
            }) => self.has_fence && space != Space::Local,
            // One that is never undone draws tickets, which run out.
            Op::Atomic(Atomic::Add, ..) => {
                self.function.constant(args[1]) == Some(0) || self.atomics[&args[0]] > 1
            }
            Op::Atomic(..) => true,
            _ => false,
        }
    }
}
