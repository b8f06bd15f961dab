//! Loads, stores and atomics, in whichever space.

use super::Generator;
use super::synchronization::{order, scope_id};
use crate::Unsupported;
use crate::emitter::Emitter;
use crate::memory::{scope_within, shape_of};
use crate::writer::{Scalar, Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, MemoryAccess, MemorySemantics, Op, StorageClass, Word};
use zluda_ptx::ir::{
    self, Access, Atomic, Function, Instruction, Scope, Sharing, Space, Statement, Value,
};

const BYTE: Scalar = Scalar::Int(8);

/// The alignment that the IR promises for the start of a space.
const SPACE_ALIGNMENT: u32 = 16;

#[derive(Clone, Copy)]
pub struct Pointer {
    id: Word,
    class: StorageClass,
    shape: Shape,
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
        let elements = if access.space == Space::Param
            && let Some(elements) = self.passed_by_value(code, address, shape)
        {
            elements
        } else {
            let pointer = self.pointer(code, access.space, address, shape)?;
            pointer.load(&mut code.out, access.sharing)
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
        let pointer = self.pointer(code, access.space, address, shape)?;
        pointer.store(&mut code.out, access.sharing, &elements);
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
        let shape = code.scalar(instruction.results[0]).into();
        let pointer = self.pointer(code, space, instruction.args[0], shape)?;
        let scope = scope_id(&mut code.out, scope_within(space, scope));
        Ok(code.atomic(op, pointer.id, scope, instruction))
    }

    fn pointer(
        &mut self,
        code: &mut Emitter,
        space: Space,
        address: Value,
        shape: Shape,
    ) -> Result<Pointer, Unsupported> {
        let address = code.id(address);
        let out = &mut code.out;
        Ok(match (space, self.local) {
            (Space::Global, _) => Pointer::global(out, address, shape),
            (Space::Param, _) => {
                let address = self.buffered_address(out, address);
                Pointer::global(out, address, shape)
            }
            (Space::Shared, _) => self.shared_pointer(out, address, shape),
            (Space::Local, Some(start)) => {
                Pointer::within(out, StorageClass::Function, start, address, shape)
            }
            _ => return Err(Unsupported("an access to a space that was not resolved")),
        })
    }

    pub(super) fn shared_pointer(&self, out: &mut Writer, offset: Word, shape: Shape) -> Pointer {
        let start = self.arguments.shared;
        Pointer::within(out, StorageClass::Workgroup, start, offset, shape)
    }

    /// Declares local memory, and clears what is loaded from fixed offsets. LLVM can tell where
    /// such a load comes before any store, and would take a branch on it as unreachable.
    pub(super) fn declare_local(&mut self, out: &mut Writer, function: &Function) {
        const CLASS: StorageClass = StorageClass::Function;
        let (mut used, mut fixed) = (false, Vec::new());
        ir::walk(&function.body, &mut |statement| {
            if let Statement::Instruction(Instruction { op, args, results }) = statement
                && let ir::Op::Load(access) | ir::Op::Store(access) = *op
                && access.space == Space::Local
            {
                used = true;
                let shape = shape_of(access, results);
                let offset = function.constant(args[0]).filter(|&offset| {
                    shape.count > 0
                        && offset + u64::from(shape.bytes()) <= function.memory.local.into()
                });
                fixed.extend(offset.map(|offset| (offset as u32, shape)));
            }
        });
        if !used {
            return;
        }
        let array = out.array_type(BYTE.into(), function.memory.local.max(1));
        let variable = out.variable(CLASS, array);
        let alignment = Operand::LiteralBit32(SPACE_ALIGNMENT);
        out.module
            .decorate(variable, Decoration::Alignment, [alignment]);
        let start = Pointer::cast(out, Op::Bitcast, CLASS, variable, BYTE.into()).id;
        self.local = Some(start);
        fixed.sort_by_key(|&(offset, shape)| (offset, shape.bytes()));
        fixed.dedup();
        for (offset, shape) in fixed {
            let (offset, zero) = (out.u32(offset), out.constant(shape.scalar, 0));
            let zeros = vec![zero; shape.count as usize];
            Pointer::within(out, CLASS, start, offset, shape).store(out, Sharing::Plain, &zeros);
        }
    }
}

impl Pointer {
    fn cast(out: &mut Writer, op: Op, class: StorageClass, from: Word, shape: Shape) -> Self {
        let pointee = out.ty(shape);
        let ty = out.pointer_type(class, pointee);
        let id = out.instruction(op, ty, ids(&[from]));
        Pointer { id, class, shape }
    }

    pub fn global(out: &mut Writer, address: Word, shape: Shape) -> Self {
        let class = StorageClass::CrossWorkgroup;
        Pointer::cast(out, Op::ConvertUToPtr, class, address, shape)
    }

    /// `start` points to bytes.
    fn within(
        out: &mut Writer,
        class: StorageClass,
        start: Word,
        offset: Word,
        shape: Shape,
    ) -> Self {
        let byte = out.ty(BYTE);
        let to_byte = out.pointer_type(class, byte);
        let id = out.instruction(Op::PtrAccessChain, to_byte, ids(&[start, offset]));
        if shape == BYTE.into() {
            return Pointer { id, class, shape };
        }
        Pointer::cast(out, Op::Bitcast, class, id, shape)
    }

    pub fn load(self, out: &mut Writer, sharing: Sharing) -> Vec<Word> {
        self.pass_caches(out, sharing, MemorySemantics::ACQUIRE);
        let ty = out.ty(self.shape);
        let loaded = out.instruction(Op::Load, ty, self.operands(&[self.id], sharing));
        out.elements(self.shape, loaded)
    }

    pub fn store(self, out: &mut Writer, sharing: Sharing, elements: &[Word]) {
        let value = out.composite(self.shape, elements);
        out.effect(Op::Store, self.operands(&[self.id, value], sharing));
        self.pass_caches(out, sharing, MemorySemantics::RELEASE);
    }

    /// A volatile access may be served by a cache that other groups do not share. An atomic would
    /// not be, but there is none for vectors, nor on some devices for the host's memory.
    fn pass_caches(self, out: &mut Writer, sharing: Sharing, semantics: MemorySemantics) {
        if let Sharing::Volatile(scope @ (Scope::Device | Scope::System)) = sharing
            && self.class == StorageClass::CrossWorkgroup
        {
            order(
                out,
                scope,
                semantics | MemorySemantics::CROSS_WORKGROUP_MEMORY,
            );
        }
    }

    fn operands(self, first: &[Word], sharing: Sharing) -> Vec<Operand> {
        let mut flags = MemoryAccess::ALIGNED;
        flags.set(
            MemoryAccess::VOLATILE,
            matches!(sharing, Sharing::Volatile(_)),
        );
        let mut operands = ids(first);
        operands.push(Operand::MemoryAccess(flags));
        operands.push(Operand::LiteralBit32(
            self.shape.bytes().min(SPACE_ALIGNMENT),
        ));
        operands
    }
}
