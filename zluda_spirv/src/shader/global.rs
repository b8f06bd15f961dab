//! Global memory: an address is a buffer device address.

use super::access::Pointer;
use super::{Generator, Order, block_type};
use crate::writer::{Shape, Writer, ids};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};
use zluda_ptx::ir::Sharing;

impl Generator<'_> {
    pub(super) fn global_pointer(
        &mut self,
        out: &mut Writer,
        address: Word,
        shape: Shape,
        sharing: Sharing,
    ) -> Pointer {
        const CLASS: StorageClass = StorageClass::PhysicalStorageBuffer;
        match shape.scalar.bits() {
            8 => out.require(Capability::StorageBuffer8BitAccess),
            16 => out.require(Capability::StorageBuffer16BitAccess),
            _ => {}
        }
        let sharing = match sharing {
            // An earlier launch may write it while this one waits.
            Sharing::ReadOnly if self.layout.order != Order::Barrier => Sharing::Plain,
            other => other,
        };
        let ty = out.ty(shape);
        let read_only = sharing == Sharing::ReadOnly;
        // Only a member of a block can be marked read-only.
        let block = *self
            .global_blocks
            .entry((shape, read_only))
            .or_insert_with(|| {
                let block = block_type(out, ty);
                if read_only {
                    out.module
                        .member_decorate(block, 0, Decoration::NonWritable, []);
                }
                block
            });
        let [to_block, to_member] = [block, ty].map(|pointee| out.pointer_type(CLASS, pointee));
        let base = out.instruction(Op::ConvertUToPtr, to_block, ids(&[address]));
        let member = out.u32(0);
        let id = out.instruction(Op::AccessChain, to_member, ids(&[base, member]));
        Pointer {
            id,
            shape,
            sharing: Some(sharing),
        }
    }
}
