//! Estimates the cycles that a layout takes per block, to choose among gang widths.
//!
//! Wide gangs hide latency and share scalar work. Narrow ones spill less, idle less, and keep more
//! values uniform. Only the order of the estimates matters.

use super::{
    isa::Isa,
    layout::Layout,
    regions::operands,
    shape::{Shape, Shapes},
};
use rustc_hash::FxHashMap;
use zluda_ptx::ir::{Binary, Instruction, Loop, Op, Space, Statement, Unary, Value, walk};

/// How often a loop is taken to run.
const ROUNDS: f64 = 12.0;
const SCALAR: f64 = 0.25;
const VECTOR: f64 = 0.35;
/// An access that goes lane by lane, per lane.
const SCATTERED: f64 = 1.5;

pub fn estimate(layout: &Layout, shapes: &Shapes, isa: Isa) -> f64 {
    let model = Model {
        layout,
        shapes,
        isa,
    };
    let body = &layout.function.body;
    let masking = if layout.occupied.is_some() { 1.2 } else { 1.0 };
    let gang = 2.0 + model.statements(body, model.spilling(body, None));
    gang * masking * f64::from(layout.max_gangs)
}

struct Model<'a> {
    layout: &'a Layout,
    shapes: &'a Shapes<'a>,
    isa: Isa,
}

