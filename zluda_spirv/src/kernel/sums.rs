//! Takes addresses apart, so that LLVM can see which accesses are neighbours, in one thread and
//! across threads. It sees nothing of the kind in an integer that is cast to a pointer.

use zluda_ptx::ir::{Axis, Binary, Convert, Function, Instruction, Op, Special, Type, Value};

/// How many operations deep a sum is taken apart.
const DEPTH: u32 = 8;

/// A wrapping sum of a constant and of values times constants.
pub struct Sum {
    pub terms: Vec<(Value, u64)>,
    pub constant: u64,
    /// Only the low 32 bits count, though terms may have 64.
    is_narrow: bool,
}

pub type Definitions<'a, 'b> = &'b dyn Fn(Value) -> Option<&'a Instruction>;

impl Sum {
    pub fn of(function: &Function, definitions: Definitions, value: Value) -> Sum {
        let mut sum = Sum {
            terms: Vec::new(),
            constant: 0,
            is_narrow: function.ty(value) == Type::I32,
        };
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
        if let Some(Instruction { op, args, .. }) = definitions(value)
            && depth > 0
        {
            let is_narrow = self.is_narrow;
            let constant = args.get(1).and_then(|&arg| function.constant(arg));
            let mut add = |index: usize, factor| {
                self.add(function, definitions, args[index], factor, depth - 1)
            };
            match (op, constant) {
                (Op::Convert(Convert::Low | Convert::SignExtend | Convert::ZeroExtend), _)
                    if is_narrow =>
                {
                    return add(0, factor);
                }
                (Op::Binary(op @ (Binary::Add | Binary::Sub)), _) => {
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
                (Op::Binary(Binary::Mul), Some(by)) => return add(0, factor.wrapping_mul(by)),
                (Op::Binary(Binary::Shl), Some(by)) => {
                    return add(0, factor.wrapping_shl(by as u32));
                }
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
