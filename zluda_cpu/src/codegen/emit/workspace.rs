//! The workspace: for each gang a record of its guards, its kept values and its local memory.

use super::{Emitter, Parts};
use crate::codegen::regions::{Guard, Phase};
use rustc_hash::FxHashMap;
use zluda_llvm::Operand;
use zluda_ptx::ir::Value;

pub const CACHE_LINE: usize = 64;
const GUARD_SIZE: usize = size_of::<u64>();

#[derive(Default)]
pub struct Record {
    /// Where each part of a kept value lies.
    slots: FxHashMap<Value, Vec<usize>>,
    local_start: usize,
    /// 0 if gangs never overlap in time, and so can use the same record.
    stride: usize,
}

impl Emitter<'_> {
    /// Returns the workspace's size.
    pub(super) fn lay_out_workspace(&mut self) -> usize {
        let mut end = self.regions.guards * GUARD_SIZE;
        for (&value, _) in self
            .regions
            .slots
            .iter()
            .filter(|(value, owner)| value == owner)
        {
            let place = |part: Operand| {
                let size = part.ty.size() as usize;
                end = end.next_multiple_of(size.min(CACHE_LINE)) + size;
                end - size
            };
            let offsets = self.blank(value).into_iter().map(place).collect();
            self.record.slots.insert(value, offsets);
        }
        self.record.local_start = end.next_multiple_of(CACHE_LINE);
        let local_size = self.function.memory.local.next_multiple_of(16) as usize;
        let record_size = self.record.local_start + local_size * self.layout.width as usize;
        if !matches!(self.regions.phases[..], [Phase::Region(..)]) {
            self.record.stride = record_size.next_multiple_of(CACHE_LINE);
        }
        // A vector access to the last bytes may reach a little further.
        self.record.stride * (self.layout.max_gangs as usize - 1) + record_size + CACHE_LINE
    }

    fn in_record(&mut self, offset: usize) -> Operand {
        let record = self.b.index(
            self.frame.workspace,
            self.frame.gang,
            self.record.stride as u64,
        );
        self.b.offset(record, offset as i64)
    }

    pub(super) fn local_memory(&mut self) -> Operand {
        self.in_record(self.record.local_start)
    }

    pub(super) fn guard_address(&mut self, guard: Guard) -> Operand {
        self.in_record(guard.0 * GUARD_SIZE)
    }

    fn slot(&mut self, value: Value) -> Parts {
        let offsets = self.record.slots[&self.regions.slots[&value]].clone();
        offsets
            .into_iter()
            .map(|offset| self.in_record(offset))
            .collect()
    }

    pub(super) fn keep(&mut self, value: Value, parts: &[Operand]) {
        for (address, &part) in self.slot(value).into_iter().zip(parts) {
            self.b.store(address, part);
        }
    }

    pub(super) fn kept(&mut self, value: Value) -> Parts {
        let (addresses, blank) = (self.slot(value), self.blank(value));
        self.zip(&addresses, &blank, |this, address, like| {
            this.b.load(like.ty, address)
        })
    }
}
