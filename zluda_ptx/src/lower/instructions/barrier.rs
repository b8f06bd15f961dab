//! `bar` and `barrier`. One that involves the whole block is a primitive. Any other is a counter
//! in shared memory, which a lane of each warp updates and the waiting threads watch.

use super::{super::place::SharedKey, *};
use crate::builder::Iteration;

const BARRIERS: u32 = 16;

/// A counter's fields, each as its lowest bit and its width.
type Field = (i64, u32);
const WARPS: Field = (0, 6);
const VOTES: Field = (6, 11);
/// The votes of the phase before, for its threads to read.
const OUTCOME: Field = (17, 11);
const PHASE: Field = (28, 4);

impl<'a> Lowerer<'a> {
    pub(super) fn synchronize(&mut self) -> Result<()> {
        self.flag("cta");
        self.flag("aligned");
        if self.flag("warp") && self.flag("sync") {
            let members = self.read(&self.operands::<1>()?[0], Scalar::B32)?;
            self.meet(Collective::Barrier, members, &[]);
            return Ok(());
        }
        // Each block is a cluster of its own, whose threads all wait after they arrive.
        if self.flag("cluster") {
            self.take_any(&["release", "relaxed", "acquire"]);
            if self.require_any(&["arrive", "wait"])? == "wait" {
                self.b.effect(Op::Barrier, &[]);
            }
            return Ok(());
        }
        match (
            self.require_any(&["sync", "arrive", "red"])?,
            &self.instruction().operands[..],
        ) {
            ("red", [_, barrier @ .., vote]) => self.reduce_at_barrier(barrier, vote),
            ("sync", barrier) => self.pass_barrier(barrier, None, true).map(drop),
            ("arrive", barrier @ [_, _]) => self.pass_barrier(barrier, None, false).map(drop),
            _ => self.invalid("wrong operands"),
        }
    }

    fn reduce_at_barrier(&mut self, barrier: &[Operand], vote: &Operand) -> Result<()> {
        let (reduction, ty) = (self.require_any(&["popc", "and", "or"])?, self.take_type()?);
        if ty
            != if reduction == "popc" {
                Scalar::U32
            } else {
                Scalar::Pred
            }
        {
            return self.invalid("the type does not suit the reduction");
        }
        let vote = self.read(vote, Scalar::Pred)?;
        let vote = if reduction == "and" { !vote } else { vote };
        let votes = self.pass_barrier(barrier, Some(vote), true)?;
        let result = match reduction {
            "popc" => votes,
            "or" => votes.differs(0),
            _ => votes.equals(0),
        };
        self.result(ty, result)
    }

    /// Gives the number of threads that voted.
    fn pass_barrier(
        &mut self,
        operands: &[Operand],
        vote: Option<Val<'a>>,
        waits: bool,
    ) -> Result<Val<'a>> {
        let b = self.b;
        let (number, threads) = match operands {
            [number] => (number, None),
            [number, threads] => (number, Some(self.read(threads, Scalar::U32)?)),
            _ => return self.invalid("wrong operands"),
        };
        let number = self.read(number, Scalar::U32)? & i64::from(BARRIERS - 1);
        if let Some(threads) = threads
            && self.needs_counter(threads, waits)
        {
            self.has_counters = true;
            let address = self.counters_address() + (number << 2);
            let before = self.arrive_at_counter(address, threads, vote);
            return Ok(if waits {
                wait_at_counter(address, before)
            } else {
                before
            });
        }
        Ok(vote.map_or_else(
            || {
                b.effect(Op::Barrier, &[]);
                b.i32(0)
            },
            Val::barrier_count,
        ))
    }

    /// Both ends of a barrier must agree, so once one has a counter, all with a thread count do.
    fn needs_counter(&self, threads: Val<'a>, waits: bool) -> bool {
        let Signature {
            max_threads,
            required_threads,
            ..
        } = *self.signature;
        let most = required_threads
            .or(max_threads)
            .map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        let is_everyone = threads
            .constant()
            .zip(most)
            .is_some_and(|(threads, most)| threads >= most.into());
        self.has_counters || !waits || !is_everyone
    }

    fn counters_address(&mut self) -> Val<'a> {
        self.shared_address(SharedKey::Counters, u64::from(BARRIERS) * 4, 16)
            .low()
    }

    pub(in crate::lower) fn clear_counters(&mut self) {
        if !self.has_counters {
            return;
        }
        let (b, address) = (self.b, self.counters_address());
        b.when(b.linear_thread_id().equals(0), || {
            for offset in (0..i64::from(BARRIERS) * 4).step_by(8) {
                (address + offset).store(Space::Shared, Sharing::Plain, b.i64(0));
            }
        });
        b.effect(Op::Barrier, &[]);
    }

    /// Counts the warp as 32 threads once all its lanes have come, and gives the counter before.
    fn arrive_at_counter(
        &self,
        address: Val<'a>,
        threads: Val<'a>,
        vote: Option<Val<'a>>,
    ) -> Val<'a> {
        let b = self.b;
        let ballot = |vote: Val<'a>| {
            self.meet_all(Collective::Vote(Vote::Ballot), &[vote.low()])
                .0
        };
        b.effect(Op::Fence(Scope::Block), &[]);
        let leader = ballot(b.pred(true)).leading_zeros() ^ 31;
        let votes = vote.map_or(b.i32(0), |vote| ballot(vote).unary(Unary::Popcount));
        let arrive = |old: Val<'a>| {
            let new = old + 1 + (votes << VOTES.0);
            let next_phase = (field(old, PHASE) + 1) << PHASE.0 | field(new, VOTES) << OUTCOME.0;
            new.unless((field(new, WARPS) << 5).at_least(threads), next_phase)
        };
        let before = b.choose(b.lane().equals(leader), |leads| {
            if !leads {
                return b.i32(0);
            }
            b.effect(Op::Fence(Scope::Block), &[]);
            address.update_atomically(Space::Shared, Scope::Block, Type::I32, arrive)
        });
        self.meet_all(
            Collective::Shuffle(Direction::Idx),
            &[before, leader, b.i32(31)],
        )
        .0
    }
}

fn field(counter: Val<'_>, (start, bits): Field) -> Val<'_> {
    (counter >> start).extend_from(bits, false)
}

/// Waits for the end of the phase that the counter was in `before`, and gives its votes.
fn wait_at_counter<'a>(address: Val<'a>, before: Val<'a>) -> Val<'a> {
    let b = address.builder;
    let counter = b.repeat(&[], |_| {
        let counter = address.load(Space::Shared, Sharing::Volatile(Scope::Block), Type::I32);
        Iteration {
            repeat: field(counter ^ before, PHASE).equals(0),
            next: [][..].into(),
            yields: [counter][..].into(),
        }
    })[0];
    b.effect(Op::Fence(Scope::Block), &[]);
    field(counter, OUTCOME)
}
