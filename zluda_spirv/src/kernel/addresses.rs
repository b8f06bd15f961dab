//! Makes pointers of the IR's addresses, as a start and steps from it; see [`Sum`].

use super::Generator;
use super::pointer::{BYTE, Pointer};
use super::sums::{Sum, thread_axis};
use crate::emitter::Emitter;
use crate::writer::{Shape, U32, U64, Writer};
use rspirv::spirv::{BuiltIn, Op, Word};
use zluda_ptx::ir::{self, Axis, Value};

/// A thread's index times less than this, or a constant below its square, is far from wrapping.
const SMALL: u32 = 1 << 14;

fn sum_of(code: &Emitter, value: Value) -> Sum {
    Sum::of(code.function, &|value| code.definition(value), value)
}

/// Moves a pointer to bytes by `count * stride`, in units of the shape if it can. A compiler tells
/// from the unit whether threads access consecutive elements.
fn stride(out: &mut Writer, pointer: Pointer, shape: Shape, count: Word, stride: u64) -> Pointer {
    let unit = match stride.is_multiple_of(shape.bytes().into()) {
        true => shape,
        false => BYTE.into(),
    };
    let count = match stride as i64 / i64::from(unit.bytes()) {
        1 => count,
        factor => out.op_with(Op::IMul, U64, count, factor as u64),
    };
    pointer.to(out, unit).step(out, count).to(out, BYTE.into())
}

/// A pointer to bytes.
pub fn global(code: &mut Emitter, address: Value, shape: Shape) -> Pointer {
    let Sum {
        mut terms,
        constant,
        ..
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
        pointer = stride(&mut code.out, pointer, shape, id, factor);
    }
    let step = code.out.constant(U64, constant);
    pointer.step(&mut code.out, step)
}

impl Generator<'_> {
    /// Steps by an `I32` offset. The small terms are added in 64 bits. The whole is small too, so
    /// the sum of the others is, however it wraps on the way.
    pub(super) fn within(
        &mut self,
        code: &mut Emitter,
        mut pointer: Pointer,
        offset: Value,
        shape: Shape,
    ) -> Pointer {
        let Sum {
            terms, constant, ..
        } = sum_of(code, offset);
        let small = |bits: u64, limit| {
            ((bits as i32).unsigned_abs() < limit).then_some(i64::from(bits as i32) as u64)
        };
        let last = small(constant, SMALL * SMALL);
        let mut rest = code.out.u32(last.map_or(constant as u32, |_| 0));
        for (value, factor) in terms {
            match (thread_axis(code.definition(value)), small(factor, SMALL)) {
                (Some(axis), Some(factor)) => {
                    let index = self.wide_thread_id(code, axis, value);
                    pointer = stride(&mut code.out, pointer, shape, index, factor);
                }
                _ => {
                    let id = code.id(value);
                    let id = code.out.cast(id, code.scalar(value), U32);
                    let term = code
                        .out
                        .op_with(Op::IMul, U32, id, u64::from(factor as u32));
                    rest = code.out.op(Op::IAdd, U32, &[rest, term]);
                }
            }
        }
        let last = code.out.constant(U64, last.unwrap_or(0));
        pointer.step(&mut code.out, rest).step(&mut code.out, last)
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
