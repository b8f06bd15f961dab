//! A block's control flow, and the loop over its gangs in each region.

use super::{Emitter, Parts, flow::Round};
use crate::codegen::{
    regions::{Guard, Phase, Step},
    shape::ones,
};
use rustc_hash::FxHashSet;
use zluda_llvm::{Odds, Operand, Type};
use zluda_ptx::ir::{Loop, Value};

impl Emitter<'_> {
    pub(super) fn phases(&mut self, phases: &[Phase]) {
        self.in_sections(phases, Self::phase);
    }

    fn phase(&mut self, phase: &Phase) {
        match phase {
            Phase::Region(guard, steps) => self.region(*guard, steps),
            Phase::If(then, otherwise) => {
                let decision = self.decision();
                self.fork(
                    decision,
                    Odds::Unknown,
                    |this| this.phases(then),
                    |this| this.phases(otherwise),
                );
            }
            Phase::Loop(body) => {
                self.iterate(&[], |this, _| {
                    this.loop_depth += 1;
                    this.phases(body);
                    this.loop_depth -= 1;
                    Round {
                        again: this.decision(),
                        next: Parts::new(),
                        out: Parts::new(),
                    }
                });
            }
        }
    }

    fn region(&mut self, guard: Option<Guard>, steps: &[Step]) {
        let gangs = self.scoped(|this| this.scalar(this.layout.gangs));
        let gangs = match gangs.constant() {
            Some(gangs) => Type::I64.constant(gangs),
            None => self.extend(gangs, false),
        };
        if let [.., Step::TakeTurn(..)] = steps {
            self.set_decision(Type::I1.constant(0));
        }
        self.count_to(gangs, 1, |this, gang| {
            this.frame.gang = gang;
            let occupied = this
                .layout
                .occupied
                .filter(|&it| !this.shapes.of(it).is_uniform());
            match (guard, occupied) {
                (Some(guard), _) => this.guarded_steps(guard, steps),
                (None, Some(occupied)) => {
                    let is_full = this.verdict(occupied).map(|verdict| verdict.all);
                    this.steps_for(is_full, |this| this.vector(occupied), steps);
                }
                (None, None) => this.steps(steps),
            }
        });
        // The last gang's number is not defined on every path to what follows.
        self.frame.gang = Type::I64.constant(0);
    }

    fn guarded_steps(&mut self, guard: Guard, steps: &[Step]) {
        let address = self.guard_address(guard);
        let lanes = self.b.load(Type::I64, address);
        let is_in = self.b.compare("ne", lanes, Type::I64.constant(0));
        let take_part = |this: &mut Self| {
            let is_full = this.b.compare("eq", lanes, this.all_lanes());
            this.steps_for(Some(is_full), |this| this.mask_from_bits(lanes), steps);
        };
        self.fork(is_in, Odds::Unknown, take_part, |this| {
            for step in steps {
                if let Step::Admit(inner, _) = *step {
                    this.set_guard(inner, Type::I64.constant(0));
                }
            }
        });
    }

    /// Runs the steps for some of the lanes, with a version for all if that is affordable.
    fn steps_for(
        &mut self,
        is_full: Option<Operand>,
        mask: impl FnOnce(&mut Self) -> Parts,
        steps: &[Step],
    ) {
        let code = steps.iter().filter_map(|step| match step {
            Step::Run(statement) => Some(*statement),
            _ => None,
        });
        let is_full = is_full.filter(|_| self.affords_unmasked(code));
        let is_full = is_full.unwrap_or(Type::I1.constant(0));
        self.fork(
            is_full,
            Odds::Likely,
            |this| this.steps(steps),
            |this| {
                let mask = mask(this);
                this.under(Some(mask), |this| this.steps(steps));
            },
        );
    }

    fn steps(&mut self, steps: &[Step]) {
        self.in_sections(steps, Self::step);
    }

    fn all_lanes(&self) -> Operand {
        Type::I64.constant(ones(self.layout.width))
    }

    fn set_guard(&mut self, guard: Guard, lanes: Operand) {
        let address = self.guard_address(guard);
        self.b.store(address, lanes);
    }

    fn active_bits(&mut self) -> Operand {
        self.mask
            .clone()
            .map_or(self.all_lanes(), |mask| self.bits(&mask))
    }

    /// A bit for each active lane in which the condition is `side`.
    fn lanes_where(&mut self, condition: Value, side: bool) -> Operand {
        let active = self.active_bits();
        let never = Type::I1.constant(0);
        let (all, none) = self
            .verdict(condition)
            .map_or((never, never), |it| (it.all, it.none));
        let [everyone, no_one] = if side { [all, none] } else { [none, all] };
        let is_settled = self.b.binary("or", everyone, no_one);
        let settled =
            |this: &mut Self| vec![this.b.select(everyone, active, active.ty.constant(0))];
        let lanes = self.either(is_settled, Odds::Likely, settled, |this| {
            let holds = this.vector(condition);
            let holds = this.bits(&holds);
            let wanted = if side { holds } else { this.b.not(holds) };
            vec![this.b.binary("and", active, wanted)]
        });
        lanes[0]
    }

    fn take_turn(&mut self, repeated: &Loop, guard: Guard) {
        let (active, staying) = (self.active_bits(), self.lanes_where(repeated.repeat, true));
        let some_leave = self.b.compare("ne", staying, active);
        let leave = |this: &mut Self| {
            this.assign(&repeated.results, &repeated.yields);
            this.set_guard(guard, staying);
        };
        self.fork(some_leave, Odds::Unlikely, leave, |_| {});
        self.assign(&repeated.params, &repeated.next);
        let some_stay = self.b.compare("ne", staying, Type::I64.constant(0));
        let decision = self.decision();
        let decision = self.b.binary("or", decision, some_stay);
        self.set_decision(decision);
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Run(statement) => {
                self.statement(statement);
                for &result in statement.results() {
                    if self.regions.slots.contains_key(&result) {
                        let parts = self.held(result).parts;
                        self.keep(result, &parts);
                    }
                }
            }
            Step::Assign(to, from) => self.assign(to, from),
            Step::Decide(condition) => _ = self.decide(condition),
            Step::Iterate(repeated) => {
                let again = self.decide(repeated.repeat);
                let go_round = |this: &mut Self| this.assign(&repeated.params, &repeated.next);
                let leave = |this: &mut Self| this.assign(&repeated.results, &repeated.yields);
                self.fork(again, Odds::Unknown, go_round, leave);
            }
            Step::Admit(guard, condition) => {
                let lanes = match condition {
                    Some((condition, side)) => self.lanes_where(condition, side),
                    None => self.active_bits(),
                };
                self.set_guard(guard, lanes);
            }
            Step::TakeTurn(repeated, guard) => self.take_turn(repeated, guard),
        }
    }

    /// All threads agree on the condition, and a gang's first lane always holds a thread.
    fn decide(&mut self, condition: Value) -> Operand {
        let decision = self.scalar(condition);
        self.set_decision(decision);
        decision
    }

    fn assign(&mut self, to: &[Value], from: &[Value]) {
        let (slots, shapes) = (&self.regions.slots, self.shapes);
        let pairs = to.iter().zip(from);
        let moves = pairs
            .filter(|&(to, from)| slots.get(from) != slots.get(to) && !shapes.is_undefined(*from));
        let moves: Vec<_> = moves.collect();
        let sources: FxHashSet<_> = moves
            .iter()
            .filter_map(|(_, from)| slots.get(from))
            .collect();
        let mut postponed = Vec::new();
        for (&to, &from) in moves {
            let mut parts = self.conform(from, to);
            if let Some(mask) = self.mask.clone().filter(|_| shapes.of(to).is_varying()) {
                let others = self.kept(to);
                parts = self.blend(&mask, &parts, &others);
            }
            // A slot that is also a source has to be read first.
            match sources.contains(&slots[&to]) {
                true => postponed.push((to, parts)),
                false => self.keep(to, &parts),
            }
        }
        for (to, parts) in postponed {
            self.keep(to, &parts);
        }
    }
}
