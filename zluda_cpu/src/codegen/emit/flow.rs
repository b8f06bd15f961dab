//! Scalar branches and loops, written with closures.

use super::{Emitter, Parts};
use zluda_llvm::{Odds, Operand};

/// In instructions of the IR. What LLVM would hoist out of a longer loop has to be spilled, and
/// allocating registers for it takes quadratic time.
pub const LONG_LOOP: usize = 2000;

/// How one round of a loop ends.
pub struct Round {
    pub again: Operand,
    pub next: Parts,
    /// What the loop gives if this round is the last.
    pub out: Parts,
}

impl Emitter<'_> {
    /// Forgets afterwards the values that `write` defines, since they dominate nothing beyond it.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.draft.scope.len();
        let result = write(self);
        for value in self.draft.scope.drain(depth..) {
            self.draft.held.remove(&value);
        }
        result
    }

    pub(super) fn under<T>(
        &mut self,
        mask: Option<Parts>,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.mask, mask);
        let result = self.scoped(write);
        self.mask = outer;
        result
    }

    pub(super) fn seldom<T>(&mut self, is_rare: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_rare;
        self.is_rare |= is_rare;
        let result = write(self);
        self.is_rare = outer;
        result
    }

    pub(super) fn either(
        &mut self,
        condition: Operand,
        odds: Odds,
        yes: impl FnOnce(&mut Self) -> Parts,
        no: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        match condition.constant() {
            Some(0) => return self.scoped(no),
            Some(_) => return self.scoped(yes),
            None => {}
        }
        let [yes_start, no_start, end] = [(); 3].map(|()| self.b.label());
        self.b.branch(condition, odds, yes_start, no_start);
        self.b.begin(yes_start);
        let (from_yes, yes_end) = (self.scoped(yes), self.b.current());
        self.b.jump(end);
        self.b.begin(no_start);
        let (from_no, no_end) = (self.scoped(no), self.b.current());
        self.b.jump(end);
        self.b.begin(end);
        let pairs = from_yes.into_iter().zip(from_no);
        pairs
            .map(|(a, b)| self.b.phi([(a, yes_end), (b, no_end)]))
            .collect()
    }

    /// `either`, for arms without results.
    pub(super) fn fork(
        &mut self,
        condition: Operand,
        odds: Odds,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        fn giving_nothing<E>(arm: impl FnOnce(&mut E)) -> impl FnOnce(&mut E) -> Parts {
            |emitter| {
                arm(emitter);
                Parts::new()
            }
        }
        self.either(condition, odds, giving_nothing(yes), giving_nothing(no));
    }

    /// A do-while loop, whose body gets the state that the round before left.
    pub(super) fn iterate(
        &mut self,
        initial: &[Operand],
        body: impl FnOnce(&mut Self, &[Operand]) -> Round,
    ) -> Parts {
        let variables: Vec<_> = initial.iter().map(|&part| self.b.variable(part)).collect();
        let [before, start, latch, end] = [(); 4].map(|()| self.b.label());
        self.b.jump(before);
        self.b.begin(start);
        let state: Parts = variables
            .iter()
            .map(|&variable| self.b.get(variable))
            .collect();
        let emitted = self.draft.emitted;
        let round = self.scoped(|this| body(this, &state));
        for (variable, part) in variables.into_iter().zip(round.next) {
            self.b.set(variable, part);
        }
        if self.draft.emitted - emitted <= LONG_LOOP {
            self.b.branch(round.again, Odds::Unknown, start, end);
            self.b.begin(before);
            self.b.jump(start);
        } else {
            // LLVM hoists nothing out of a cycle with two entries, so it gets one that is never used.
            self.b.branch(round.again, Odds::Unknown, latch, end);
            self.b.begin(latch);
            self.b.effect(format_args!(
                "call void asm sideeffect \"\", \"\"() convergent"
            ));
            self.b.jump(start);
            self.b.begin(before);
            let never = self.never();
            self.b.branch(never, Odds::Unlikely, latch, start);
        }
        self.b.begin(end);
        round.out
    }

    /// Runs `body` for 0 and each further multiple of `step` below `end`.
    pub(super) fn count_to(
        &mut self,
        end: Operand,
        step: u32,
        body: impl FnOnce(&mut Self, Operand),
    ) {
        if end.constant().is_some_and(|end| end <= step.into()) {
            return self.scoped(|this| body(this, end.ty.constant(0)));
        }
        self.iterate(&[end.ty.constant(0)], |this, state| {
            body(this, state[0]);
            let next = this.b.immediate("add", state[0], step.into());
            Round {
                again: this.b.compare("ult", next, end),
                next: vec![next],
                out: Parts::new(),
            }
        });
    }
}
