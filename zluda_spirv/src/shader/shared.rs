//! Shared memory: one array for each shape of access, all over the same bytes.

use super::{Generator, array_block_type};
use super::{access::Pointer, overflow::Reach};
use crate::emitter::Emitter;
use crate::writer::{Scalar, Shape, U32, Writer, ids};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};
use zluda_ptx::ir::{self, Binary, Instruction, Scope, Sharing, Value};

/// How many operations deep an offset is taken apart.
const DEPTH: u32 = 4;

impl Generator<'_> {
    /// Has `access` use the memory at an offset, and gives what that gives.
    pub(super) fn access_shared(
        &mut self,
        code: &mut Emitter,
        instruction: &Instruction,
        shape: Shape,
        sharing: Sharing,
        access: impl Fn(&mut Emitter, Pointer) -> Option<Word>,
    ) -> Option<Word> {
        let sharing = match sharing {
            Sharing::Volatile(_) => Sharing::Volatile(Scope::Block),
            _ => Sharing::Plain,
        };
        let check = match instruction.op {
            ir::Op::Load(_) => Self::check_read,
            _ => Self::check_offset,
        };
        let (offset, size) = (instruction.args[0], self.layout.shared_size);
        let (overflow, reach) = (self.layout.spills.shared, self.reach(offset));
        let id = code.id(offset);
        let past_start = |out: &mut Writer| out.op_with(Op::ISub, U32, id, overflow.start.into());
        let mut reach_in = |code: &mut Emitter, overflows: bool| {
            let pointer = if overflows {
                let within = past_start(&mut code.out);
                let within = check(self, &mut code.out, id, shape, size, within);
                let address = self.slot_address(&mut code.out, within);
                self.global_pointer(&mut code.out, address, shape, sharing)
            } else {
                let index = self.shared_index(code, offset, shape);
                let index = check(self, &mut code.out, id, shape, size, index);
                self.shared_element(&mut code.out, index, shape, sharing)
            };
            access(code, pointer)
        };
        if !reach.inside || !(reach.below || reach.above) {
            return reach_in(code, reach.inside);
        }
        let operands = [past_start(&mut code.out), code.out.u32(overflow.size)];
        let overflows = code.out.op(Op::ULessThan, Scalar::Bool, &operands);
        code.either(overflows, shape, reach_in)
    }

    pub(super) fn reach(&self, offset: Value) -> Reach {
        let (overflow, size) = (self.layout.spills.shared, self.layout.shared_size);
        (self.ranges.as_ref()).map_or(Reach::BELOW, |it| overflow.reach(it.get(offset), size))
    }

    /// For an offset that is not in the overflow.
    pub(super) fn shared_index(&self, code: &mut Emitter, offset: Value, shape: Shape) -> Word {
        let index = divide(code, offset, shape.bytes());
        let (overflow, reach) = (self.layout.spills.shared, self.reach(offset));
        if !reach.above {
            return index;
        }
        let gap = overflow.size / shape.bytes();
        let moved = code.out.op_with(Op::ISub, U32, index, gap.into());
        if !reach.below {
            return moved;
        }
        let operands = [code.id(offset), code.out.u32(overflow.start)];
        let is_below = code.out.op(Op::SLessThan, Scalar::Bool, &operands);
        code.out.op(Op::Select, U32, &[is_below, index, moved])
    }

    pub(super) fn shared_element(
        &mut self,
        out: &mut Writer,
        index: Word,
        shape: Shape,
        sharing: Sharing,
    ) -> Pointer {
        let (view, member, ty) = (self.shared_view(out, shape), out.u32(0), out.ty(shape));
        let to_element = out.pointer_type(StorageClass::Workgroup, ty);
        let id = out.instruction(Op::AccessChain, to_element, ids(&[view, member, index]));
        Pointer {
            id,
            shape,
            sharing: Some(sharing),
        }
    }

    fn shared_view(&mut self, out: &mut Writer, shape: Shape) -> Word {
        const EXTENSION: &str = "SPV_KHR_workgroup_memory_explicit_layout";
        if let Some(&(_, view)) = self.shared_views.iter().find(|(known, _)| *known == shape) {
            return view;
        }
        out.require_extension(EXTENSION, Capability::WorkgroupMemoryExplicitLayoutKHR);
        match shape.scalar.bits() {
            8 => out.require(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
            16 => out.require(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
            _ => {}
        }
        let size = self.layout.shared_size - self.layout.spills.shared.size;
        let length = (size / shape.bytes()).max(1);
        let block = array_block_type(out, shape, length);
        let view = out.variable(StorageClass::Workgroup, block);
        self.shared_views.push((shape, view));
        view
    }

    pub(super) fn alias_shared_views(&self, out: &mut Writer) {
        if self.shared_views.len() > 1 {
            for &(_, view) in &self.shared_views {
                out.decorate(view, Decoration::Aliased);
            }
        }
    }
}

/// Divides an offset that is a multiple of `divisor`, a power of two, by that, term by term.
///
/// The driver multiplies the index back. After a plain shift it could no longer fold constant
/// terms into the access, nor see that neighbouring accesses make a vector.
pub fn divide(code: &mut Emitter, offset: Value, divisor: u32) -> Word {
    divide_within(code, offset, divisor.ilog2(), DEPTH)
}

fn divide_within(code: &mut Emitter, offset: Value, shift: u32, depth: u32) -> Word {
    if shift == 0 {
        return code.id(offset);
    }
    if let Some(constant) = code.function.constant(offset) {
        return code.out.u32((constant as i32 >> shift) as u32);
    }
    match binary(code, offset).filter(|_| depth > 0) {
        // As the whole is a multiple, one term being a multiple makes the other one too.
        Some((op @ (Binary::Add | Binary::Sub), terms))
            if terms
                .iter()
                .any(|&term| low_zeros(code, term, DEPTH) >= shift) =>
        {
            let terms = terms.map(|term| divide_within(code, term, shift, depth - 1));
            let op = if op == Binary::Add {
                Op::IAdd
            } else {
                Op::ISub
            };
            code.out.op(op, U32, &terms)
        }
        _ => match scaled(code, offset) {
            Some((value, factor)) if factor.trailing_zeros() >= shift => {
                let value = code.id(value);
                code.out
                    .op_with(Op::IMul, U32, value, ((factor >> shift) as u32).into())
            }
            _ => {
                let offset = code.id(offset);
                code.out
                    .op_with(Op::ShiftRightArithmetic, U32, offset, shift.into())
            }
        },
    }
}

fn binary(code: &Emitter, value: Value) -> Option<(Binary, [Value; 2])> {
    let definition = code.definition(value)?;
    match definition.op {
        ir::Op::Binary(op) => Some((op, [definition.args[0], definition.args[1]])),
        _ => None,
    }
}

/// Sees a value as another one times a constant.
fn scaled(code: &Emitter, value: Value) -> Option<(Value, i32)> {
    let (op, [left, right]) = binary(code, value)?;
    let constant = code.function.constant(right)? as i32;
    match op {
        Binary::Mul => Some((left, constant)),
        Binary::Shl => Some((left, 1i32.wrapping_shl(constant as u32))),
        _ => None,
    }
}

/// How many of a value's low bits are certainly zero.
fn low_zeros(code: &Emitter, value: Value, depth: u32) -> u32 {
    if let Some(constant) = code.function.constant(value) {
        return (constant as u32).trailing_zeros();
    }
    if let Some((_, factor)) = scaled(code, value) {
        return factor.trailing_zeros();
    }
    let Some((op, terms)) = binary(code, value).filter(|_| depth > 0) else {
        return 0;
    };
    let [left, right] = terms.map(|term| low_zeros(code, term, depth - 1));
    match op {
        Binary::Add | Binary::Sub | Binary::Or | Binary::Xor => left.min(right),
        Binary::And | Binary::Mul => left.max(right),
        _ => 0,
    }
}
