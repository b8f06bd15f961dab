//! A module, written a function at a time, whose types, constants and capabilities appear on first use.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Operand};
use rspirv::spirv::{Capability, Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem;
use zluda_ptx::ir::Type;

/// A number of that many bits, or a truth value. Integers have no sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int(u32),
    Float(u32),
}

pub const F32: Scalar = Scalar::Float(32);
pub const F64: Scalar = Scalar::Float(64);
pub const U32: Scalar = Scalar::Int(32);
pub const U64: Scalar = Scalar::Int(64);

/// A scalar, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub scalar: Scalar,
    pub count: u32,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(bits) | Scalar::Float(bits) => bits,
        }
    }

    pub fn times(self, count: u32) -> Shape {
        Shape {
            scalar: self,
            count,
        }
    }
}

impl Shape {
    pub fn bytes(self) -> u32 {
        self.scalar.bits() / 8 * self.count
    }
}

impl From<Type> for Scalar {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Pred => Scalar::Bool,
            Type::I32 | Type::I64 => Scalar::Int(ty.bits()),
            Type::F32 | Type::F64 => Scalar::Float(ty.bits()),
        }
    }
}

impl From<Scalar> for Shape {
    fn from(scalar: Scalar) -> Self {
        scalar.times(1)
    }
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

pub struct Writer {
    /// Holds everything outside the function being written.
    pub module: Builder,
    parameters: Vec<dr::Instruction>,
    blocks: Vec<dr::Block>,
    label: Word,
    types: FxHashMap<Shape, Word>,
    pointers: FxHashMap<(StorageClass, Word), Word>,
    constants: FxHashMap<(Scalar, u64), Word>,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<&'static str>,
    /// The module-level variables, which the entry point must list.
    pub variables: Vec<Word>,
}

impl Writer {
    pub fn new() -> Self {
        let mut writer = Writer {
            module: Builder::new(),
            parameters: Vec::new(),
            blocks: Vec::new(),
            label: 0,
            types: FxHashMap::default(),
            pointers: FxHashMap::default(),
            constants: FxHashMap::default(),
            capabilities: FxHashSet::default(),
            extensions: FxHashSet::default(),
            variables: Vec::new(),
        };
        let entry = writer.id();
        writer.begin_block(entry);
        writer
    }

    pub fn id(&mut self) -> Word {
        self.module.id()
    }

    pub fn require(&mut self, capability: Capability) {
        if self.capabilities.insert(capability) {
            self.module.capability(capability);
        }
    }

    pub fn require_extension(&mut self, name: &'static str, capability: Capability) {
        if self.extensions.insert(name) {
            self.module.extension(name);
        }
        self.require(capability);
    }

    pub fn ty(&mut self, shape: impl Into<Shape>) -> Word {
        let shape = shape.into();
        if let Some(&id) = self.types.get(&shape) {
            return id;
        }
        match shape.scalar {
            Scalar::Int(8) => self.require(Capability::Int8),
            Scalar::Int(16) => self.require(Capability::Int16),
            Scalar::Int(64) => self.require(Capability::Int64),
            Scalar::Float(16) => self.require(Capability::Float16),
            Scalar::Float(64) => self.require(Capability::Float64),
            _ => {}
        }
        let id = match shape.scalar {
            scalar if shape.count > 1 => {
                let element = self.ty(scalar);
                self.module.type_vector(element, shape.count)
            }
            Scalar::Bool => self.module.type_bool(),
            Scalar::Int(bits) => self.module.type_int(bits, 0),
            Scalar::Float(bits) => self.module.type_float(bits, None),
        };
        self.types.insert(shape, id);
        id
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        let declare = || self.module.type_pointer(None, class, pointee);
        *self
            .pointers
            .entry((class, pointee))
            .or_insert_with(declare)
    }

    /// A new type, distinct from all others so that it can have its own layout.
    pub fn array_type(&mut self, element: Shape, length: u32) -> Word {
        let (id, element, length) = (self.id(), self.ty(element), self.u32(length));
        self.module.type_array_id(Some(id), element, length)
    }

    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Word {
        let ty = self.ty(scalar);
        let declare = || match scalar.bits() {
            1 if bits == 0 => self.module.constant_false(ty),
            1 => self.module.constant_true(ty),
            64 => self.module.constant_bit64(ty, bits),
            _ => self.module.constant_bit32(ty, bits as u32),
        };
        *self.constants.entry((scalar, bits)).or_insert_with(declare)
    }

    pub fn u32(&mut self, value: u32) -> Word {
        self.constant(U32, value.into())
    }

