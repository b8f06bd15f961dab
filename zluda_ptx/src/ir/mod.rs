//! A typed SSA form with structured control flow.
//!
//! A [`Function`] is what one thread of a kernel does. Its only control
//! flow is [`If`] and [`Loop`]: there is no jump, break or early return, and the lanes of a warp
//! that enter a statement together leave it together. A value is visible from its definition to
//! the end of the statement list that holds it, and gets out only as a result.

mod collective;
mod copying;
pub mod dataflow;
pub mod evaluate;
mod flush_mode;
pub mod interpret;
mod matrix;
mod op;
mod packed;
pub mod ranges;
mod text;
mod verify;
mod waits;
pub(crate) mod window;

pub use collective::{Collective, Direction, Vote};
pub use copying::Copying;
pub use flush_mode::can_flush;
pub use matrix::{Factors, Matrix, tile_element};
pub use op::*;
pub use packed::{HALF_NAN, Packed};

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Pred,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Type::Pred => 1,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    /// The value with all of the type's bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The integer type of a float's size; any other type itself.
    pub fn as_int(self) -> Type {
        match self {
            Type::F32 => Type::I32,
            Type::F64 => Type::I64,
            _ => self,
        }
    }

    /// The float type of an integer's size; any other type itself.
    pub fn as_float(self) -> Type {
        match self {
            Type::I32 => Type::F32,
            Type::I64 => Type::F64,
            _ => self,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(u32);
entity_impl!(Value, "v");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ValueData {
    pub ty: Type,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// The bits, zero-extended. Constants are visible everywhere.
    Constant(u64),
    /// Any value will do, such as the one that other lanes have. Visible everywhere.
    Undefined,
    /// A statement's result or a loop's parameter.
    Computed,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Function {
    /// May hold values that the body no longer mentions.
    pub values: PrimaryMap<Value, ValueData>,
    pub body: Vec<Statement>,
    pub memory: MemorySizes,
    /// What [`Op::Call`] calls, in a kernel that is large or prints. Each calls only those before it, has no callees
    /// of its own, and shares the kernel's memory. None has a barrier or warp operation, or waits
    /// for another thread.
    pub callees: Vec<Function>,
}

/// The sizes in bytes of the spaces that are addressed by offset. Each starts 16-byte aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MemorySizes {
    pub param: u32,
    pub local: u32,
    /// The static part. A launch's dynamic shared memory follows it directly.
    pub shared: u32,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Statement {
    Instruction(Instruction),
    If(Box<If>),
    Loop(Box<Loop>),
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub args: Values,
    pub results: Values,
}

/// Each lane runs one arm, whose yields become its results.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct If {
    pub condition: Value,
    pub then: Arm,
    pub otherwise: Arm,
    pub results: Vec<Value>,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Arm {
    pub body: Vec<Statement>,
    pub yields: Vec<Value>,
}

/// `params = initial; loop { body; if !repeat { results = yields; break } params = next }`
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Loop {
    pub initial: Vec<Value>,
    pub params: Vec<Value>,
    pub body: Vec<Statement>,
    pub repeat: Value,
    pub next: Vec<Value>,
    pub yields: Vec<Value>,
    pub results: Vec<Value>,
}

impl Function {
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.values[value].source {
            Source::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        self.values[value].source == Source::Undefined
    }

    /// Whether any instruction, at any depth or in a callee, passes the test.
    pub fn contains(&self, test: impl Fn(Op) -> bool + Copy) -> bool {
        let mut statements = self.with_callees().flat_map(|function| &function.body);
        statements.any(|statement| statement.contains(test))
    }

    pub fn with_callees(&self) -> impl Iterator<Item = &Function> {
        [self].into_iter().chain(&self.callees)
    }
}

impl Statement {
    pub fn results(&self) -> &[Value] {
        match self {
            Statement::Instruction(instruction) => &instruction.results,
            Statement::If(branch) => &branch.results,
            Statement::Loop(repeated) => &repeated.results,
        }
    }

    /// The values that the statement itself reads, as opposed to those inside it.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        use std::slice::from_ref;
        let lists: [&[Value]; 4] = match self {
            Statement::Instruction(instruction) => [&instruction.args, &[], &[], &[]],
            Statement::If(it) => [
                from_ref(&it.condition),
                &it.then.yields,
                &it.otherwise.yields,
                &[],
            ],
            Statement::Loop(it) => [from_ref(&it.repeat), &it.initial, &it.next, &it.yields],
        };
        lists.into_iter().flatten().copied()
    }

    /// The statements directly inside this one.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Statement> {
        let (first, second): (&[Statement], &[Statement]) = match self {
            Statement::Instruction(_) => (&[], &[]),
            Statement::If(branch) => (&branch.then.body, &branch.otherwise.body),
            Statement::Loop(repeated) => (&repeated.body, &[]),
        };
        first.iter().chain(second)
    }

    /// Whether this statement or any inside it is an instruction that passes the test.
    pub fn contains(&self, test: impl Fn(Op) -> bool + Copy) -> bool {
        match self {
            Statement::Instruction(instruction) => test(instruction.op),
            _ => self.children().any(|child| child.contains(test)),
        }
    }
}

/// Calls `visit` on every statement in program order, a parent before its children.
pub fn walk<'a>(
    statements: impl IntoIterator<Item = &'a Statement>,
    visit: &mut impl FnMut(&'a Statement),
) {
    fn descend<'a>(statement: &'a Statement, visit: &mut impl FnMut(&'a Statement)) {
        visit(statement);
        statement.children().for_each(|child| descend(child, visit));
    }
    statements.into_iter().for_each(|each| descend(each, visit));
}
