//! Loads, stores and atomics, in whichever space.

use super::Generator;
use super::synchronization::scope_id;
use crate::Unsupported;
use crate::emitter::Emitter;
use crate::memory::{scope_within, shape_of};
use crate::writer::{Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Word};
use zluda_ptx::ir::{Access, Atomic, Instruction, Scope, Sharing, Space};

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
            _ => {
                let load = |code: &mut Emitter, from: Pointer| Some(from.load_whole(&mut code.out));
                let loaded = self.access(code, instruction, shape, access.sharing, load)?;
                code.out
                    .elements(shape, loaded.expect("a load has a result"))
            }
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
            self.access(code, instruction, shape, access.sharing, |code, to| {
                to.store(&mut code.out, &elements);
                None
            })?;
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
    ) -> Result<Option<Word>, Unsupported> {
        let scalar = code.scalar(instruction.results[0]);
        let sharing = Sharing::Volatile(scope);
        let scope = scope_id(&mut code.out, scope_within(space, scope));
        self.access(
            code,
            instruction,
            scalar.into(),
            sharing,
            |code, pointer| Some(code.atomic(op, pointer.id, scope, instruction)),
        )
    }

    /// Has `access` use the instruction's global or shared memory, and gives what that gives.
    fn access(
        &mut self,
        code: &mut Emitter,
        instruction: &Instruction,
        shape: Shape,
        sharing: Sharing,
        access: impl Fn(&mut Emitter, Pointer) -> Option<Word>,
    ) -> Result<Option<Word>, Unsupported> {
        match instruction.op.space() {
            Some(Space::Global) => {
                let address = code.id(instruction.args[0]);
                let address = self.check_address(&mut code.out, address, shape);
                let pointer = self.global_pointer(&mut code.out, address, shape, sharing);
                Ok(access(code, pointer))
            }
            Some(Space::Shared) => {
                Ok(self.access_shared(code, instruction, shape, sharing, access))
            }
            _ => Err(Unsupported("an access to a space that was not resolved")),
        }
    }
}

impl Pointer {
    pub fn load(self, out: &mut Writer) -> Vec<Word> {
        let loaded = self.load_whole(out);
        out.elements(self.shape, loaded)
    }

    fn load_whole(self, out: &mut Writer) -> Word {
        let ty = out.ty(self.shape);
        if let Some(operands) = self.atomic_operands(out) {
            out.instruction(Op::AtomicLoad, ty, operands)
        } else {
            let mut operands = ids(&[self.id]);
            operands.extend(self.memory_operands(out, MemoryAccess::MAKE_POINTER_VISIBLE));
            out.instruction(Op::Load, ty, operands)
        }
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