    pub fn undefined(&mut self, scalar: Scalar) -> Word {
        let ty = self.ty(scalar);
        self.module.undef(ty, None)
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Word) -> Word {
        let pointer = self.pointer_type(class, pointee);
        if class == StorageClass::Function {
            let (id, class) = (self.id(), vec![Operand::StorageClass(class)]);
            let variable = dr::Instruction::new(Op::Variable, Some(pointer), Some(id), class);
            self.blocks[0].instructions.insert(0, variable);
            return id;
        }
        let id = self.module.variable(pointer, None, class, None);
        self.variables.push(id);
        id
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration) {
        self.module.decorate(id, decoration, []);
    }

    pub fn begin_block(&mut self, label: Word) {
        self.label = label;
        self.blocks.push(dr::Block {
            label: Some(dr::Instruction::new(Op::Label, None, Some(label), vec![])),
            instructions: Vec::new(),
        });
    }

    /// The label of the block being written.
    pub fn label(&self) -> Word {
        self.label
    }

    /// The position of the block being written, for [`Writer::extend_phis`].
    pub fn position(&self) -> usize {
        self.blocks.len() - 1
    }

    /// Gives the phis that open an earlier block their values for an edge from the present one.
    pub fn extend_phis(&mut self, position: usize, values: &[Word]) {
        for (phi, &value) in self.blocks[position].instructions.iter_mut().zip(values) {
            phi.operands.extend(ids(&[value, self.label]));
        }
    }

    fn push(&mut self, instruction: dr::Instruction) {
        let position = self.position();
        self.blocks[position].instructions.push(instruction);
    }

    /// Appends an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(dr::Instruction::new(op, None, None, operands));
    }

    /// Appends an instruction with a result of any type and operands of any kind.
    pub fn instruction(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.push(dr::Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    pub fn op(&mut self, op: Op, shape: impl Into<Shape>, args: &[Word]) -> Word {
        let ty = self.ty(shape);
        self.instruction(op, ty, ids(args))
    }

    /// Appends an operation whose second operand is a constant of the result's type.
    pub fn op_with(&mut self, op: Op, scalar: Scalar, value: Word, constant: u64) -> Word {
        let constant = self.constant(scalar, constant);
        self.op(op, scalar, &[value, constant])
    }

    pub fn extract(&mut self, scalar: Scalar, composite: Word, index: u32) -> Word {
        let ty = self.ty(scalar);
        let operands = vec![Operand::IdRef(composite), Operand::LiteralBit32(index)];
        self.instruction(Op::CompositeExtract, ty, operands)
    }

    pub fn pack(&mut self, low: Word, high: Word) -> Word {
        let halves = self.op(Op::CompositeConstruct, U32.times(2), &[low, high]);
        self.op(Op::Bitcast, U64, &[halves])
    }

    /// Keeps the bits: reinterprets them, or truncates or zero-extends an integer.
    pub fn cast(&mut self, value: Word, from: Scalar, to: Scalar) -> Word {
        if from == to {
            value
        } else if from.bits() == to.bits() {
            self.op(Op::Bitcast, to, &[value])
        } else {
            self.op(Op::UConvert, to, &[value])
        }
    }

    pub fn extended(&mut self, set: Word, name: u32, shape: Shape, args: &[Word]) -> Word {
        let ty = self.ty(shape);
        let mut operands = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(name)];
        operands.extend(ids(args));
        self.instruction(Op::ExtInst, ty, operands)
    }

    /// Gives the function being written one more parameter.
    pub fn parameter(&mut self, ty: Word) -> Word {
        let id = self.id();
        let parameter = dr::Instruction::new(Op::FunctionParameter, Some(ty), Some(id), vec![]);
        self.parameters.push(parameter);
        id
    }

    /// Ends the function being written, gives it that id, and starts another.
    pub fn end_function(
        &mut self,
        id: Word,
        control: FunctionControl,
        result: Option<(Scalar, Word)>,
    ) {
        let ty = if let Some((scalar, value)) = result {
            self.effect(Op::ReturnValue, ids(&[value]));
            self.ty(scalar)
        } else {
            self.effect(Op::Return, vec![]);
            self.module.type_void()
        };
        let parameters = mem::take(&mut self.parameters);
        let types = parameters.iter().filter_map(|each| each.result_type);
        let operands = vec![
            Operand::FunctionControl(control),
            Operand::IdRef(self.module.type_function(ty, types)),
        ];
        self.module.module_mut().functions.push(dr::Function {
            def: Some(dr::Instruction::new(
                Op::Function,
                Some(ty),
                Some(id),
                operands,
            )),
            end: Some(dr::Instruction::new(Op::FunctionEnd, None, None, vec![])),
            parameters,
            blocks: mem::take(&mut self.blocks),
        });
        let entry = self.id();
        self.begin_block(entry);
    }

    pub fn finish(self) -> Vec<u32> {
        self.module.module().assemble()
    }
}
