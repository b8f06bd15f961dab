//! `If` and `Loop` within a gang.
//!
//! Where the lanes may part, the code is masked. Since they mostly do not, it is also written a
//! second time without masks, as far as the allowance for repeated code goes.

use super::{Emitter, Parts, arithmetic::divides, flow::Round, size_of_code};
use zluda_llvm::{Odds, Operand};
use zluda_ptx::ir::{Arm, If, Loop, Op, Space, Statement};

/// An arm up to this size costs less than a test of whether any lane takes it.
const SPECULATION_LIMIT: usize = 10;

fn can_speculate(arm: &Arm) -> bool {
    let is_harmless = |statement: &Statement| {
        matches!(statement, Statement::Instruction(it)
            if it.op.is_pure() && !divides(it.op) && !matches!(it.op, Op::Load(_)))
    };
    arm.body.len() <= SPECULATION_LIMIT && arm.body.iter().all(is_harmless)
}

fn suffers_from_masks(body: &[Statement]) -> bool {
    let is_global = |op| matches!(op, Op::Load(it) | Op::Store(it) if it.space == Space::Global);
    body.iter().any(|statement| statement.contains(is_global))
}

impl Emitter<'_> {
    pub(super) fn branch(&mut self, branch: &If) {
        let If {
            condition,
            then,
            otherwise,
            ..
        } = branch;
        let parts = if self.shapes.of(*condition).is_uniform() {
            let condition = self.scalar(*condition);
            let odds = match [then, otherwise].map(|arm| traps(&arm.body)) {
                [true, false] => Odds::Unlikely,
                [false, true] => Odds::Likely,
                _ => Odds::Unknown,
            };
            let (yes, no) = (
                |this: &mut Self| this.arm(branch, then),
                |this: &mut Self| this.arm(branch, otherwise),
            );
            self.either(condition, odds, yes, no)
        } else if self.mask.is_some() || (can_speculate(then) && can_speculate(otherwise)) {
            self.both_arms(branch)
        } else {
            let larger = size_of_code(&then.body) >= size_of_code(&otherwise.body);
            self.shortcuts(branch, &[larger, !larger])
        };
        self.define_all(&branch.results, &parts);
    }

    fn arm(&mut self, branch: &If, arm: &Arm) -> Parts {
        self.statements(&arm.body);
        self.conform_all(&arm.yields, &branch.results)
    }

    /// Tests for each of `sides` in turn whether all lanes take it.
    fn shortcuts(&mut self, branch: &If, sides: &[bool]) -> Parts {
        let Some((&side, others)) = sides.split_first() else {
            return self.both_arms(branch);
        };
        let [arm, opposite] = if side {
            [&branch.then, &branch.otherwise]
        } else {
            [&branch.otherwise, &branch.then]
        };
        let verdict = self.verdict(branch.condition);
        let settled = verdict.map(|verdict| if side { verdict.all } else { verdict.none });
        let is_useful = match settled {
            Some(test) => test.constant() != Some(0),
            None => self.shapes.of(branch.condition).is_regular() && suffers_from_masks(&arm.body),
        };
        if !is_useful || !self.affords_unmasked(&arm.body) {
            return self.shortcuts(branch, others);
        }
        let test = settled.unwrap_or_else(|| {
            let condition = self.vector(branch.condition);
            let taken = if side {
                condition
            } else {
                self.invert(&condition)
            };
            self.all(&taken)
        });
        // What is left of a bounds check is the gang at the edge.
        let is_edge = settled.is_some() && !arm.body.is_empty() && opposite.body.is_empty();
        let odds = if settled.is_some() && others.is_empty() {
            Odds::Likely
        } else {
            Odds::Unknown
        };
        self.either(
            test,
            odds,
            |this| this.arm(branch, arm),
            |this| this.seldom(is_edge, |this| this.shortcuts(branch, others)),
        )
    }

    fn both_arms(&mut self, branch: &If) -> Parts {
        let condition = self.vector(branch.condition);
        let opposite = self.invert(&condition);
        let (heavy, light, lanes) = match [&branch.then, &branch.otherwise].map(can_speculate) {
            [false, true] => (&branch.then, &branch.otherwise, &condition),
            [true, false] => (&branch.otherwise, &branch.then, &opposite),
            _ => {
                let from_then = self.masked_arm(branch, &branch.then, &condition);
                let from_otherwise = self.masked_arm(branch, &branch.otherwise, &opposite);
                return self.merge_arms(branch, &condition, [from_then, from_otherwise]);
            }
        };
        // When no lane takes the heavy arm, nothing needs merging.
        let from_light = self.scoped(|this| this.arm(branch, light));
        let merge = |this: &mut Self, from_heavy| {
            let mut yields = [from_heavy, from_light.clone()];
            yields.rotate_left(usize::from(std::ptr::eq(light, &branch.then)));
            this.merge_arms(branch, &condition, yields)
        };
        self.if_any(branch, heavy, lanes, merge, from_light.clone())
    }

    fn merge_arms(
        &mut self,
        branch: &If,
        condition: &[Operand],
        [from_then, from_otherwise]: [Parts; 2],
    ) -> Parts {
        let mut merged = Parts::new();
        for (at, &result) in branch.results.iter().enumerate() {
            let own = merged.len()..merged.len() + self.blank(result).len();
            let (yes, no) = (&from_then[own.clone()], &from_otherwise[own]);
            merged.extend(
                match (branch.then.yields[at], branch.otherwise.yields[at]) {
                    (a, b) if a == b => self.conform(a, result),
                    (_, b) if self.shapes.is_undefined(b) => yes.to_vec(),
                    (a, _) if self.shapes.is_undefined(a) => no.to_vec(),
                    _ => self.blend(condition, yes, no),
                },
            );
        }
        merged
    }

    fn masked_arm(&mut self, branch: &If, arm: &Arm, condition: &[Operand]) -> Parts {
        if can_speculate(arm) {
            return self.scoped(|this| this.arm(branch, arm));
        }
        let blanks = branch
            .results
            .iter()
            .flat_map(|&it| self.blank(it))
            .collect();
        self.if_any(branch, arm, condition, |_, yields| yields, blanks)
    }

    /// Runs the arm for those of `lanes` that are active, and gives `skipped` if there are none.
    fn if_any(
        &mut self,
        branch: &If,
        arm: &Arm,
        lanes: &[Operand],
        finish: impl FnOnce(&mut Self, Parts) -> Parts,
        skipped: Parts,
    ) -> Parts {
        let mask = self.restrict(lanes);
        let is_taken = self.any(&mask);
        let odds = if traps(&arm.body) {
            Odds::Unlikely
        } else {
            Odds::Unknown
        };
        let run = |this: &mut Self| {
            let yields = this.under(Some(mask), |this| this.arm(branch, arm));
            finish(this, yields)
        };
        self.either(is_taken, odds, run, |_| skipped)
    }

    pub(super) fn repetition(&mut self, repeated: &Loop) {
        let initial = self.conform_all(&repeated.initial, &repeated.params);
        let results = if self.shapes.of(repeated.repeat).is_uniform() {
            self.iterate(&initial, |this, params| {
                let (next, out) = this.round(repeated, params);
                let again = this.scalar(repeated.repeat);
                Round { again, next, out }
            })
        } else if self.mask.is_none()
            && self.shapes.of(repeated.repeat).is_regular()
            && suffers_from_masks(&repeated.body)
            && self.affords_unmasked(&repeated.body)
        {
            self.rounds_of_all_lanes(repeated, &initial)
        } else {
            let blanks: Parts = repeated
                .results
                .iter()
                .flat_map(|&it| self.blank(it))
                .collect();
            self.masked_rounds(repeated, &initial, &self.active(), &blanks)
        };
        self.define_all(&repeated.results, &results);
    }

    /// Gives the next parameters and the results.
    fn round(&mut self, repeated: &Loop, params: &[Operand]) -> (Parts, Parts) {
        self.define_all(&repeated.params, params);
        self.publish(&repeated.params);
        self.loop_depth += 1;
        self.statements(&repeated.body);
        self.loop_depth -= 1;
        let next = self.conform_all(&repeated.next, &repeated.params);
        (next, self.conform_all(&repeated.yields, &repeated.results))
    }

    /// Goes round without masks until a lane leaves, then hands over to the masked loop.
    fn rounds_of_all_lanes(&mut self, repeated: &Loop, initial: &[Operand]) -> Parts {
        // Lanes that count in step part for one round at most.
        let mut is_last_round = false;
        let left = self.iterate(initial, |this, params| {
            let (next, results) = this.round(repeated, params);
            let staying = this.vector(repeated.repeat);
            let again = match this.verdict(repeated.repeat) {
                Some(verdict) if verdict.all.constant().is_none() => {
                    is_last_round = true;
                    verdict.all
                }
                _ => this.all(&staying),
            };
            let out = [&next[..], &staying, &results].concat();
            Round { again, next, out }
        });
        let (params, rest) = left.split_at(initial.len());
        let (staying, results) = rest.split_at(self.pieces());
        let any_stays = self.any(staying);
        let carry_on = |this: &mut Self| {
            this.seldom(is_last_round, |this| {
                this.masked_rounds(repeated, params, staying, results)
            })
        };
        self.either(any_stays, Odds::Unknown, carry_on, |_| results.to_vec())
    }

    /// `results` holds those of the lanes that are not in `mask`.
    fn masked_rounds(
        &mut self,
        repeated: &Loop,
        params: &[Operand],
        mask: &[Operand],
        results: &[Operand],
    ) -> Parts {
        self.iterate(&[params, mask, results].concat(), |this, state| {
            let (params, rest) = state.split_at(params.len());
            let (mask, earlier) = rest.split_at(mask.len());
            this.under(Some(mask.to_vec()), |this| {
                let (next, latest) = this.round(repeated, params);
                // Every result that has parts is varying.
                let pairs = latest.chunks(mask.len()).zip(earlier.chunks(mask.len()));
                let out: Parts = pairs
                    .flat_map(|(new, old)| this.blend(mask, new, old))
                    .collect();
                let repeat = this.vector(repeated.repeat);
                let staying = this.restrict(&repeat);
                Round {
                    again: this.any(&staying),
                    next: [&next[..], &staying, &out].concat(),
                    out,
                }
            })
        })
    }
}

fn traps(body: &[Statement]) -> bool {
    let is_trap = |statement: &Statement| matches!(statement, Statement::Instruction(it) if matches!(it.op, Op::Trap(_)));
    body.iter().any(is_trap)
}
