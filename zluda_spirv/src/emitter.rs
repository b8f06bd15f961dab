//! Walks a function: names its values and writes its control flow.

use crate::Unsupported;
use crate::writer::{Scalar, Writer, ids};
use cranelift_entity::SecondaryMap;
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};
use zluda_ptx::ir::{Arm, Function, If, Instruction, Loop, Source, Statement, Value};

/// What differs between the consumers of SPIR-V.
pub trait Environment {
    /// Writes an instruction that core SPIR-V has no single form for, and defines its results.
    fn emit(&mut self, code: &mut Emitter, instruction: &Instruction) -> Result<(), Unsupported>;

    /// Keeps a floating-point result from being fused or reassociated.
    fn keep_exact(&mut self, out: &mut Writer, result: Word);
}

pub struct Emitter<'a> {
    pub out: Writer,
    pub function: &'a Function,
    ids: SecondaryMap<Value, Word>,
    definitions: SecondaryMap<Value, Option<&'a Instruction>>,
}

impl<'a> Emitter<'a> {
    pub fn new(function: &'a Function) -> Self {
        Emitter {
            out: Writer::new(),
            function,
            ids: SecondaryMap::new(),
            definitions: SecondaryMap::new(),
        }
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.function.ty(value).into()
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

    pub fn statements(
        &mut self,
        environment: &mut impl Environment,
        statements: &'a [Statement],
    ) -> Result<(), Unsupported> {
        statements.iter().try_for_each(|statement| match statement {
            Statement::Instruction(instruction) => self.instruction(environment, instruction),
            Statement::If(branch) => self.branch(environment, branch),
            Statement::Loop(repeated) => self.repeat(environment, repeated),
        })
    }

    fn instruction(
        &mut self,
        environment: &mut impl Environment,
        instruction: &'a Instruction,
    ) -> Result<(), Unsupported> {
        match self.arithmetic(environment, instruction) {
            Some(id) => self.define(instruction.results[0], id),
            None => environment.emit(self, instruction)?,
        }
        for &result in &instruction.results {
            self.definitions[result] = Some(instruction);
        }
        Ok(())
    }

    /// Only here does an undefined number stay undefined, which saves a move. Compilers take a
    /// branch on an undefined condition as unreachable, so a predicate never does.
    fn phi_inputs(&mut self, values: &[Value]) -> Vec<Word> {
        let input = |&value: &Value| match self.scalar(value) {
            Scalar::Bool => self.id(value),
            scalar if self.function.is_undefined(value) => self.out.undefined(scalar),
            _ => self.id(value),
        };
        values.iter().map(input).collect()
    }

    /// Opens a block with a phi for each result, given each predecessor's label and values.
    fn join(&mut self, label: Word, results: &[Value], edges: &[(Word, Vec<Word>)]) {
        self.out.begin_block(label);
        for (index, &result) in results.iter().enumerate() {
            let pairs = edges
                .iter()
                .flat_map(|(from, values)| [values[index], *from]);
            let phi = self
                .out
                .op(Op::Phi, self.scalar(result), &pairs.collect::<Vec<_>>());
            self.define(result, phi);
        }
    }

    fn branch(
        &mut self,
        environment: &mut impl Environment,
        branch: &'a If,
    ) -> Result<(), Unsupported> {
        let [then, otherwise, merge] = [(); 3].map(|()| self.out.id());
        let condition = self.id(branch.condition);
        self.out.begin_selection(condition, then, otherwise, merge);
        let mut arm = |label, arm: &'a Arm| {
            self.out.begin_block(label);
            self.statements(environment, &arm.body)?;
            self.out.jump(merge);
            Ok((self.out.label(), self.phi_inputs(&arm.yields)))
        };
        let edges = [arm(then, &branch.then)?, arm(otherwise, &branch.otherwise)?];
        self.join(merge, &branch.results, &edges);
        Ok(())
    }

    fn repeat(
        &mut self,
        environment: &mut impl Environment,
        repeated: &'a Loop,
    ) -> Result<(), Unsupported> {
        let [header, body, latch, merge] = [(); 4].map(|()| self.out.id());
        let entry = (self.out.label(), self.phi_inputs(&repeated.initial));
        self.out.jump(header);
        self.join(header, &repeated.params, &[entry]);
        let phis = self.out.position();
        let mut operands = ids(&[merge, latch]);
        operands.push(Operand::LoopControl(LoopControl::NONE));
        self.out.effect(Op::LoopMerge, operands);
        self.out.jump(body);

        self.out.begin_block(body);
        self.statements(environment, &repeated.body)?;
        self.out.jump(latch);

        self.out.begin_block(latch);
        let next = self.phi_inputs(&repeated.next);
        self.out.extend_phis(phis, &next);
        let again = self.id(repeated.repeat);
        self.out
            .effect(Op::BranchConditional, ids(&[again, header, merge]));

        // The latch is the only way out, so the body's values dominate what follows.
        self.out.begin_block(merge);
        for (&result, &value) in repeated.results.iter().zip(&repeated.yields) {
            let id = self.id(value);
            self.define(result, id);
        }
        Ok(())
    }
}

impl Writer {
    fn jump(&mut self, label: Word) {
        self.effect(Op::Branch, ids(&[label]));
    }

    fn begin_selection(&mut self, condition: Word, then: Word, otherwise: Word, merge: Word) {
        let control = Operand::SelectionControl(SelectionControl::NONE);
        self.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), control]);
        self.effect(Op::BranchConditional, ids(&[condition, then, otherwise]));
    }

    /// Has the lanes for which the condition holds run what `body` writes.
    pub fn when(&mut self, condition: Word, body: impl FnOnce(&mut Writer)) {
        let [then, merge] = [(); 2].map(|()| self.id());
        self.begin_selection(condition, then, merge, merge);
        self.begin_block(then);
        body(self);
        self.jump(merge);
        self.begin_block(merge);
    }
}
