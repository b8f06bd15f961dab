//! Cuts long code into sections, each of which becomes a function of its own.
//!
//! LLVM's time grows faster than a function's length, and it can work on several at once. Cuts go
//! from the inside out, so a loop that is short enough stays whole.

use super::{
    callees::Callee,
    regions::{Phase, Regions, Step},
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, ptr};
use zluda_ptx::ir::{Statement, Value};

/// A section is a run of phases, steps or statements, or a callee. It goes by the address of the first.
pub type Section = *const ();

pub fn section_at<T>(first: &T) -> Section {
    ptr::from_ref(first).cast()
}

/// What a call counts as, in statements.
const CALL_SIZE: usize = 3;

pub struct Sections {
    pub is_one_function: bool,
    lengths: FxHashMap<Section, usize>,
    /// The values that one function defines and another reads, and which regions do not provide.
    pub crossing: BTreeSet<Value>,
}

impl Sections {
    /// No list of statements, with all that is inside them, stays much longer than `limit`.
    pub fn new(regions: &Regions, callees: &[Callee], limit: usize) -> Self {
        let mut cutter = Cutter {
            limit,
            lengths: FxHashMap::default(),
        };
        cutter.cut(&regions.phases, Cutter::phase);
        for callee in callees {
            cutter.cut(&callee.body, Cutter::statement);
        }
        let mut sections = Self {
            is_one_function: cutter.lengths.is_empty() && callees.is_empty(),
            lengths: cutter.lengths,
            crossing: BTreeSet::new(),
        };
        if !sections.is_one_function {
            let mut tracer = Tracer {
                sections: &sections,
                regions,
                current: ptr::null(),
                makers: SecondaryMap::new(),
                crossing: BTreeSet::new(),
            };
            tracer.list(&regions.phases, Tracer::phase);
            callees.iter().for_each(|callee| tracer.callee(callee));
            sections.crossing = tracer.crossing;
        }
        sections
    }

    /// Splits a list into its sections, which come with `true`, and the single items between.
    pub fn split<'t, T>(&self, mut items: &'t [T]) -> impl Iterator<Item = (&'t [T], bool)> {
        std::iter::from_fn(move || {
            let length = self.lengths.get(&section_at(items.first()?));
            let run = items.split_off(..*length.unwrap_or(&1))?;
            Some((run, length.is_some()))
        })
    }
}

/// Each method gives the size of what is left in place.
struct Cutter {
    limit: usize,
    lengths: FxHashMap<Section, usize>,
}

impl Cutter {
    fn cut<T>(&mut self, items: &[T], size: fn(&mut Self, &T) -> usize) -> usize {
        let sizes: Vec<_> = items.iter().map(|item| size(self, item)).collect();
        let total: usize = sizes.iter().sum();
        if total <= self.limit {
            return total;
        }
        let even_size = total.div_ceil(total.div_ceil(self.limit));
        let (mut start, mut size, mut calls) = (0, 0, 0);
        for (at, own) in sizes.iter().enumerate() {
            size += own;
            if size >= even_size
                || sizes
                    .get(at + 1)
                    .is_none_or(|next| size + next > self.limit)
            {
                self.lengths
                    .insert(section_at(&items[start]), at + 1 - start);
                (start, size, calls) = (at + 1, 0, calls + 1);
            }
        }
        calls * CALL_SIZE
    }

    fn phase(&mut self, phase: &Phase) -> usize {
        1 + match phase {
            Phase::Region(_, steps) => self.cut(steps, Self::step),
            Phase::If(then, otherwise) => {
                self.cut(then, Self::phase) + self.cut(otherwise, Self::phase)
            }
            Phase::Loop(body) => self.cut(body, Self::phase),
        }
    }

    fn step(&mut self, step: &Step) -> usize {
        match step {
            Step::Run(statement) => self.statement(statement),
            _ => 1 + step.reads().count(),
        }
    }

    fn statement(&mut self, statement: &Statement) -> usize {
        let mut inside = |body| self.cut(body, Self::statement);
        match statement {
            Statement::Instruction(_) => 1,
            Statement::If(it) => {
                2 + it.results.len() + inside(&it.then.body) + inside(&it.otherwise.body)
            }
            Statement::Loop(it) => 2 + it.params.len() + it.results.len() + inside(&it.body),
        }
    }
}

struct Tracer<'a> {
    sections: &'a Sections,
    regions: &'a Regions<'a>,
    current: Section,
    makers: SecondaryMap<Value, Option<Section>>,
    crossing: BTreeSet<Value>,
}

impl Tracer<'_> {
    fn list<T>(&mut self, items: &[T], visit: fn(&mut Self, &T)) {
        let outer = self.current;
        for (run, is_section) in self.sections.split(items) {
            self.current = if is_section {
                section_at(&run[0])
            } else {
                outer
            };
            run.iter().for_each(|item| visit(self, item));
        }
        self.current = outer;
    }

    fn callee(&mut self, callee: &Callee) {
        self.current = section_at(callee);
        self.crossing
            .extend(callee.params.iter().chain(&callee.results));
        self.list(&callee.body, Self::statement);
        callee.yields.iter().for_each(|&value| self.read(value));
    }

    fn phase(&mut self, phase: &Phase) {
        match phase {
            Phase::Region(_, steps) => self.list(steps, Self::step),
            Phase::If(then, otherwise) => {
                self.list(then, Self::phase);
                self.list(otherwise, Self::phase);
            }
            Phase::Loop(body) => self.list(body, Self::phase),
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Run(statement) => self.statement(statement),
            _ => step.reads().for_each(|value| self.read(value)),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Instruction(_) => {}
            Statement::If(branch) => {
                self.list(&branch.then.body, Self::statement);
                self.list(&branch.otherwise.body, Self::statement);
            }
            Statement::Loop(repeated) => {
                self.define(&repeated.params);
                self.list(&repeated.body, Self::statement);
            }
        }
        statement.operands().for_each(|value| self.read(value));
        self.define(statement.results());
    }

    fn define(&mut self, values: &[Value]) {
        for &value in values {
            self.makers[value] = Some(self.current);
        }
    }

    fn read(&mut self, value: Value) {
        let Regions { recipes, slots, .. } = self.regions;
        if self.makers[value].is_some_and(|maker| maker != self.current)
            && !recipes.contains_key(&value)
            && !slots.contains_key(&value)
        {
            self.crossing.insert(value);
        }
    }
}
