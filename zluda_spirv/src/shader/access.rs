//! Loads, stores and atomics, in whichever space.

use super::Generator;
use super::synchronization::scope_id;
use crate::Unsupported;
use crate::emitter::Emitter;
use crate::writer::{Scalar, Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Word};
use zluda_ptx::ir::{self, Access, Atomic, Instruction, Scope, Sharing, Space, Value};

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
        for (&result, element) in results.iter().zip(elements) {
            let id = code.out.cast(element, shape.scalar, code.scalar(result));
            code.define(result, id);
        }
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
        let element = |&value: &Value| {
            let id = code.id(value);
            code.out.cast(id, code.scalar(value), shape.scalar)
        };
        let elements: Vec<Word> = values.iter().map(element).collect();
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
        const FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";
        let scalar = code.scalar(instruction.results[0]);
        let sharing = Sharing::Volatile(scope);
        let pointer = self.pointer(code, space, instruction, scalar.into(), sharing)?;
        let values = code.ids(&instruction.args[1..]);
        let out = &mut code.out;
        match scalar {
            Scalar::Int(64) => out.require(Capability::Int64Atomics),
            Scalar::Float(32) => out.require_extension(FLOAT_ADD, Capability::AtomicFloat32AddEXT),
            Scalar::Float(64) => out.require_extension(FLOAT_ADD, Capability::AtomicFloat64AddEXT),
            _ => {}
        }
        let scope = scope_id(
            out,
            if space == Space::Shared {
                Scope::Block
            } else {
                scope
            },
        );
        let relaxed = out.u32(MemorySemantics::RELAXED.bits());
        let mut operands = vec![pointer.id, scope, relaxed];
        if op == Atomic::CompareExchange {
            operands.push(relaxed);
        }
        // SPIR-V takes the new value before the expected one.
        operands.extend(values.iter().rev());
        Ok(out.op(atomic_opcode(op), scalar, &operands))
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

/// Memory holds integers, whatever the types of the values that pass through it.
fn shape_of(access: Access, values: &[Value]) -> Shape {
    Scalar::Int(u32::from(access.element_size) * 8).times(values.len() as u32)
}

fn atomic_opcode(op: Atomic) -> Op {
    match op {
        Atomic::Add => Op::AtomicIAdd,
        Atomic::And => Op::AtomicAnd,
        Atomic::Or => Op::AtomicOr,
        Atomic::Xor => Op::AtomicXor,
        Atomic::MinS => Op::AtomicSMin,
        Atomic::MinU => Op::AtomicUMin,
        Atomic::MaxS => Op::AtomicSMax,
        Atomic::MaxU => Op::AtomicUMax,
        Atomic::Exchange => Op::AtomicExchange,
        Atomic::CompareExchange => Op::AtomicCompareExchange,
        Atomic::FAdd => Op::AtomicFAddEXT,
    }
}

impl Pointer {
    pub fn load(self, out: &mut Writer) -> Vec<Word> {
        let Shape { scalar, count } = self.shape;
        let ty = out.ty(self.shape);
        let loaded = if let Some(operands) = self.atomic_operands(out) {
            out.instruction(Op::AtomicLoad, ty, operands)
        } else {
            let mut operands = ids(&[self.id]);
            operands.extend(self.memory_operands(out, MemoryAccess::MAKE_POINTER_VISIBLE));
            out.instruction(Op::Load, ty, operands)
        };
        if count == 1 {
            return vec![loaded];
        }
        (0..count)
            .map(|index| out.extract(scalar, loaded, index))
            .collect()
    }

    pub fn store(self, out: &mut Writer, elements: &[Word]) {
        let value = match elements {
            &[single] => single,
            _ => out.op(Op::CompositeConstruct, self.shape, elements),
        };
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
