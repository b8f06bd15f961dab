//! What a shader does around its kernel if it [takes turns](super::Layout::takes_turns).

use super::{Generator, Header, Turn};
use crate::writer::{Scalar, U32, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, MemorySemantics as Semantics, Op, Scope, Word};
use std::mem::offset_of;
use zluda_ptx::ir::Sharing;

impl Generator<'_> {
    pub(super) fn await_turn(&mut self, out: &mut Writer) {
        let offset = offset_of!(Header, slice) + offset_of!(Turn, blocks_before);
        let turn = self.pushed(out, offset as u32);
        self.in_first_thread(out, |out, counter| {
            let [header, merge] = [(); 2].map(|()| out.id());
            out.effect(Op::Branch, ids(&[header]));
            out.begin_block(header);
            let finished = out.op(Op::AtomicLoad, U32, &counter);
            // The counter wraps around.
            let (lead, zero) = (out.op(Op::ISub, U32, &[finished, turn]), out.u32(0));
            let is_early = out.op(Op::SLessThan, Scalar::Bool, &[lead, zero]);
            let mut operands = ids(&[merge, header]);
            operands.push(Operand::LoopControl(LoopControl::DONT_UNROLL));
            out.effect(Op::LoopMerge, operands);
            out.effect(Op::BranchConditional, ids(&[is_early, header, merge]));
            out.begin_block(merge);
        });
        barrier(out, Semantics::ACQUIRE | Semantics::MAKE_VISIBLE);
    }

    pub(super) fn end_turn(&mut self, out: &mut Writer) {
        barrier(out, Semantics::RELEASE | Semantics::MAKE_AVAILABLE);
        self.in_first_thread(out, |out, [pointer, scope, semantics]| {
            let one = out.u32(1);
            out.op(Op::AtomicIAdd, U32, &[pointer, scope, semantics, one]);
        });
    }

    /// `body` gets the first operands of an atomic on the counter.
    fn in_first_thread(&mut self, out: &mut Writer, body: impl FnOnce(&mut Writer, [Word; 3])) {
        let address =
            self.pushed_address(out, offset_of!(Header, slice) + offset_of!(Turn, counter));
        let pointer = self.global_pointer(out, address, U32.into(), Sharing::Plain);
        let [scope, semantics] =
            [Scope::Device as u32, Semantics::VOLATILE.bits()].map(|value| out.u32(value));
        let (thread, zero) = (self.thread_index(out), out.u32(0));
        let is_first = out.op(Op::IEqual, Scalar::Bool, &[thread, zero]);
        out.when(is_first, |out| body(out, [pointer.id, scope, semantics]));
    }
}

/// The block's threads meet, and order their global accesses one way against the device's.
fn barrier(out: &mut Writer, direction: Semantics) {
    let semantics = (direction | Semantics::UNIFORM_MEMORY).bits();
    let operands = [Scope::Workgroup as u32, Scope::Device as u32, semantics];
    let operands = operands.map(|value| out.u32(value));
    out.effect(Op::ControlBarrier, ids(&operands));
}
