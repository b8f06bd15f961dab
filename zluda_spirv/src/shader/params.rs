//! Kernel parameters: from push constants where possible, and otherwise from a buffer.

use super::{Features, Generator, Header, PARAM_UNIT, array_block_type};
use crate::emitter::Emitter;
use crate::writer::{Shape, U32, U64, Writer, ids};
use rspirv::spirv::{Op, StorageClass, Word};
use std::mem::offset_of;
use zluda_ptx::ir::{self, Function, Instruction, Sharing, Space, Statement, Value, walk};

const HEADER_SIZE: u32 = size_of::<Header>() as u32;

/// The [`skipped_params`](super::Interface::skipped_params): none if all that the function loads from known places fits anyway.
pub fn skipped(function: &Function, features: &Features) -> u64 {
    let mut used = 0u64;
    walk(&function.body, &mut |statement| {
        if let Statement::Instruction(Instruction {
            op: ir::Op::Load(access),
            args,
            results,
        }) = statement
            && access.space == Space::Param
            && let Some(start) = function.constant(args[0])
        {
            let end = start + u64::from(access.element_size) * results.len() as u64;
            let units = start / u64::from(PARAM_UNIT)..end.div_ceil(PARAM_UNIT.into());
            units.for_each(|unit| used |= 1u64.unbounded_shl(unit as u32));
        }
    });
    let length = u64::BITS - used.leading_zeros();
    match length * PARAM_UNIT <= features.push_constant_size - HEADER_SIZE {
        true => 0,
        false => !used & u64::MAX >> used.leading_zeros(),
    }
}

impl Generator<'_> {
    pub(super) fn load_params(
        &mut self,
        code: &mut Emitter,
        offset: Value,
        shape: Shape,
    ) -> Vec<Word> {
        // Vulkan allows no index into push constants that differs between threads.
        let room = u64::from(self.features.push_constant_size - HEADER_SIZE);
        match code.function.constant(offset) {
            Some(start)
                if u64::from(self.interface.pushed_place(start as u32))
                    + u64::from(shape.bytes())
                    <= room =>
            {
                self.load_pushed_params(&mut code.out, start as u32, shape)
            }
            _ => self.load_buffered_params(code, offset, shape),
        }
    }

    fn load_pushed_params(&mut self, out: &mut Writer, start: u32, shape: Shape) -> Vec<Word> {
        self.interface.pushed_params = self.interface.pushed_params.max(start + shape.bytes());
        let start = self.interface.pushed_place(start);
        let end = start + shape.bytes();
        let size = shape.scalar.bits() as usize / 8;
        let element = |offset| match size {
            8 => self.pushed_address(out, (HEADER_SIZE + offset) as usize),
            _ => self.pushed(out, HEADER_SIZE + offset),
        };
        (start..end).step_by(size).map(element).collect()
    }

    fn load_buffered_params(
        &mut self,
        code: &mut Emitter,
        offset: Value,
        shape: Shape,
    ) -> Vec<Word> {
        self.interface.reads_param_buffer = true;
        let size = code.function.memory.param.next_multiple_of(4);
        let offset = code.id(offset);
        let out = &mut code.out;
        let offset = self.check_offset(out, offset, shape, size, offset);
        let offset = out.cast(offset, U32, U64);
        let buffer = self.pushed_address(out, offset_of!(Header, addresses.params));
        let address = out.op(Op::IAdd, U64, &[buffer, offset]);
        self.global_pointer(out, address, shape, Sharing::ReadOnly)
            .load(out)
    }

    /// The word at that byte offset in the push constants.
    pub(super) fn pushed(&mut self, out: &mut Writer, offset: u32) -> Word {
        let words = self.features.push_constant_size / 4;
        let variable = *self.push_constants.get_or_insert_with(|| {
            let block = array_block_type(out, U32.into(), words);
            out.variable(StorageClass::PushConstant, block)
        });
        let (ty, member, index) = (out.ty(U32), out.u32(0), out.u32(offset / 4));
        let to_word = out.pointer_type(StorageClass::PushConstant, ty);
        let word = out.instruction(Op::AccessChain, to_word, ids(&[variable, member, index]));
        out.op(Op::Load, U32, &[word])
    }

    pub(super) fn pushed_address(&mut self, out: &mut Writer, offset: usize) -> Word {
        let [low, high] = [0, 4].map(|half| self.pushed(out, offset as u32 + half));
        out.pack(low, high)
    }
}