impl Model<'_> {
    fn width(&self) -> f64 {
        self.layout.width.into()
    }

    /// How many vector registers a value fills when it is spread over the lanes.
    fn registers(&self, value: Value) -> f64 {
        let bits = self.layout.function.ty(value).bits().max(32) * self.layout.width;
        bits.div_ceil(32 * self.isa.lanes()).into()
    }

    fn statements(&self, statements: &[Statement], spilling: f64) -> f64 {
        let cost = |statement: &Statement| match statement {
            Statement::Instruction(instruction) => self.instruction(instruction, spilling),
            Statement::If(branch) => {
                let arms = [&branch.then, &branch.otherwise];
                let both: f64 = arms
                    .iter()
                    .map(|arm| self.statements(&arm.body, spilling))
                    .sum();
                both + self.branch(branch.condition, branch.results.len())
            }
            Statement::Loop(repeated) => self.repetition(repeated),
        };
        statements.iter().map(cost).sum()
    }

    fn branch(&self, condition: Value, results: usize) -> f64 {
        let shape = self.shapes.of(condition);
        match shape.is_uniform() {
            // Where a lone thread's data decides, the branch is hard to predict.
            true if self.layout.width == 1 => 2.0,
            true => 0.5,
            false => 1.5 + VECTOR * self.registers(condition) * (2 + results) as f64,
        }
    }

    fn repetition(&self, repeated: &Loop) -> f64 {
        let spilling = self.spilling(&repeated.body, Some(repeated));
        let work = self.statements(&repeated.body, spilling)
            + self.branch(repeated.repeat, repeated.results.len());
        // A gang goes on until its last lane is done.
        let is_ragged = !self.shapes.of(repeated.repeat).is_regular();
        let idling = if is_ragged {
            1.0 + 0.12 * self.width().log2()
        } else {
            1.0
        };
        ROUNDS * idling * work.hypot(self.carried_latency(repeated))
    }

    fn instruction(&self, Instruction { op, args, results }: &Instruction, spilling: f64) -> f64 {
        use Binary::{DivS, DivU, FDiv, RemS, RemU};
        use Unary::{ApproxRcp, ApproxRsqrt, ApproxSqrt, Sqrt};
        let weight = match op {
            Op::Load(access) => return self.access(access.space, args[0], results),
            Op::Store(access) => return 1.5 * self.access(access.space, args[0], &args[1..]),
            Op::Atomic(..) if self.shapes.of(args[0]).is_uniform() => return 10.0 + self.width(),
            Op::Atomic(_, Space::Shared, _) => return 2.0 * self.width(),
            Op::Atomic(..) => return 10.0 * self.width(),
            Op::Barrier => return 3.0,
            Op::Binary(DivS | DivU | RemS | RemU | FDiv) => 10.0,
            Op::Unary(Sqrt | ApproxSqrt | ApproxRcp | ApproxRsqrt) => 10.0,
            _ => 1.0,
        };
        let widest = args
            .iter()
            .chain(results)
            .map(|&value| self.registers(value));
        match results.first().map(|&result| self.shapes.of(result)) {
            Some(Shape::Varying { .. }) => {
                VECTOR * (weight + spilling) * widest.fold(0.0, f64::max)
            }
            Some(shape) if shape.is_constant() => 0.0,
            _ => SCALAR * weight,
        }
    }

    fn access(&self, space: Space, address: Value, values: &[Value]) -> f64 {
        let registers: f64 = values.iter().map(|&value| self.registers(value)).sum();
        let (scale, index) = match self.shapes.of(address) {
            Shape::Scaled { scale, index, .. } => (*scale, &**index),
            shape => (1, shape),
        };
        let scattered = SCATTERED * self.width() + registers;
        match index.pattern() {
            Some(pattern) if pattern.is_uniform() && space == Space::Local => 0.5 * registers,
            Some(pattern) if pattern.is_uniform() => 0.5 * values.len() as f64,
            Some(pattern) if space != Space::Local => {
                let lanes = pattern.lanes().min(self.isa.lanes() as usize);
                let reach =
                    pattern.signed_offset(lanes - 1).unsigned_abs() as f64 * f64::from(scale);
                let vectors = reach / (4.0 * lanes as f64) * self.registers(address).min(registers);
                (0.5 * registers.max(vectors)).min(scattered)
            }
            _ => scattered,
        }
    }

    /// The longest chain of dependent operations from one round of a loop to the next.
    fn carried_latency(&self, repeated: &Loop) -> f64 {
        let mut ready: FxHashMap<Value, f64> = repeated.params.iter().map(|&v| (v, 0.0)).collect();
        for statement in &repeated.body {
            let mut latest = None;
            walk([statement], &mut |inner| {
                let inputs = operands(inner).filter_map(|value| ready.get(&value).copied());
                let start = inputs.chain(latest).reduce(f64::max);
                latest = start.map(|start| start + self.latency(inner));
            });
            // What follows from a counter alone can run ahead.
            let runs_ahead = |&value: &Value| {
                let shape = self.shapes.of(value);
                let is_load = statement.contains(|op| matches!(op, Op::Load(_)));
                is_load && operands(statement).all(|arg| self.shapes.of(arg).is_regular())
                    || shape.is_constant()
            };
            let results = statement
                .results()
                .iter()
                .filter(|value| !runs_ahead(value));
            ready.extend(results.filter_map(|&value| Some((value, latest?))));
        }
        let finished = repeated.next.iter().filter_map(|value| ready.get(value));
        finished.copied().fold(0.0, f64::max)
    }

    fn latency(&self, statement: &Statement) -> f64 {
        let Statement::Instruction(Instruction { op, results, .. }) = statement else {
            return 1.0;
        };
        let is_float = results
            .iter()
            .any(|&value| self.layout.function.ty(value).is_float());
        match op {
            Op::Load(_) => 12.0,
            _ if is_float => 4.0,
            Op::Binary(Binary::Mul) => 3.0,
            _ => 1.0,
        }
    }

    /// The extra cost of a vector operation, in operations, for want of registers.
    fn spilling(&self, body: &[Statement], repeated: Option<&Loop>) -> f64 {
        let mut lives: FxHashMap<Value, (usize, usize)> = FxHashMap::default();
        let params = repeated.iter().flat_map(|repeated| &repeated.params);
        lives.extend(params.map(|&param| (param, (0, 0))));
        let mut now = 0;
        let mut note = |read: &mut dyn Iterator<Item = Value>, defined: &[Value]| {
            now += 1;
            read.for_each(|value| _ = lives.entry(value).and_modify(|life| life.1 = now));
            lives.extend(defined.iter().map(|&value| (value, (now, now))));
        };
        walk(body, &mut |inner| {
            note(&mut operands(inner), inner.results())
        });
        note(
            &mut repeated.iter().flat_map(|it| it.next.iter().copied()),
            &[],
        );

        let mut changes = vec![0.0; now + 1];
        for (value, (start, end)) in lives {
            if self.shapes.of(value).is_varying() {
                changes[start] += self.registers(value);
                changes[end] -= self.registers(value);
            }
        }
        let available = f64::from(self.isa.registers() - 2);
        let (mut live, mut total) = (0.0, 0.0);
        for change in &changes {
            live += change;
            total += 1.0 - available / f64::max(live, available);
        }
        3.0 * total / changes.len() as f64
    }
}
