//! Loads, stores and atomics, in whichever space.

use super::Generator;
use super::synchronization::scope_id;
use crate::Unsupported;
use crate::emitter::Emitter;
use crate::memory::{scope_within, shape_of};
use crate::writer::{Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Word};
use zluda_ptx::ir::{self, Access, Atomic, Instruction, Scope, Sharing, Space};

/// A pointer, and how to use it.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub id: Word,
    pub shape: Shape,
    /// `None` for a variable that no other thread can reach.
    pub sharing: Option<Sharing>,
}

impl Generator<'_> {
    pub(super) fn load(
        &mut self,
        code: &mut Emitter,
        access: Access,
        instruction: &Instruction,
    ) -> Result<(), Unsupported> {
        let (address, results) = (instruction.args[0], &instruction.results);
        let shape = shape_of(access, results);
        let elements = match access.space {
            Space::Param => self.load_params(code, address, shape),
            Space::Local => self.load_local(code, address, shape),
            space => self
                .pointer(code, space, instruction, shape, access.sharing)?
                .load(&mut code.out),
        };
        code.define_loaded(results, shape, &elements);
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        code: &mut Emitter,
        access: Access,
        instruction: &Instruction,
    ) -> Result<(), Unsupported> {
        let (address, values) = (instruction.args[0], &instruction.args[1..]);
        let shape = shape_of(access, values);
        let elements = code.stored(values, shape);
        if access.space == Space::Local {
            self.store_local(code, address, shape, &elements);
        } else {
            let pointer = self.pointer(code, access.space, instruction, shape, access.sharing)?;
            pointer.store(&mut code.out, &elements);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        code: &mut Emitter,
        op: Atomic,
        space: Space,
        scope: Scope,
        instruction: &Instruction,
    ) -> Result<Word, Unsupported> {
        let scalar = code.scalar(instruction.results[0]);
        let sharing = Sharing::Volatile(scope);
        let pointer = self.pointer(code, space, instruction, scalar.into(), sharing)?;
        let scope = scope_id(&mut code.out, scope_within(space, scope));
        Ok(code.atomic(op, pointer.id, scope, instruction))
    }

    fn pointer(
        &mut self,
        code: &mut Emitter,
        space: Space,
        instruction: &Instruction,
        shape: Shape,
        sharing: Sharing,
    ) -> Result<Pointer, Unsupported> {
        let (address, writes) = (
            instruction.args[0],
            !matches!(instruction.op, ir::Op::Load(_)),
        );
        match space {
            Space::Global => {
                let address = code.id(address);
                let address = self.check_address(&mut code.out, address, shape);
                Ok(self.global_pointer(&mut code.out, address, shape, sharing))
            }
            Space::Shared => Ok(self.shared_pointer(code, address, shape, sharing, writes)),
            _ => Err(Unsupported("an access to a space that was not resolved")),
        }
    }
}

impl Pointer {
    pub fn load(self, out: &mut Writer) -> Vec<Word> {
        let ty = out.ty(self.shape);
        let loaded = if let Some(operands) = self.atomic_operands(out) {
            out.instruction(Op::AtomicLoad, ty, operands)
        } else {
            let mut operands = ids(&[self.id]);
            operands.extend(self.memory_operands(out, MemoryAccess::MAKE_POINTER_VISIBLE));
            out.instruction(Op::Load, ty, operands)
        };
        out.elements(self.shape, loaded)
    }

    pub fn store(self, out: &mut Writer, elements: &[Word]) {
        let value = out.composite(self.shape, elements);
        if let Some(mut operands) = self.atomic_operands(out) {
            operands.push(Operand::IdRef(value));
            out.effect(Op::AtomicStore, operands);
        } else {
            let mut operands = ids(&[self.id, value]);
            operands.extend(self.memory_operands(out, MemoryAccess::MAKE_POINTER_AVAILABLE));
            out.effect(Op::Store, operands);
        }
    }

    /// A volatile access is atomic where Vulkan has an atomic of its shape. A vector stays one
    /// access, since programs publish a flag and a value that way.
    fn atomic_operands(self, out: &mut Writer) -> Option<Vec<Operand>> {
        let Some(Sharing::Volatile(scope)) = self.sharing else {
            return None;
        };
        match (self.shape.scalar.bits(), self.shape.count) {
            (32, 1) => {}
            (64, 1) => out.require(Capability::Int64Atomics),
            _ => return None,
        }
        let semantics = out.u32(MemorySemantics::VOLATILE.bits());
        Some(ids(&[self.id, scope_id(out, scope), semantics]))
    }

    fn memory_operands(self, out: &mut Writer, coherence: MemoryAccess) -> Vec<Operand> {
        // Barriers and fences order only the accesses that are marked non-private.
        let ordered = MemoryAccess::NON_PRIVATE_POINTER;
        let (flags, scope) = match self.sharing {
            None | Some(Sharing::ReadOnly) => (MemoryAccess::NONE, None),
            Some(Sharing::Plain) => (ordered, None),
            Some(Sharing::Volatile(scope)) => {
                (ordered | coherence | MemoryAccess::VOLATILE, Some(scope))
            }
        };
        let mut operands = vec![
            Operand::MemoryAccess(flags | MemoryAccess::ALIGNED),
            Operand::LiteralBit32(self.shape.bytes()),
        ];
        operands.extend(scope.map(|scope| Operand::IdScope(scope_id(out, scope))));
        operands
    }
}
