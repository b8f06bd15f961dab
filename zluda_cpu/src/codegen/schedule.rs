//! Reorders straight code that keeps more floats alive than the CPU has registers.
//!
//! GPU code holds dozens of accumulators and visits each in turn. Here that would load and store
//! one for every operation, so each is brought to its end before the next begins.

use super::{evaluate, isa::Isa, spills};
use rustc_hash::{FxHashMap, FxHashSet};
use zluda_ptx::ir::{Function, Instruction, Loop, Op, Source, Statement, Value, ValueData};

/// The most statements that a loop may be unrolled to.
const UNROLLED_SIZE: usize = 1000;

/// Says whether anything moved. The new order suits gangs as wide as one register.
pub fn schedule(function: &mut Function, isa: Isa) -> bool {
    let callees = function.callees.iter_mut();
    callees.for_each(|callee| _ = schedule(callee, isa));
    let mut body = std::mem::take(&mut function.body);
    let mut scheduler = Scheduler {
        function,
        isa,
        has_moved: false,
    };
    scheduler.statements(&mut body);
    scheduler.function.body = body;
    scheduler.has_moved
}

struct Scheduler<'a> {
    function: &'a mut Function,
    isa: Isa,
    has_moved: bool,
}

/// An instruction that may trade places with any other such, if neither needs the other's result.
fn movable(statement: &Statement) -> Option<&Instruction> {
    match statement {
        Statement::Instruction(instruction) if !instruction.op.has_effect() => Some(instruction),
        _ => None,
    }
}

impl Scheduler<'_> {
    fn statements(&mut self, statements: &mut Vec<Statement>) {
        for mut statement in std::mem::take(statements) {
            match &mut statement {
                Statement::Instruction(_) => {}
                Statement::If(branch) => {
                    self.statements(&mut branch.then.body);
                    self.statements(&mut branch.otherwise.body);
                }
                Statement::Loop(repeated) => match self.unroll(repeated) {
                    Some(unrolled) => {
                        statements.extend(unrolled.into_iter().map(Statement::Instruction));
                        continue;
                    }
                    None => self.statements(&mut repeated.body),
                },
            }
            statements.push(statement);
        }
        for run in statements.split_mut(|statement| movable(statement).is_none()) {
            let deep = depth_first(run);
            if 4 * (self.traffic(deep.iter().copied()) + self.isa.registers())
                < 3 * self.traffic(&*run)
            {
                let deep: Vec<_> = deep.into_iter().cloned().collect();
                run.clone_from_slice(&deep);
                self.has_moved = true;
            }
        }
    }

    fn traffic<'s>(&self, run: impl IntoIterator<Item = &'s Statement>) -> u32 {
        let size = |value| {
            let ValueData { ty, source } = self.function.values[value];
            u32::from(ty.is_float() && source == Source::Computed)
        };
        spills::traffic(run, [&[], &[]], size, self.isa)
    }

    /// Only a short loop of known length whose accumulators would not fit the registers.
    fn unroll(&mut self, repeated: &Loop) -> Option<Vec<Instruction>> {
        let floats = repeated
            .params
            .iter()
            .filter(|&&it| self.function.ty(it).is_float());
        if floats.count() + 2 < self.isa.registers() as usize {
            return None;
        }
        let body: Vec<_> = repeated.body.iter().map(movable).collect::<Option<_>>()?;
        let (mut unrolled, mut current) = (Vec::new(), repeated.initial.clone());
        for _ in 0..UNROLLED_SIZE / body.len().max(1) {
            let mut copies: FxHashMap<_, _> =
                repeated.params.iter().copied().zip(current).collect();
            for instruction in &body {
                unrolled.extend(self.copy(instruction, &mut copies));
            }
            let copy_of = |value: &Value| *copies.get(value).unwrap_or(value);
            let repeat = copy_of(&repeated.repeat);
            if self.function.constant(repeat)? == 0 {
                let pass_on = |(&result, yielded): (&Value, Value)| Instruction {
                    op: Op::Select,
                    args: [repeat, yielded, yielded][..].into(),
                    results: [result][..].into(),
                };
                let yields = repeated.yields.iter().map(copy_of);
                unrolled.extend(repeated.results.iter().zip(yields).map(pass_on));
                return Some(unrolled);
            }
            current = repeated.next.iter().map(copy_of).collect();
        }
        None
    }

    /// Gives nothing if the result is a constant.
    fn copy(
        &mut self,
        instruction: &Instruction,
        copies: &mut FxHashMap<Value, Value>,
    ) -> Option<Instruction> {
        let mut copy = instruction.clone();
        copy.args
            .iter_mut()
            .for_each(|arg| *arg = *copies.get(arg).unwrap_or(arg));
        let constant = self.fold(&copy);
        for result in &mut copy.results {
            let (ty, source) = (
                self.function.ty(*result),
                constant.map_or(Source::Computed, Source::Constant),
            );
            let fresh = self.function.values.push(ValueData { ty, source });
            copies.insert(std::mem::replace(result, fresh), fresh);
        }
        constant.is_none().then_some(copy)
    }

    fn fold(&self, Instruction { op, args, results }: &Instruction) -> Option<u64> {
        let is_counting = matches!(op, Op::Binary(_) | Op::Compare(_) | Op::Unary(_));
        let from = self.function.ty(*args.first().filter(|_| is_counting)?);
        let bits: Option<Vec<_>> = args
            .iter()
            .map(|&arg| self.function.constant(arg))
            .collect();
        evaluate(*op, from, self.function.ty(results[0]), &bits?)
    }
}

/// Takes the instructions that no other needs in their order, each just after all that it needs.
fn depth_first(statements: &[Statement]) -> Vec<&Statement> {
    let run: Vec<_> = statements.iter().filter_map(movable).collect();
    let results = run
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.results.iter().map(move |result| (result, at)));
    let makers: FxHashMap<_, _> = results.collect();
    let needs = |at: usize| {
        run[at]
            .args
            .iter()
            .filter_map(|arg| makers.get(arg).copied())
    };
    let needed: FxHashSet<_> = (0..run.len()).flat_map(needs).collect();
    let mut pending: Vec<_> = (0..run.len())
        .rev()
        .filter(|at| !needed.contains(at))
        .collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; run.len()]);
    while let Some(&at) = pending.last() {
        // The last operand goes first, since that is where `Fma` has its accumulator.
        match needs(at).rfind(|&need| !is_placed[need]) {
            Some(need) => pending.push(need),
            None => {
                is_placed[at] = true;
                order.push(&statements[at]);
                pending.pop();
            }
        }
    }
    order
}
