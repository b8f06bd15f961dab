//! Turns each asynchronous copy into a load, and a store that comes as late as it may.
//!
//! The words stay in registers meanwhile, so the thread works on while they are on their way.
//! In a loop they are carried into the next round. A store is never wrong for coming early.

use super::rewrite::{Copier, Unchanged};
use crate::{builder::*, ir::*};

/// How many registers may hold words that are on their way.
const MOST_WORDS: usize = 32;

/// A loop that carried more values than this, with its copies, would spill registers.
const MOST_CARRIED: usize = 160;

pub fn resolve(function: Function) -> Function {
    if !function.contains(is_copy) {
        return function;
    }
    let builder = Builder::default();
    let copier = Copier::new(&function, &builder, &Unchanged);
    finish(&Delayer(&copier).list(&function.body, Vec::new(), MOST_WORDS));
    super::simplify(builder.finish(function.memory))
}

fn is_copy(op: Op) -> bool {
    matches!(op, Op::Copy(_))
}

/// A copy whose words have been loaded.
#[derive(Clone)]
struct Pending<'b> {
    /// Whether the thread has such a copy, then `to`, `taken` and the words.
    state: Vals<'b>,
    is_partial: bool,
    /// At most so many commits have followed.
    commits: u32,
}

impl<'b> Pending<'b> {
    fn start(args: &[Val<'b>], words: u8, is_partial: bool) -> Self {
        let (b, from, taken) = (args[0].builder, args[1], args[2]);
        let types = vec![Type::I32; words.into()];
        // The source is aligned, so all of it can be read if any of it can.
        let words = b.branch(taken.differs(0), |reads| match reads {
            true => b.emit(Op::Load(Access::words(Space::Global)), &[from], &types),
            false => types.iter().map(|_| b.i32(0)).collect(),
        });
        Pending {
            state: [&[b.pred(true), args[0], taken], &words[..]]
                .concat()
                .into(),
            is_partial,
            commits: 0,
        }
    }

    fn words(&self) -> &[Val<'b>] {
        &self.state[3..]
    }

    fn store(&self) {
        let (b, to, taken) = (self.state[0].builder, self.state[1], self.state[2]);
        let mut args = vec![to];
        for (offset, &word) in (0..).step_by(4).zip(self.words()) {
            let beyond =
                || (b.i32(u32::MAX)).shift_clamped(Binary::Shl, (taken - offset).max(0) << 3);
            args.push(if self.is_partial {
                word & !beyond()
            } else {
                word
            });
        }
        b.effect(Op::Store(Access::words(Space::Shared)), &args);
    }
}

fn finish(copies: &[Pending]) {
    for alike in copies.chunk_by(|x, y| x.state[0] == y.state[0]) {
        let exists = alike[0].state[0];
        (exists.builder).when(exists, || alike.iter().for_each(Pending::store));
    }
}

fn states<'b>(copies: &[Pending<'b>]) -> Vals<'b> {
    copies.iter().flat_map(|copy| copy.state.clone()).collect()
}

/// States for a thread that has none of these copies.
fn blanks<'b>(copies: &[Pending<'b>]) -> Vals<'b> {
    let blank = |val: Val<'b>| match val.ty() {
        Type::Pred => val.builder.pred(false),
        ty => val.builder.undefined(ty),
    };
    states(copies).into_iter().map(blank).collect()
}

