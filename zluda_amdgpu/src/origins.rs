//! Guesses which parameter each atomic operation's address comes from.
//!
//! PCI Express carries only addition of integers, exchange and compare-exchange. Other operations
//! silently do nothing there, so most GPUs may use them only on their own memory. The launch tells
//! the kernel the bounds of the allocation that such a parameter points into, and the kernel checks
//! each address against them. A wrong guess therefore costs time and nothing else.

use crate::Gpu;
use zluda_ptx::ir::{dataflow::*, *};

pub fn is_fragile(atomic: Atomic, space: Space) -> bool {
    use Atomic::*;
    space == Space::Global && !matches!(atomic, Add | Exchange | CompareExchange)
}

#[derive(Default)]
pub struct Origins {
    /// For each value, an offset in the parameters.
    offsets: Facts<Option<u32>>,
    /// The offsets whose allocations the kernel wants to know.
    pub wanted: Vec<u32>,
}

impl Origins {
    pub fn of(function: &Function, gpu: Gpu) -> Self {
        let needs_bounds =
            |op| matches!(op, Op::Atomic(atomic, space, _) if is_fragile(atomic, space));
        if gpu.has_atomics_anywhere() || !function.contains(needs_bounds) {
            return Self::default();
        }
        let flows = flows(&function.body);
        let offsets = solve(&flows, |flow, offsets: &Facts<Option<u32>>| {
            let sources = match flow {
                Flow::Merge { inputs, .. } => &inputs[..],
                Flow::Instruction(Instruction { op, args, .. }) => match op {
                    Op::Load(access)
                        if access.space == Space::Param && access.element_size == 8 =>
                    {
                        return function.constant(args[0]).map(|offset| offset as u32);
                    }
                    Op::Binary(Binary::Add | Binary::Sub | Binary::And | Binary::Or) => args,
                    _ => return None,
                },
            };
            // Pointers tend to come before sizes.
            sources.iter().filter_map(|&source| offsets[source]).min()
        });
        let address = |flow: &Flow| match flow {
            Flow::Instruction(it) if needs_bounds(it.op) => offsets[it.args[0]],
            _ => None,
        };
        let mut wanted: Vec<_> = flows.iter().filter_map(address).collect();
        wanted.retain(|&offset| offset <= function.memory.param.saturating_sub(8));
        wanted.sort_unstable();
        wanted.dedup();
        Self { offsets, wanted }
    }

    /// An index into `wanted`.
    pub fn index(&self, address: Value) -> Option<usize> {
        self.wanted.binary_search(&self.offsets[address]?).ok()
    }
}
