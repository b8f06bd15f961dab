//! Cuts a kernel into regions that each gang of the block runs in turn: at its barriers, and
//! around the loops that `turns` picks.
//!
//! A value that one region leaves to another is either computed afresh, if that is cheap, or kept
//! in a slot of the gang's workspace.

use super::{layout::Layout, shape::Shapes, turns::takes_turns};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeMap, slice::from_ref};
use zluda_ptx::ir::{
    Arm, Binary, Instruction, Loop, Op, Space, Special, Statement, Type, Value, walk,
};

/// Control flow of the block as a whole. `If` and `Loop` follow the latest decision.
pub enum Phase<'a> {
    Region(Option<Guard>, Vec<Step<'a>>),
    If(Vec<Phase<'a>>, Vec<Phase<'a>>),
    Loop(Vec<Phase<'a>>),
}

/// A place where each gang keeps the lanes that take part in some regions.
#[derive(Clone, Copy)]
pub struct Guard(pub usize);

pub enum Step<'a> {
    Run(&'a Statement),
    /// Writes the slots of the first values from the second ones.
    Assign(&'a [Value], &'a [Value]),
    Decide(Value),
    /// Decides on `repeat`, and assigns to the loop's parameters or results accordingly.
    Iterate(&'a Loop),
    /// Sets the guard to the active lanes in which the condition, if any, is as given.
    Admit(Guard, Option<(Value, bool)>),
    /// Keeps in the loop's guard the lanes that repeat, and decides whether any gang has some.
    TakeTurn(&'a Loop, Guard),
}

impl Step<'_> {
    /// The values that the step itself reads, as opposed to a statement that it runs.
    pub fn reads(&self) -> impl Iterator<Item = Value> {
        let lists: [&[Value]; 3] = match self {
            Step::Run(_) | Step::Admit(_, None) => [&[], &[], &[]],
            Step::Assign(_, from) => [from, &[], &[]],
            Step::Decide(it) | Step::Admit(_, Some((it, _))) => [from_ref(it), &[], &[]],
            Step::Iterate(it) | Step::TakeTurn(it, _) => {
                [from_ref(&it.repeat), &it.next, &it.yields]
            }
        };
        lists.into_iter().flatten().copied()
    }
}

#[derive(Default)]
pub struct Regions<'a> {
    pub phases: Vec<Phase<'a>>,
    pub recipes: FxHashMap<Value, &'a Instruction>,
    /// For each value that is kept, the value whose slot it uses, which is mostly itself.
    pub slots: BTreeMap<Value, Value>,
    pub guards: usize,
}

impl<'a> Regions<'a> {
    pub fn new(layout: &'a Layout, shapes: &'a Shapes<'a>, allows_turns: bool) -> Self {
        let mut planner = Planner {
            layout,
            shapes,
            allows_turns,
            regions: Regions::default(),
            steps: Vec::new(),
            guard: None,
            now: Moment::default(),
            defined: SecondaryMap::new(),
            born: SecondaryMap::new(),
            last_used: SecondaryMap::new(),
            efforts: SecondaryMap::new(),
        };
        for statement in &layout.prologue {
            planner.consider_recipe(statement, true);
        }
        planner.regions.phases = planner.plan(&layout.function.body, None);
        planner.regions
    }
}

#[derive(Clone, Copy, Default)]
struct Moment {
    region: u32,
    step: u32,
}

/// What it takes to compute a value afresh.
#[derive(Clone, Copy, Default)]
struct Effort {
    instructions: u32,
    /// Roughly the operations that differ from gang to gang, and so stay inside the gang loop.
    per_gang: u32,
}

struct Planner<'a> {
    layout: &'a Layout,
    shapes: &'a Shapes<'a>,
    allows_turns: bool,
    regions: Regions<'a>,
    /// Of the region under way.
    steps: Vec<Step<'a>>,
    guard: Option<Guard>,
    now: Moment,
    /// For the results of `Run` steps.
    defined: SecondaryMap<Value, Option<Moment>>,
    /// The step that first writes a value, by any means.
    born: SecondaryMap<Value, u32>,
    last_used: SecondaryMap<Value, u32>,
    efforts: SecondaryMap<Value, Option<Effort>>,
}

