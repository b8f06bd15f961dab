//! Picks the loops in which a block's gangs take turns, one round each.
//!
//! A loop that strides through memory gives each gang a cache line here and a line there, which
//! defeats the prefetchers and the caches. The gangs' lines of one round lie side by side.

use super::{
    layout::Layout,
    shape::{Shapes, signed},
};
use rustc_hash::FxHashMap;
use zluda_ptx::ir::{Binary, Convert, Instruction, Loop, Op, Space, Statement, Value, walk};

/// In bytes. A shorter stride stays within what the prefetchers follow.
const LONG_STRIDE: u64 = 2048;
/// Every gang needs its own local memory then.
const LOCAL_SIZE_LIMIT: u32 = 256;

/// Whether the statement is such a loop, or leads to one through `If`s alone.
pub fn takes_turns(statement: &Statement, layout: &Layout, shapes: &Shapes) -> bool {
    match statement {
        _ if layout.max_gangs == 1 || layout.function.memory.local > LOCAL_SIZE_LIMIT => false,
        Statement::Instruction(_) => false,
        Statement::If(_) => statement
            .children()
            .any(|it| takes_turns(it, layout, shapes)),
        Statement::Loop(repeated) => is_worthwhile(repeated, layout, shapes),
    }
}

fn is_worthwhile(repeated: &Loop, layout: &Layout, shapes: &Shapes) -> bool {
    let pairs = repeated.params.iter().zip(&repeated.next);
    let strides = pairs
        .map(|(&param, &next)| (param, growth(repeated, layout, param, next)))
        .collect();
    let mut strides = Strides { layout, strides };

    let (mut striding, mut is_innermost) = (0, true);
    walk(&repeated.body, &mut |statement| {
        is_innermost &= !matches!(statement, Statement::Loop(_));
        strides.follow(statement);
        if let Statement::Instruction(Instruction { op, args, .. }) = statement
            && matches!(op, Op::Load(it) | Op::Store(it) if it.space == Space::Global)
        {
            let shape = shapes.of(args[0]);
            let is_long = strides
                .of(args[0])
                .is_none_or(|it| it.unsigned_abs() >= LONG_STRIDE);
            striding += usize::from(is_long && shape.is_regular() && !shape.is_uniform());
        }
    });
    // Each turn costs a load and a store of what the loop carries.
    let carried = repeated
        .params
        .iter()
        .filter(|&&it| shapes.of(it).is_varying());
    is_innermost && striding > 0 && carried.count() <= 2 + 2 * striding
}

/// By what constant `next` exceeds `param`, if it is a chain of additions.
fn growth(repeated: &Loop, layout: &Layout, param: Value, mut next: Value) -> Option<i64> {
    let mut total: i64 = 0;
    for statement in repeated.body.iter().rev() {
        if let Statement::Instruction(Instruction {
            op: Op::Binary(Binary::Add),
            args,
            results,
        }) = statement
            && results[0] == next
        {
            total = total.checked_add(number(layout, args[1])?)?;
            next = args[0];
        }
    }
    (next == param).then_some(total)
}

fn number(layout: &Layout, value: Value) -> Option<i64> {
    let function = &layout.function;
    Some(signed(function.constant(value)?, function.ty(value).bits()))
}

/// How much each value changes from round to round: `None` if not by a constant.
struct Strides<'a> {
    layout: &'a Layout,
    strides: FxHashMap<Value, Option<i64>>,
}

impl Strides<'_> {
    fn of(&self, value: Value) -> Option<i64> {
        self.strides.get(&value).copied().unwrap_or(Some(0))
    }

    fn follow(&mut self, statement: &Statement) {
        let stride = match statement {
            Statement::Instruction(instruction) => self.of_result(instruction),
            _ => None,
        };
        self.strides
            .extend(statement.results().iter().map(|&it| (it, stride)));
    }

    fn of_result(&self, Instruction { op, args, .. }: &Instruction) -> Option<i64> {
        match (op, &args[..]) {
            _ if args.iter().all(|&arg| self.of(arg) == Some(0)) => Some(0),
            (Op::Convert(Convert::SignExtend | Convert::ZeroExtend), &[a]) => self.of(a),
            (Op::Binary(Binary::Add), &[a, b]) => self.of(a)?.checked_add(self.of(b)?),
            (Op::Binary(Binary::Sub), &[a, b]) => self.of(a)?.checked_sub(self.of(b)?),
            (Op::Binary(Binary::Mul), &[a, b]) => self.of(a)?.checked_mul(number(self.layout, b)?),
            (Op::Binary(Binary::Shl), &[a, b]) => {
                self.of(a)?.checked_mul(1 << (number(self.layout, b)? & 31))
            }
            _ => None,
        }
    }
}
