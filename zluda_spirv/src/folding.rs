//! Which values a driver's compiler might turn into constants, by unrolling loops, threading
//! branches or promoting local memory.
//!
//! Values from other memory count as unknown: whatever could be forwarded from a store, the
//! compiler that wrote the PTX has forwarded already.

use cranelift_entity::SecondaryMap;
use zluda_ptx::ir::{Function, Op, Source, Space, Special, Statement, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folding {
    #[default]
    Never,
    /// At most to a float zero or one, whose products are exact.
    ToTrivial,
    ToAnything,
}

pub struct Foldings<'a> {
    function: &'a Function,
    computed: SecondaryMap<Value, Folding>,
    changed: bool,
}

impl<'a> Foldings<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut foldings = Foldings {
            function,
            computed: SecondaryMap::new(),
            changed: true,
        };
        while std::mem::take(&mut foldings.changed) {
            function
                .body
                .iter()
                .for_each(|statement| foldings.visit(statement));
        }
        foldings
    }

    pub fn of(&self, value: Value) -> Folding {
        let is_float = self.function.ty(value) == Type::F32;
        match self.function.values[value].source {
            Source::Constant(bits)
                if is_float && [0.0, 1.0].contains(&f32::from_bits(bits as u32).abs()) =>
            {
                Folding::ToTrivial
            }
            Source::Constant(_) => Folding::ToAnything,
            Source::Undefined => Folding::Never,
            Source::Computed => self.computed[value],
        }
    }

    fn raise(&mut self, value: Value, folding: Folding) {
        if self.computed[value] < folding {
            self.computed[value] = folding;
            self.changed = true;
        }
    }

    fn merge(&mut self, results: &[Value], inputs: &[Value]) {
        for (&result, &input) in results.iter().zip(inputs) {
            self.raise(result, self.of(input));
        }
    }

    fn visit(&mut self, statement: &Statement) {
        if let Statement::Loop(repeated) = statement {
            self.merge(&repeated.params, &repeated.initial);
        }
        statement.children().for_each(|child| self.visit(child));
        match statement {
            Statement::If(branch) => {
                self.merge(&branch.results, &branch.then.yields);
                self.merge(&branch.results, &branch.otherwise.yields);
            }
            Statement::Loop(repeated) => {
                self.merge(&repeated.params, &repeated.next);
                self.merge(&repeated.results, &repeated.yields);
            }
            Statement::Instruction(instruction) => {
                let folding = self.result(instruction.op, &instruction.args);
                instruction
                    .results
                    .iter()
                    .for_each(|&result| self.raise(result, folding));
            }
        }
    }

    fn result(&self, op: Op, args: &[Value]) -> Folding {
        let folds = match op {
            Op::Select => return self.of(args[1]).max(self.of(args[2])),
            Op::Load(access) => access.space == Space::Local,
            Op::Special(special) => matches!(special, Special::BlockSize(_)),
            _ => op.is_pure(),
        };
        if folds && args.iter().all(|&arg| self.of(arg) != Folding::Never) {
            Folding::ToAnything
        } else {
            Folding::Never
        }
    }
}
