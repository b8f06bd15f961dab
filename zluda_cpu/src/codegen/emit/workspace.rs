//! The workspace: for each gang a record of its guards, its kept values and its local memory.
//! After the records comes what functions pass to each other.

use super::{Emitter, Parts};
use crate::codegen::regions::{Guard, Phase};
use rustc_hash::FxHashMap;
use zluda_llvm::{Builder, Operand, Type, Variable};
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
    /// These are from the start of the workspace, and serve the gang whose turn it is.
    homes: FxHashMap<Value, Vec<usize>>,
    mask: Vec<usize>,
    decision: usize,
}

/// Gives an offset to each part, from `end` on.
fn place(end: &mut usize, parts: Parts) -> Vec<usize> {
    let place = |part: Operand| {
        let size = part.ty.size() as usize;
        *end = end.next_multiple_of(size.min(CACHE_LINE)) + size;
        *end - size
    };
    parts.into_iter().map(place).collect()
}

impl Emitter<'_> {
    /// Returns the workspace's size.
    pub(super) fn lay_out_workspace(&mut self) -> usize {
        let mut end = self.regions.guards * GUARD_SIZE;
        let slots = self.regions.slots.iter();
        for (&value, _) in slots.filter(|(value, owner)| value == owner) {
            let offsets = place(&mut end, self.blank(value));
            self.record.slots.insert(value, offsets);
        }
        self.record.local_start = end.next_multiple_of(CACHE_LINE);
        let local_size = self.function.memory.local.next_multiple_of(16) as usize;
        let record_size = self.record.local_start + local_size * self.layout.width as usize;
        if !matches!(self.regions.phases[..], [Phase::Region(..)]) {
            self.record.stride = record_size.next_multiple_of(CACHE_LINE);
        }
        // A vector access to the last bytes may reach a little further.
        end = self.record.stride * (self.layout.max_gangs as usize - 1) + record_size + CACHE_LINE;

        self.record.mask = place(&mut end, self.active());
        self.record.decision = place(&mut end, vec![Type::I1.constant(0)])[0];
        for &value in &self.sections.crossing {
            let offsets = place(&mut end, self.blank(value));
            self.record.homes.insert(value, offsets);
        }
        end
    }

    fn in_workspace(&mut self, offsets: Vec<usize>) -> Parts {
        let address = |offset| self.b.offset(self.frame.workspace, offset as i64);
        offsets.into_iter().map(address).collect()
    }

    fn decision_variable(&mut self) -> Variable {
        self.frame.decision.unwrap_or_else(|| {
            let address = self.in_workspace(vec![self.record.decision])[0];
            Builder::variable_at(address, Type::I1)
        })
    }

    pub(super) fn decision(&mut self) -> Operand {
        let variable = self.decision_variable();
        self.b.get(variable)
    }

    pub(super) fn set_decision(&mut self, decision: Operand) {
        let variable = self.decision_variable();
        self.b.set(variable, decision);
    }

    pub(super) fn hand_over_mask(&mut self) {
        if let Some(mask) = self.mask.clone() {
            let addresses = self.in_workspace(self.record.mask.clone());
            self.store_parts(&addresses, &mask);
        }
    }

    pub(super) fn take_over_mask(&mut self) -> Parts {
        let addresses = self.in_workspace(self.record.mask.clone());
        self.load_parts(&addresses, &self.active())
    }

    /// Stores those of the values that other functions read.
    pub(super) fn publish(&mut self, values: &[Value]) {
        for &value in values {
            if self.record.homes.contains_key(&value) {
                let parts = self.held(value).parts;
                self.keep(value, &parts);
            }
        }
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
        if let Some(offsets) = self.record.homes.get(&value) {
            return self.in_workspace(offsets.clone());
        }
        let offsets = self.record.slots[&self.regions.slots[&value]].clone();
        offsets
            .into_iter()
            .map(|offset| self.in_record(offset))
            .collect()
    }

    pub(super) fn keep(&mut self, value: Value, parts: &[Operand]) {
        self.keep_block_short();
        let addresses = self.slot(value);
        self.store_parts(&addresses, parts);
    }

    pub(super) fn kept(&mut self, value: Value) -> Parts {
        self.keep_block_short();
        let addresses = self.slot(value);
        self.load_parts(&addresses, &self.blank(value))
    }

    fn store_parts(&mut self, addresses: &[Operand], parts: &[Operand]) {
        for (&address, &part) in addresses.iter().zip(parts) {
            self.b.store(address, part);
        }
    }

    fn load_parts(&mut self, addresses: &[Operand], like: &[Operand]) -> Parts {
        self.zip(addresses, like, |this, address, like| {
            this.b.load(like.ty, address)
        })
    }
}
