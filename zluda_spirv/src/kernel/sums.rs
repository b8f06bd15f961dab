//! Takes addresses apart, so that LLVM can see which accesses are neighbours, in one thread and
//! across threads. It sees nothing of the kind in an integer that is cast to a pointer.

use zluda_ptx::ir::{Axis, Binary, Function, Instruction, Op, Special, Value};

/// How many operations deep a sum is taken apart.
const DEPTH: u32 = 8;

/// A wrapping sum of a constant and of values times constants.
#[derive(Default)]
pub struct Sum {
    pub terms: Vec<(Value, u64)>,
    pub constant: u64,
}

pub type Definitions<'a, 'b> = &'b dyn Fn(Value) -> Option<&'a Instruction>;

impl Sum {
    pub fn of(function: &Function, definitions: Definitions, value: Value) -> Sum {
        let mut sum = Sum::default();
        sum.add(function, definitions, value, 1, DEPTH);
        sum
    }

    fn add(
        &mut self,
        function: &Function,
        definitions: Definitions,
        value: Value,
        factor: u64,
        depth: u32,
    ) {
        if let Some(constant) = function.constant(value) {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        if let Some(Instruction {
            op: Op::Binary(op),
            args,
            ..
        }) = definitions(value)
            && depth > 0
        {
            let mut add = |index: usize, factor| {
                self.add(function, definitions, args[index], factor, depth - 1)
            };
            match (op, function.constant(args[1])) {
                (Binary::Add | Binary::Sub, _) => {
                    add(0, factor);
                    return add(
                        1,
                        if *op == Binary::Add {
                            factor
                        } else {
                            factor.wrapping_neg()
                        },
                    );
                }
                (Binary::Mul, Some(by)) => return add(0, factor.wrapping_mul(by)),
                (Binary::Shl, Some(by)) => return add(0, factor.wrapping_shl(by as u32)),
                _ => {}
            }
        }
        match self.terms.iter_mut().find(|term| term.0 == value) {
            Some(term) => term.1 = term.1.wrapping_add(factor),
            None => self.terms.push((value, factor)),
        }
    }
}

/// The axis, if the instruction gives a thread's index.
pub fn thread_axis(definition: Option<&Instruction>) -> Option<Axis> {
    match definition?.op {
        Op::Special(Special::ThreadId(axis)) => Some(axis),
        _ => None,
    }
}
