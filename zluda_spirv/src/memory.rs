//! What is alike in accesses to memory, however their pointers are made.

use crate::emitter::Emitter;
use crate::writer::{Scalar, Shape, Writer};
use rspirv::spirv::{Capability, MemorySemantics, Op, Word};
use zluda_ptx::ir::{Access, Atomic, Instruction, Scope, Space, Value};

impl Emitter<'_> {
    pub fn define_loaded(&mut self, results: &[Value], shape: Shape, elements: &[Word]) {
        for (&result, &element) in results.iter().zip(elements) {
            let id = self.out.cast(element, shape.scalar, self.scalar(result));
            self.define(result, id);
        }
    }

    pub fn stored(&mut self, values: &[Value], shape: Shape) -> Vec<Word> {
        let element = |&value: &Value| {
            let id = self.id(value);
            self.out.cast(id, self.scalar(value), shape.scalar)
        };
        values.iter().map(element).collect()
    }

    pub fn atomic(
        &mut self,
        op: Atomic,
        pointer: Word,
        scope: Word,
        instruction: &Instruction,
    ) -> Word {
        const FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";
        let scalar = self.scalar(instruction.results[0]);
        let values = self.ids(&instruction.args[1..]);
        let out = &mut self.out;
        match scalar {
            Scalar::Int(64) => out.require(Capability::Int64Atomics),
            Scalar::Float(32) => out.require_extension(FLOAT_ADD, Capability::AtomicFloat32AddEXT),
            Scalar::Float(64) => out.require_extension(FLOAT_ADD, Capability::AtomicFloat64AddEXT),
            _ => {}
        }
        let relaxed = out.u32(MemorySemantics::RELAXED.bits());
        let mut operands = vec![pointer, scope, relaxed];
        if op == Atomic::CompareExchange {
            operands.push(relaxed);
        }
        // SPIR-V takes the new value before the expected one.
        operands.extend(values.iter().rev());
        out.op(atomic_opcode(op), scalar, &operands)
    }
}

impl Writer {
    pub fn elements(&mut self, shape: Shape, value: Word) -> Vec<Word> {
        if shape.count == 1 {
            return vec![value];
        }
        let element = |index| self.extract(shape.scalar, value, index);
        (0..shape.count).map(element).collect()
    }

    pub fn composite(&mut self, shape: Shape, elements: &[Word]) -> Word {
        match elements {
            &[single] => single,
            _ => self.op(Op::CompositeConstruct, shape, elements),
        }
    }
}

/// No thread outside the block reaches its shared memory.
pub fn scope_within(space: Space, scope: Scope) -> Scope {
    match space {
        Space::Shared => Scope::Block,
        _ => scope,
    }
}

/// Memory holds integers, whatever the types of the values that pass through it.
pub fn shape_of(access: Access, values: &[Value]) -> Shape {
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
