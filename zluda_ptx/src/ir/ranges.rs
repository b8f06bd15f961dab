//! Bounds that hold for an integer in every thread, found by running the function on intervals.
//!
//! They need not hold for a value that the IR leaves unspecified, such as a shuffle's from an idle lane.

use super::{dataflow::Facts, *};

/// A loop is followed round by round while its course is certain, up to so many rounds.
const MOST_ROUNDS: u32 = 64;
/// All that costs at most so many passes over the function.
const MOST_PASSES: usize = 32;

/// Both ends are included. An integer counts as signed, and a `Pred` as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i64,
    pub most: i64,
}

impl Interval {
    fn all(ty: Type) -> Self {
        match ty.bits() {
            1 => Self::new(0, 1),
            32 => Self::new(i32::MIN.into(), i32::MAX.into()),
            _ => Self::new(i64::MIN, i64::MAX),
        }
    }

    fn new(least: i64, most: i64) -> Self {
        Self { least, most }
    }

    fn of(ty: Type, bits: u64) -> Self {
        let number = match ty.bits() {
            32 => (bits as i32).into(),
            _ => bits as i64,
        };
        Self::new(number, number)
    }

    fn only(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    fn or(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    /// For an operation whose extremes lie at those of its operands.
    fn corners(self, other: Self, op: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let at = |x, y| op(x, y).map(|it| Self::new(it, it));
        let along = |x| Some(at(x, other.least)?.or(at(x, other.most)?));
        Some(along(self.least)?.or(along(self.most)?))
    }
}

pub struct Ranges<'a> {
    function: &'a Function,
    block: [u32; 3],
    /// In the round that is being followed, and in all so far.
    now: Facts<Option<Interval>>,
    ever: Facts<Option<Interval>>,
    fuel: usize,
}

impl<'a> Ranges<'a> {
    /// Recurses as deeply as the statements nest.
    pub fn of(function: &'a Function, block: [u32; 3]) -> Self {
        let mut ranges = Ranges {
            function,
            block,
            now: Facts::new(),
            ever: Facts::new(),
            fuel: 0,
        };
        walk(&function.body, &mut |_| ranges.fuel += MOST_PASSES);
        ranges.run(&function.body);
        ranges
    }

    pub fn get(&self, value: Value) -> Interval {
        self.look_up(&self.ever, value)
    }

    fn look_up(&self, facts: &Facts<Option<Interval>>, value: Value) -> Interval {
        let ty = self.function.ty(value);
        let constant = self.function.constant(value);
        let known = constant.map_or(facts[value], |bits| Some(Interval::of(ty, bits)));
        known.unwrap_or(Interval::all(ty))
    }

    fn read(&self, values: &[Value]) -> Vec<Interval> {
        let all = values.iter();
        all.map(|&value| self.look_up(&self.now, value)).collect()
    }

    fn set(&mut self, values: &[Value], intervals: impl IntoIterator<Item = Interval>) {
        for (&value, interval) in values.iter().zip(intervals) {
            self.now[value] = Some(interval);
            self.ever[value] = Some(self.ever[value].map_or(interval, |it| it.or(interval)));
        }
    }

    fn run(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.fuel = self.fuel.saturating_sub(1);
            match statement {
                Statement::Instruction(instruction) => self.instruction(instruction),
                Statement::If(branch) => {
                    let [then, otherwise] = [&branch.then, &branch.otherwise].map(|arm| {
                        self.run(&arm.body);
                        self.read(&arm.yields)
                    });
                    let merged = then.into_iter().zip(otherwise).map(|(x, y)| x.or(y));
                    self.set(&branch.results, merged);
                }
                Statement::Loop(repeated) => {
                    self.repeat(repeated);
                    self.set(&repeated.results, self.read(&repeated.yields));
                }
            }
        }
    }

