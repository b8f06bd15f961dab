//! Makes pointers of the IR's addresses, as a start and steps from it; see [`Sum`].

use super::Generator;
use super::pointer::{BYTE, Pointer};
use super::sums::{Sum, thread_axis};
use crate::emitter::Emitter;
use crate::writer::{Scalar, U32, U64};
use rspirv::spirv::{BuiltIn, Op, Word};
use zluda_ptx::ir::{self, Axis, Value};

/// A thread's index times less than this, or a constant below its square, is far from wrapping.
const SMALL: u32 = 1 << 14;

fn sum_of(code: &Emitter, value: Value) -> Sum {
    Sum::of(code.function, &|value| code.definition(value), value)
}

fn scaled(code: &mut Emitter, scalar: Scalar, id: Word, factor: u64) -> Word {
    match factor {
        1 => id,
        _ => code.out.op_with(Op::IMul, scalar, id, factor),
    }
}

/// A pointer to bytes.
pub fn global(code: &mut Emitter, address: Value) -> Pointer {
    let Sum {
        mut terms,
        constant,
    } = sum_of(code, address);
    let is_index = |value| matches!(code.definition(value), Some(found) if matches!(found.op, ir::Op::Convert(_)));
    let start = terms
        .iter()
        .position(|&(value, factor)| factor == 1 && !is_index(value));
    let Some(start) = start else {
        let address = code.id(address);
        return Pointer::global(&mut code.out, address, BYTE.into());
    };
    let start = code.id(terms.remove(start).0);
    let mut pointer = Pointer::global(&mut code.out, start, BYTE.into());
    for (value, factor) in terms {
        let id = code.id(value);
        let step = scaled(code, U64, id, factor);
        pointer = pointer.step(&mut code.out, step);
    }
    let step = code.out.constant(U64, constant);
    pointer.step(&mut code.out, step)
}

impl Generator<'_> {
    /// Steps by an `I32` offset. The small terms are added in 64 bits. The whole is small too, so
    /// the sum of the others is, however it wraps on the way.
    pub(super) fn within(&mut self, code: &mut Emitter, start: Pointer, offset: Value) -> Pointer {
        let Sum { terms, constant } = sum_of(code, offset);
        let small = |bits: u64, limit| {
            ((bits as i32).unsigned_abs() < limit).then_some(i64::from(bits as i32) as u64)
        };
        let last = small(constant, SMALL * SMALL);
        let (mut steps, mut rest) = (vec![], code.out.u32(last.map_or(constant as u32, |_| 0)));
        for (value, factor) in terms {
            match (thread_axis(code.definition(value)), small(factor, SMALL)) {
                (Some(axis), Some(factor)) => {
                    let index = self.wide_thread_id(code, axis, value);
                    steps.push(scaled(code, U64, index, factor));
                }
                _ => {
                    let id = code.id(value);
                    let term = scaled(code, U32, id, u64::from(factor as u32));
                    rest = code.out.op(Op::IAdd, U32, &[rest, term]);
                }
            }
        }
        steps.push(rest);
        steps.extend(last.map(|last| code.out.constant(U64, last)));
        let out = &mut code.out;
        steps
            .into_iter()
            .fold(start, |pointer, step| pointer.step(out, step))
    }

    fn wide_thread_id(&mut self, code: &mut Emitter, axis: Axis, narrow: Value) -> Word {
        if self.interface.group == self.block {
            let name = BuiltIn::LocalInvocationId;
            return self.builtins.read(&mut code.out, name, U64, axis);
        }
        let narrow = code.id(narrow);
        code.out.cast(narrow, U32, U64)
    }
}