/// The same copies, after their states have passed through a merge. Equal values stay equal.
fn restated<'b>(copies: &[Pending<'b>], merged: &[Val<'b>]) -> Vec<Pending<'b>> {
    let (old, mut copies) = (states(copies), copies.to_vec());
    for val in copies.iter_mut().flat_map(|copy| &mut copy.state) {
        *val = merged[old.iter().take_while(|&other| other != val).count()];
    }
    copies
}

/// The most that a statement may do. `words` counts one round of a loop.
#[derive(Default)]
struct Summary {
    words: usize,
    commits: u32,
    /// The fewest groups that a wait leaves unfinished.
    spares: Option<u32>,
}

impl Summary {
    fn of(statement: &Statement) -> Summary {
        let mut total = Summary::default();
        let mut repeats = false;
        walk([statement], &mut |each| match each {
            Statement::Instruction(instruction) => match instruction.op {
                Op::Copy(Copying::Start { words, .. }) => total.words += usize::from(words),
                Op::Copy(Copying::Commit) => total.commits += 1,
                Op::Copy(Copying::Await(n)) => {
                    total.spares = Some(total.spares.unwrap_or(n).min(n))
                }
                _ => {}
            },
            Statement::If(_) => {}
            Statement::Loop(_) => repeats = true,
        });
        if repeats && total.commits > 0 {
            total.commits = u32::MAX;
        }
        total
    }
}

fn starts_copies(statements: &[Statement]) -> bool {
    statements.iter().any(|it| Summary::of(it).words > 0)
}

struct Delayer<'b>(&'b Copier<'b>);

impl<'b> Delayer<'b> {
    /// Takes the copies that are pending before the statements, oldest first, and gives those after.
    fn list(
        &self,
        statements: &[Statement],
        mut pending: Vec<Pending<'b>>,
        room: usize,
    ) -> Vec<Pending<'b>> {
        for statement in statements {
            let next = Summary::of(statement);
            for copy in &mut pending {
                copy.commits = copy.commits.saturating_add(next.commits);
            }
            let is_awaited = |copy: &Pending| next.spares.is_some_and(|n| copy.commits > n);
            let mut words = next.words;
            let stays = |copy: &&Pending| {
                words += copy.words().len();
                words <= room && !is_awaited(copy)
            };
            let due = pending.len() - pending.iter().rev().take_while(stays).count();
            finish(&pending[..due]);
            pending.drain(..due);
            match statement {
                _ if !statement.contains(is_copy) => {
                    self.0.statements(std::slice::from_ref(statement))
                }
                Statement::Instruction(Instruction { op, args, .. }) => {
                    if let Op::Copy(Copying::Start { words, is_partial }) = *op {
                        pending.push(Pending::start(&self.0.get_all(args), words, is_partial));
                    }
                }
                Statement::If(branch) => pending.extend(self.branch(branch)),
                Statement::Loop(repeated) => pending.extend(self.repeat(repeated, next.words)),
            }
        }
        pending
    }

    /// The copies of one arm outlast the statement.
    fn branch(&self, branch: &If) -> Vec<Pending<'b>> {
        let (copier, condition) = (self.0, self.0.get(branch.condition));
        let (condition, arms) = match starts_copies(&branch.then.body) {
            true => (condition, [&branch.otherwise, &branch.then]),
            false => (!condition, [&branch.then, &branch.otherwise]),
        };
        let mut lasting = Vec::new();
        let merged = copier.b.branch(condition, |taken| {
            let arm = arms[usize::from(taken)];
            let pending = self.list(&arm.body, Vec::new(), MOST_WORDS);
            let mut yields = copier.get_all(&arm.yields);
            if taken {
                yields.extend(states(&pending));
                lasting = pending;
            } else {
                finish(&pending);
                yields.extend(blanks(&lasting));
            }
            yields
        });
        copier.set(&branch.results, &merged);
        restated(&lasting, &merged[branch.results.len()..])
    }

    /// With room for one round's words, each store comes just before the same copy starts again.
    fn repeat(&self, repeated: &Loop, words: usize) -> Vec<Pending<'b>> {
        let (copier, b, room) = (self.0, self.0.b, words.min(MOST_WORDS));
        let mut initial = copier.get_all(&repeated.initial);
        let mut is_innermost = true;
        walk(&repeated.body, &mut |it| {
            is_innermost &= !matches!(it, Statement::Loop(_)) || !it.contains(is_copy);
        });
        // A trial run shows which copies a round leaves pending.
        let trial = || {
            let params: Vals = initial.iter().map(|val| b.fresh(val.ty())).collect();
            copier.set(&repeated.params, &params);
            self.list(&repeated.body, Vec::new(), room)
        };
        let carried = if is_innermost && repeated.params.len() + room <= MOST_CARRIED {
            b.nested(trial).1
        } else {
            Vec::new()
        };
        initial.extend(blanks(&carried));
        let merged = b.repeat(&initial, |params| {
            copier.set(&repeated.params, params);
            let earlier = restated(&carried, &params[repeated.params.len()..]);
            let pending = self.list(&repeated.body, earlier, room);
            let (due, lasting) = pending.split_at(pending.len() - carried.len());
            finish(due);
            let with_states = |values| copier.get_all(values).into_iter().chain(states(lasting));
            Iteration {
                repeat: copier.get(repeated.repeat),
                next: with_states(&repeated.next).collect(),
                yields: with_states(&repeated.yields).collect(),
            }
        });
        copier.set(&repeated.results, &merged);
        restated(&carried, &merged[repeated.results.len()..])
    }
}