    /// Leaves intervals that hold for the last round.
    fn repeat(&mut self, repeated: &Loop) {
        let mut carried = self.read(&repeated.initial);
        for _ in 0..MOST_ROUNDS {
            if self.fuel == 0 {
                break;
            }
            self.set(&repeated.params, carried);
            self.run(&repeated.body);
            match self.look_up(&self.now, repeated.repeat).only() {
                Some(0) => return,
                Some(_) => carried = self.read(&repeated.next),
                None => break,
            }
        }
        let function = self.function;
        let anything = |&param| Interval::all(function.ty(param));
        self.set(&repeated.params, repeated.params.iter().map(anything));
        self.run(&repeated.body);
    }

    fn instruction(&mut self, Instruction { op, args, results }: &Instruction) {
        let &[result] = &results[..] else { return };
        let (ty, intervals) = (self.function.ty(result), self.read(args));
        let from = args.last().map_or(ty, |&last| self.function.ty(last));
        let all = Interval::all(ty);
        let found = match (*op, &intervals[..]) {
            _ if ty.is_float() || from.is_float() => None,
            (Op::Special(Special::ThreadId(axis)), _) => {
                Some(Interval::new(0, i64::from(self.block[axis as usize]) - 1))
            }
            (Op::Shuffle, &[x, _]) => Some(x),
            (Op::Select, &[_, x, y]) => Some(x.or(y)),
            (Op::Convert(Convert::SignExtend), &[x]) => Some(x),
            (Op::Convert(Convert::Low), &[x]) => {
                let least = Interval::of(ty, x.least as u64);
                let span = x.most.checked_sub(x.least);
                span.and_then(|span| binary(Binary::Add, least, Interval::new(0, span)))
            }
            (Op::Convert(Convert::ZeroExtend), &[x]) if x.least >= 0 => Some(x),
            (op, _) if let Some(bits) = exactly(op, from, ty, &intervals) => {
                Some(Interval::of(ty, bits))
            }
            (Op::Binary(op), &[x, y]) => binary(op, x, y),
            _ => None,
        };
        // Otherwise it may have wrapped around.
        let fits = |interval: &Interval| interval.or(all) == all;
        self.set(&[result], [found.filter(fits).unwrap_or(all)]);
    }
}

fn exactly(op: Op, from: Type, to: Type, operands: &[Interval]) -> Option<u64> {
    let bits = |operand: &Interval| Some(operand.only()? as u64 & from.mask());
    let operands: Option<Vec<u64>> = operands.iter().map(bits).collect();
    evaluate::evaluate(op, from, to, &operands?)
}

fn binary(op: Binary, x: Interval, y: Interval) -> Option<Interval> {
    use Binary::*;
    let is_plain = x.least >= 0 && y.least >= 0;
    match op {
        Add => x.corners(y, i64::checked_add),
        Sub => x.corners(y, i64::checked_sub),
        Mul => x.corners(y, i64::checked_mul),
        MinS => x.corners(y, |x, y| Some(x.min(y))),
        MaxS => x.corners(y, |x, y| Some(x.max(y))),
        Shl if y.least >= 0 && y.most < 32 => x.corners(y, |x, y| x.checked_mul(1 << y)),
        ShrS | ShrU if is_plain && y.most < 32 => x.corners(y, |x, y| Some(x >> y)),
        DivS | DivU if is_plain => x.corners(y, i64::checked_div),
        RemS | RemU if is_plain && y.least > 0 => Some(Interval::new(0, x.most.min(y.most - 1))),
        And | MinU => {
            let bounds = [x, y].into_iter().filter(|it| it.least >= 0);
            Some(Interval::new(0, bounds.map(|it| it.most).min()?))
        }
        Or | Xor if is_plain => {
            let ones = u64::MAX.unbounded_shr((x.most | y.most).leading_zeros()) as i64;
            let least = if op == Or { x.least.max(y.least) } else { 0 };
            Some(Interval::new(
                least,
                ones.min(x.most.saturating_add(y.most)),
            ))
        }
        _ => None,
    }
}