impl<'a> Planner<'a> {
    fn plan(&mut self, statements: &'a [Statement], last: Option<Step<'a>>) -> Vec<Phase<'a>> {
        let mut phases = Vec::new();
        for statement in statements {
            match statement {
                _ if !statement.contains(Op::is_barrier) => {
                    self.plan_divergent(statement, &mut phases)
                }
                Statement::Instruction(_) => phases.extend(self.close()),
                Statement::If(branch) => {
                    self.add(Step::Decide(branch.condition));
                    phases.extend(self.close());
                    let start = self.now.step + 1;
                    let [then, otherwise] = [&branch.then, &branch.otherwise].map(|arm| {
                        self.plan(&arm.body, Some(Step::Assign(&branch.results, &arm.yields)))
                    });
                    phases.push(Phase::If(then, otherwise));
                    for arm in [&branch.then, &branch.otherwise] {
                        self.leave_in_place(&branch.results, &arm.yields, start);
                    }
                }
                Statement::Loop(repeated) => self.plan_loop(repeated, None, &mut phases),
            }
        }
        last.into_iter().for_each(|step| self.add(step));
        phases.extend(self.close());
        phases
    }

    fn plan_divergent(&mut self, statement: &'a Statement, phases: &mut Vec<Phase<'a>>) {
        let is_cut = self.allows_turns && takes_turns(statement, self.layout, self.shapes);
        match statement {
            Statement::If(branch) if is_cut => {
                let arms = [(&branch.then, true), (&branch.otherwise, false)].into_iter();
                let arms = arms.filter(|(arm, _)| !arm.body.is_empty() || !arm.yields.is_empty());
                let admit = |(arm, side)| (arm, self.admit(Some((branch.condition, side))));
                let arms: Vec<(&Arm, Guard)> = arms.map(admit).collect();
                phases.extend(self.close());
                for (arm, guard) in arms {
                    let outer = self.guard.replace(guard);
                    phases.extend(
                        self.plan(&arm.body, Some(Step::Assign(&branch.results, &arm.yields))),
                    );
                    self.guard = outer;
                }
            }
            Statement::Loop(repeated) if is_cut => {
                let guard = self.admit(None);
                self.plan_loop(repeated, Some(guard), phases);
            }
            _ => self.add(Step::Run(statement)),
        }
    }

    /// With a guard, threads may differ in how often they go round.
    fn plan_loop(&mut self, repeated: &'a Loop, guard: Option<Guard>, phases: &mut Vec<Phase<'a>>) {
        self.add(Step::Assign(&repeated.params, &repeated.initial));
        phases.extend(self.close());
        let (start, outer) = (self.now.step, std::mem::replace(&mut self.guard, guard));
        let last = guard.map_or(Step::Iterate(repeated), |guard| {
            Step::TakeTurn(repeated, guard)
        });
        phases.push(Phase::Loop(self.plan(&repeated.body, Some(last))));
        self.guard = outer;
        self.update_in_place(repeated, start);
        if guard.is_none() {
            self.leave_in_place(&repeated.results, &repeated.yields, start + 1);
        }
    }

    fn admit(&mut self, condition: Option<(Value, bool)>) -> Guard {
        let guard = Guard(self.regions.guards);
        self.regions.guards += 1;
        self.add(Step::Admit(guard, condition));
        guard
    }

    fn close(&mut self) -> Option<Phase<'a>> {
        self.now.region += 1;
        (!self.steps.is_empty()).then(|| Phase::Region(self.guard, std::mem::take(&mut self.steps)))
    }

    fn add(&mut self, step: Step<'a>) {
        self.now.step += 1;
        match step {
            Step::Run(statement) => {
                walk([statement], &mut |inner| {
                    inner.operands().for_each(|value| self.read(value))
                });
                for &result in statement.results() {
                    self.defined[result] = Some(self.now);
                    self.born[result] = self.now.step;
                }
                self.consider_recipe(statement, false);
            }
            Step::Assign([], _) => return,
            Step::Assign(to, _) => self.assign(to),
            Step::Decide(_) | Step::Admit(..) => {}
            Step::Iterate(repeated) | Step::TakeTurn(repeated, _) => {
                self.assign(&repeated.params);
                self.assign(&repeated.results);
            }
        }
        step.reads().for_each(|value| self.read(value));
        self.steps.push(step);
    }

    fn assign(&mut self, to: &[Value]) {
        for &value in to {
            self.regions.slots.insert(value, value);
            self.born[value] = self.now.step;
        }
    }

    fn read(&mut self, value: Value) {
        self.last_used[value] = self.now.step;
        let is_foreign = self.defined[value].is_some_and(|at| at.region != self.now.region);
        if is_foreign && !self.regions.recipes.contains_key(&value) {
            self.regions.slots.entry(value).or_insert(value);
        }
    }

    fn consider_recipe(&mut self, statement: &'a Statement, at_any_price: bool) {
        let Statement::Instruction(instruction @ Instruction { op, args, results }) = statement
        else {
            return;
        };
        let reads_memory = matches!(op, Op::Load(access) if access.space != Space::Param);
        let (&[result], true) = (&results[..], op.is_pure() && !reads_memory) else {
            return;
        };
        let mut total = Effort::default();
        for &arg in args
            .iter()
            .filter(|&&arg| !self.shapes.of(arg).is_constant())
        {
            let Some(effort) = self.efforts[arg] else {
                return;
            };
            total.instructions += effort.instructions;
            total.per_gang += effort.per_gang;
        }
        let is_varying = self.shapes.of(result).is_varying();
        let number = |arg| {
            self.shapes
                .of(arg)
                .pattern()
                .and_then(|pattern| pattern.number())
        };
        total.instructions += 1;
        total.per_gang += match op {
            Op::Special(Special::ThreadId(_)) => 1,
            _ if is_varying => 4,
            _ if total.per_gang == 0 => 0,
            Op::Binary(Binary::Add) if number(args[1]).is_some() => 0,
            Op::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU) => {
                if number(args[1]).is_some_and(u64::is_power_of_two) {
                    1
                } else {
                    8
                }
            }
            _ => 1,
        };
        // A fresh comparison can often be settled for the whole gang without any vector.
        let limit = if self.layout.function.ty(result) == Type::Pred {
            16
        } else {
            8
        };
        if at_any_price || (total.per_gang <= limit && total.instructions <= 40) {
            self.efforts[result] = Some(total);
            self.regions.recipes.insert(result, instruction);
        }
    }

    /// Lets results take over the slots of what is yielded, if those came about at `start` or later.
    fn leave_in_place(&mut self, results: &[Value], yields: &[Value], start: u32) {
        let mut taken = FxHashSet::default();
        for (result, yielded) in results.iter().zip(yields) {
            if let Some(&owner) = self.regions.slots.get(yielded)
                && self.born[*yielded] >= start
                && self.shapes.of(*yielded).is_varying()
                && self.regions.slots[result] == *result
                && taken.insert(owner)
            {
                self.regions.slots.insert(*result, owner);
            }
        }
    }

    /// Lets a parameter's next value take over its slot, which saves a copy in each round.
    fn update_in_place(&mut self, repeated: &Loop, start: u32) {
        for (&param, &next) in repeated.params.iter().zip(&repeated.next) {
            let is_free = |at: Moment| at.step > start && at.step >= self.last_used[param];
            if self.defined[next].is_some_and(is_free)
                && self.regions.slots.get(&next) == Some(&next)
                && self.shapes.of(next).is_varying()
            {
                self.regions.slots.insert(next, param);
            }
        }
    }
}
