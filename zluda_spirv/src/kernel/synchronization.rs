//! Fences and barriers.

use crate::writer::{Writer, ids};
use rspirv::spirv::{MemorySemantics, Op, Scope, Word};
use zluda_ptx::ir;

const ALL_MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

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

pub fn barrier(out: &mut Writer, scope: Scope) {
    let semantics = MemorySemantics::ACQUIRE_RELEASE | ALL_MEMORY;
    let (scope, semantics) = (out.u32(scope as u32), out.u32(semantics.bits()));
    out.effect(Op::ControlBarrier, ids(&[scope, scope, semantics]));
}
