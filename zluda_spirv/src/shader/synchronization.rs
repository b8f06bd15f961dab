//! Fences, barriers and subgroup operations.

use super::Features;
use crate::writer::{Writer, ids};
use rspirv::spirv::{Capability, MemorySemantics, Op, Scope, Word};
use zluda_ptx::ir::{self, Atomic, Function, Instruction, Sharing, Space, Statement};

/// Publishes earlier accesses to global and shared memory, and fetches what others published.
/// The Vulkan memory model has nothing stronger.
const ORDER_ALL: MemorySemantics = MemorySemantics::ACQUIRE_RELEASE
    .union(MemorySemantics::UNIFORM_MEMORY)
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::MAKE_AVAILABLE)
    .union(MemorySemantics::MAKE_VISIBLE);

pub fn scope_id(out: &mut Writer, scope: ir::Scope) -> Word {
    out.u32(match scope {
        ir::Scope::Block => Scope::Workgroup,
        // Shaders have no wider scope; see `Interface::listens`.
        ir::Scope::Device | ir::Scope::System => Scope::Device,
    } as u32)
}

pub fn fence(out: &mut Writer, scope: ir::Scope) {
    let operands = [scope_id(out, scope), out.u32(ORDER_ALL.bits())];
    out.effect(Op::MemoryBarrier, ids(&operands));
}

pub fn block_barrier(out: &mut Writer, features: &Features) {
    barrier(out, features, Scope::Workgroup);
}

pub fn warp_barrier(out: &mut Writer, features: &Features) {
    out.require(Capability::GroupNonUniform);
    barrier(out, features, Scope::Subgroup);
}

fn barrier(out: &mut Writer, features: &Features, scope: Scope) {
    let mut semantics = ORDER_ALL;
    semantics.set(
        MemorySemantics::UNIFORM_MEMORY,
        !features.barriers_order_all,
    );
    let (scope, semantics) = (out.u32(scope as u32), out.u32(semantics.bits()));
    out.effect(Op::ControlBarrier, ids(&[scope, scope, semantics]));
}

/// Whether a loop reads global memory in one of the ways that programs wait for the host.
pub fn listens(function: &Function) -> bool {
    let polls = |Instruction { op, args, .. }: &Instruction| match *op {
        ir::Op::Load(access) => {
            access.space == Space::Global && access.sharing == Sharing::Volatile(ir::Scope::System)
        }
        ir::Op::Atomic(Atomic::CompareExchange | Atomic::Exchange, Space::Global, _) => true,
        ir::Op::Atomic(_, Space::Global, _) => function.constant(args[1]) == Some(0),
        _ => false,
    };
    fn search(statement: &Statement, in_loop: bool, test: &impl Fn(&Instruction) -> bool) -> bool {
        let in_loop = in_loop || matches!(statement, Statement::Loop(_));
        match statement {
            Statement::Instruction(instruction) => in_loop && test(instruction),
            _ => statement
                .children()
                .any(|child| search(child, in_loop, test)),
        }
    }
    function
        .body
        .iter()
        .any(|statement| search(statement, false, &polls))
}
