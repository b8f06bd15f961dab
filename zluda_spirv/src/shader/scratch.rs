//! Global memory that stands in for shared and local memory where the device has too little.
//!
//! Each block of a dispatch has a slot: the overflow of its shared memory, and then its threads' local memory,
//! interleaved word by word so that a warp's accesses coalesce.

use super::{Generator, Header};
use crate::writer::{U32, U64, Writer};
use rspirv::spirv::{Op, Word};
use std::mem::offset_of;

impl Generator<'_> {
    pub(super) fn slot_size(&self) -> u64 {
        let local = self
            .function
            .memory
            .local
            .next_multiple_of(super::SHARED_GRANULE);
        let threads = if self.layout.spills.local {
            self.layout.threads()
        } else {
            0
        };
        u64::from(self.layout.spills.shared.size) + u64::from(local) * u64::from(threads)
    }

    pub(super) fn slot_address(&mut self, out: &mut Writer, offset: Word) -> Word {
        let scratch = self.pushed_address(out, offset_of!(Header, slice.scratch));
        let [slot, offset] =
            [self.workgroup_index(out), offset].map(|each| out.cast(each, U32, U64));
        let start = out.op_with(Op::IMul, U64, slot, self.slot_size());
        let slot = out.op(Op::IAdd, U64, &[scratch, start]);
        out.op(Op::IAdd, U64, &[slot, offset])
    }

    pub(super) fn local_word_address(&mut self, out: &mut Writer, index: Word) -> Word {
        let row = out.op_with(Op::IMul, U32, index, self.layout.threads().into());
        let thread = self.thread_index(out);
        let word = out.op(Op::IAdd, U32, &[row, thread]);
        let offset = out.op_with(Op::IMul, U32, word, 4);
        let offset = out.op_with(Op::IAdd, U32, offset, self.layout.spills.shared.size.into());
        self.slot_address(out, offset)
    }
}
