//! The arguments, and the kernel's parameters: passed by value where possible, else in a buffer.

use super::pointer::{BYTE, Pointer, SPACE_ALIGNMENT};
use super::{Features, Generator};
use crate::emitter::Emitter;
use crate::memory::shape_of;
use crate::writer::{Shape, U64, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FunctionParameterAttribute, Op, StorageClass, Word};
use zluda_ptx::ir::{self, Function, Instruction, Space, Statement, Value};

/// What the other arguments take of the device's limit, with some to spare.
const OTHER_ARGUMENTS: u32 = 64;

/// See [`Argument`](super::Argument).
pub struct Arguments {
    values: Word,
    pub status: Word,
    pub param_buffer: Word,
    pub shared: Pointer,
}

impl Arguments {
    pub fn declare(out: &mut Writer, value_size: u32) -> Self {
        let (words, wide, byte) = (
            out.array_type(U64.into(), value_size / 8),
            out.ty(U64),
            out.ty(BYTE),
        );
        let structure = out.module.type_struct([words]);
        let types = [
            out.pointer_type(StorageClass::Function, structure),
            wide,
            wide,
            out.pointer_type(StorageClass::Workgroup, byte),
        ];
        let [values, status, param_buffer, shared] = types.map(|ty| out.parameter(ty));
        let by_value = Operand::FunctionParameterAttribute(FunctionParameterAttribute::ByVal);
        out.module
            .decorate(values, Decoration::FuncParamAttr, [by_value]);
        // Not `NoAlias` too, which would tell LLVM that a barrier cannot change the memory.
        out.module.decorate(
            shared,
            Decoration::Alignment,
            [Operand::LiteralBit32(SPACE_ALIGNMENT)],
        );
        Arguments {
            values,
            status,
            param_buffer,
            shared: Pointer::bytes(StorageClass::Workgroup, shared),
        }
    }
}

/// The end of the last parameter that can be passed by value. An index that is not constant would
/// make each thread copy them all.
pub fn value_size(function: &Function, features: &Features) -> u32 {
    let room = u64::from((features.max_arguments_size - OTHER_ARGUMENTS) / 8 * 8);
    let mut size = 8;
    ir::walk(&function.body, &mut |statement| {
        if let Statement::Instruction(Instruction { op, args, results }) = statement
            && let ir::Op::Load(access) = *op
            && access.space == Space::Param
            && let Some(start) = function.constant(args[0])
        {
            let end = start + u64::from(shape_of(access, results).bytes());
            size = size.max(if end <= room { end } else { 0 });
        }
    });
    size.next_multiple_of(8) as u32
}

impl Generator<'_> {
    /// Gives `None` for parameters that are only in the buffer.
    pub(super) fn passed_by_value(
        &self,
        code: &mut Emitter,
        offset: Value,
        shape: Shape,
    ) -> Option<Vec<Word>> {
        let start = code.function.constant(offset)?;
        let end = start + u64::from(shape.bytes());
        let out = &mut code.out;
        let element = |offset: u64| {
            let (wide, member, index) = (out.ty(U64), out.u32(0), out.u32(offset as u32 / 8));
            let to_word = out.pointer_type(StorageClass::Function, wide);
            let path = ids(&[self.arguments.values, member, index]);
            let word = out.instruction(Op::InBoundsAccessChain, to_word, path);
            let word = out.op(Op::Load, U64, &[word]);
            let word = out.op_with(Op::ShiftRightLogical, U64, word, offset % 8 * 8);
            out.cast(word, U64, shape.scalar)
        };
        let offsets = (start..end).step_by(shape.scalar.bits() as usize / 8);
        (end <= self.interface.value_size.into()).then(|| offsets.map(element).collect())
    }
}
