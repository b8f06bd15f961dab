//! What a shader does around its kernel if it takes turns: see [`Order`].

use super::{Generator, Header, Order, Turn, synchronization::block_barrier};
use crate::writer::{Scalar, U32, U64, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, MemorySemantics as Semantics, Op, Scope, Word};
use std::mem::offset_of;
use zluda_ptx::ir::{self, Function, Sharing, Space, Special};

const TURN: usize = offset_of!(Header, slice);
const VISIBLE: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::MAKE_VISIBLE);
const AVAILABLE: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::MAKE_AVAILABLE);
const ACQUIRE: Semantics = Semantics::ACQUIRE.union(VISIBLE);
const RELEASE: Semantics = Semantics::RELEASE.union(AVAILABLE);
const BOTH: Semantics = Semantics::ACQUIRE_RELEASE.union(VISIBLE).union(AVAILABLE);

/// How many statements at the start nothing outside the block can notice, so they need not wait.
pub fn private_statements(function: &Function) -> usize {
    let is_public = |op: ir::Op| match op {
        ir::Op::Special(Special::Cycles | Special::Nanoseconds) | ir::Op::Trap(_) => true,
        _ => op.space() == Some(Space::Global),
    };
    let statements = function.body.iter();
    statements.take_while(|it| !it.contains(is_public)).count()
}

impl Generator<'_> {
    pub(super) fn await_turn(&mut self, out: &mut Writer) {
        let copies = self.copies(out, offset_of!(Turn, awaited_copies));
        let (thread, zero) = (self.thread_index(out), out.u32(0));
        let waits = out.op(Op::INotEqual, Scalar::Bool, &[copies, zero]);
        out.when(waits, |out| {
            let is_first = out.op(Op::IEqual, Scalar::Bool, &[thread, zero]);
            out.when(is_first, |out| {
                let (block, mask) = (
                    self.workgroup_index(out),
                    out.op_with(Op::ISub, U32, copies, 1),
                );
                let copy = out.op(Op::BitwiseAnd, U32, &[block, mask]);
                let counter = self.counter(out, offset_of!(Turn, awaited), copy);
                let turn = self.of_turn(out, offset_of!(Turn, blocks_before));
                poll(out, counter, turn);
            });
            self.meet(out, ACQUIRE);
        });
    }

    pub(super) fn end_turn(&mut self, out: &mut Writer) {
        let copies = self.copies(out, offset_of!(Turn, signalled_copies));
        let (thread, zero) = (self.thread_index(out), out.u32(0));
        let signals = out.op(Op::INotEqual, Scalar::Bool, &[copies, zero]);
        out.when(signals, |out| {
            self.meet(out, RELEASE);
            let has_copy = out.op(Op::ULessThan, Scalar::Bool, &[thread, copies]);
            out.when(has_copy, |out| {
                let [pointer, scope, semantics] =
                    self.counter(out, offset_of!(Turn, signalled), thread);
                if self.layout.order == Order::SoleTurn {
                    let operands = [Scope::Device as u32, BOTH.bits()].map(|it| out.u32(it));
                    out.effect(Op::MemoryBarrier, ids(&operands));
                }
                let one = out.u32(1);
                out.op(Op::AtomicIAdd, U32, &[pointer, scope, semantics, one]);
            });
        });
    }

    /// The block's threads meet. In a plain turn that also orders their accesses one way against the device's.
    fn meet(&self, out: &mut Writer, direction: Semantics) {
        if self.layout.order == Order::SoleTurn {
            return block_barrier(out, self.features);
        }
        let operands = [
            Scope::Workgroup as u32,
            Scope::Device as u32,
            direction.bits(),
        ];
        let operands = operands.map(|value| out.u32(value));
        out.effect(Op::ControlBarrier, ids(&operands));
    }

    fn copies(&mut self, out: &mut Writer, field: usize) -> Word {
        match self.layout.order {
            Order::SoleTurn => self.of_turn(out, field),
            _ => out.u32(1),
        }
    }

    fn of_turn(&mut self, out: &mut Writer, field: usize) -> Word {
        self.pushed(out, (TURN + field) as u32)
    }

    /// The first operands of an atomic on one copy of a counter.
    fn counter(&mut self, out: &mut Writer, field: usize, copy: Word) -> [Word; 3] {
        let stride = self.of_turn(out, offset_of!(Turn, stride));
        let offset = out.op(Op::IMul, U32, &[copy, stride]);
        let operands = [
            self.pushed_address(out, TURN + field),
            out.cast(offset, U32, U64),
        ];
        let address = out.op(Op::IAdd, U64, &operands);
        let pointer = self.global_pointer(out, address, U32.into(), Sharing::Plain);
        let [scope, semantics] =
            [Scope::Device as u32, Semantics::VOLATILE.bits()].map(|value| out.u32(value));
        [pointer.id, scope, semantics]
    }
}

fn poll(out: &mut Writer, counter: [Word; 3], turn: Word) {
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
}
