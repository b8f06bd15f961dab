//! The state of one function's translation: the name and the origin of each value.

use crate::Unsupported;
use crate::unrolling::Unrolling;
use crate::writer::{Scalar, U64, Writer};
use cranelift_entity::SecondaryMap;
use rspirv::spirv::Word;
use zluda_ptx::ir::{Function, Instruction, Source, Type, Value};

/// What differs between the consumers of SPIR-V.
pub trait Environment {
    /// Writes an instruction that core SPIR-V has no single form for, and defines its results.
    fn emit(&mut self, code: &mut Emitter, instruction: &Instruction) -> Result<(), Unsupported>;

    /// Gives an instruction's one result, where the environment has a better way to it than the usual.
    fn shortcut(&mut self, code: &mut Emitter, instruction: &Instruction) -> Option<Word>;

    /// Keeps a floating-point result from being fused or reassociated.
    fn keep_exact(&mut self, out: &mut Writer, result: Word);
}

/// The choices in what is otherwise written alike.
#[derive(Clone, Copy)]
pub struct Style {
    pub unrolling: Unrolling,
    /// Puts a warp operation at both ends of a loop's body. LLVM would otherwise lead the paths
    /// through it separately into, round and out of the loop, and their lanes might never meet.
    pub pins_loops: bool,
    /// `OpUndef` is some value, and gives the compiler no licence beyond that.
    pub undefined_values: bool,
    /// No instruction computes with an `F64`, and the module must not name that type.
    pub doubles_as_integers: bool,
}

pub struct Emitter<'a> {
    pub out: Writer,
    pub style: Style,
    pub function: &'a Function,
    ids: SecondaryMap<Value, Word>,
    definitions: SecondaryMap<Value, Option<&'a Instruction>>,
}

impl<'a> Emitter<'a> {
    pub fn new(out: Writer, function: &'a Function, style: Style) -> Self {
        Emitter {
            out,
            style,
            function,
            ids: SecondaryMap::new(),
            definitions: SecondaryMap::new(),
        }
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        match self.function.ty(value) {
            Type::F64 if self.style.doubles_as_integers => U64,
            ty => ty.into(),
        }
    }

    pub fn id(&mut self, value: Value) -> Word {
        match self.function.values[value].source {
            Source::Constant(bits) => self.out.constant(self.scalar(value), bits),
            Source::Undefined => self.out.constant(self.scalar(value), 0),
            Source::Computed => self.ids[value],
        }
    }

    pub fn ids(&mut self, values: &[Value]) -> Vec<Word> {
        values.iter().map(|&value| self.id(value)).collect()
    }

    pub fn define(&mut self, value: Value, id: Word) {
        self.ids[value] = id;
    }

    /// The instruction that computed a value, if one did.
    pub fn definition(&self, value: Value) -> Option<&'a Instruction> {
        self.definitions[value]
    }

    pub fn instruction(
        &mut self,
        environment: &mut impl Environment,
        instruction: &'a Instruction,
    ) -> Result<(), Unsupported> {
        let shortcut = environment.shortcut(self, instruction);
        match shortcut.or_else(|| self.arithmetic(environment, instruction)) {
            Some(id) => self.define(instruction.results[0], id),
            None => environment.emit(self, instruction)?,
        }
        for &result in &instruction.results {
            self.definitions[result] = Some(instruction);
        }
        Ok(())
    }
}
