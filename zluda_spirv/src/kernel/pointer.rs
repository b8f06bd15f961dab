//! A typed pointer, and the loads and stores through it.

use super::synchronization::order;
use crate::writer::{Scalar, Shape, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{MemoryAccess, MemorySemantics, Op, StorageClass, Word};
use zluda_ptx::ir::{Scope, Sharing};

pub const BYTE: Scalar = Scalar::Int(8);

/// The alignment that the IR promises for the start of a space.
pub const SPACE_ALIGNMENT: u32 = 16;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub id: Word,
    class: StorageClass,
    shape: Shape,
}

impl Pointer {
    pub fn cast(out: &mut Writer, op: Op, class: StorageClass, from: Word, shape: Shape) -> Self {
        let pointee = out.ty(shape);
        let ty = out.pointer_type(class, pointee);
        let id = out.instruction(op, ty, ids(&[from]));
        Pointer { id, class, shape }
    }

    pub fn global(out: &mut Writer, address: Word, shape: Shape) -> Self {
        let class = StorageClass::CrossWorkgroup;
        Pointer::cast(out, Op::ConvertUToPtr, class, address, shape)
    }

    /// Takes a pointer to bytes.
    pub fn bytes(class: StorageClass, id: Word) -> Self {
        Pointer {
            id,
            class,
            shape: BYTE.into(),
        }
    }

    /// Moves by a signed number of elements.
    pub fn step(self, out: &mut Writer, count: Word) -> Self {
        let pointee = out.ty(self.shape);
        let ty = out.pointer_type(self.class, pointee);
        let id = out.instruction(Op::PtrAccessChain, ty, ids(&[self.id, count]));
        Pointer { id, ..self }
    }

    pub fn to(self, out: &mut Writer, shape: Shape) -> Self {
        match shape == self.shape {
            true => self,
            false => Pointer::cast(out, Op::Bitcast, self.class, self.id, shape),
        }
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
