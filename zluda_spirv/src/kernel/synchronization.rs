//! Fences and barriers.

use crate::threads;
use crate::writer::{Writer, ids};
use rspirv::spirv::{MemorySemantics, Op, Scope, Word};
use zluda_ptx::ir;

const ALL_MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);
const ORDER_ALL: MemorySemantics = MemorySemantics::ACQUIRE_RELEASE.union(ALL_MEMORY);

pub fn scope_id(out: &mut Writer, scope: ir::Scope) -> Word {
    out.u32(match scope {
        ir::Scope::Block => Scope::Workgroup,
        ir::Scope::Device => Scope::Device,
        ir::Scope::System => Scope::CrossDevice,
    } as u32)
}

pub fn fence(out: &mut Writer, scope: ir::Scope) {
    order(
        out,
        scope,
        MemorySemantics::SEQUENTIALLY_CONSISTENT | ALL_MEMORY,
    );
}

pub fn order(out: &mut Writer, scope: ir::Scope, semantics: MemorySemantics) {
    let operands = [scope_id(out, scope), out.u32(semantics.bits())];
    out.effect(Op::MemoryBarrier, ids(&operands));
}

pub fn barrier(out: &mut Writer) {
    let [scope, semantics] = [Scope::Workgroup as u32, ORDER_ALL.bits()].map(|word| out.u32(word));
    out.effect(Op::ControlBarrier, ids(&[scope, scope, semantics]));
}

/// A sub-group's barrier would need all of its lanes. They run in step, so a fence is enough.
pub fn warp_barrier(out: &mut Writer) {
    let met = threads::meet(out);
    out.when(met, |out| {
        let operands = [Scope::Subgroup as u32, ORDER_ALL.bits()].map(|word| out.u32(word));
        out.effect(Op::MemoryBarrier, ids(&operands));
    });
}
