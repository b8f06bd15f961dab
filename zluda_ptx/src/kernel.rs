//! A lowered kernel, before a target is known.

use crate::{Target, ir::Function, passes};

#[derive(Debug)]
pub struct Kernel {
    /// As the program spells it; any text.
    pub name: String,
    /// What the driver writes into the parameter space after the program's own arguments:
    /// for each entry, a `u64` at that offset.
    pub hidden: Vec<(Hidden, u32)>,
    /// Whether it recurses, so that the stack limit it was lowered with matters.
    pub uses_stack: bool,
    pub function: Function,
}

impl Kernel {
    /// The function in terms of the target's primitives. Call it on the compiler's stack.
    pub fn specialize(&self, target: &Target) -> Function {
        passes::specialize(&self.function, target)
    }
}

/// A value that compiled code needs but must not contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The address of the module's global and constant variables.
    Globals,
    /// The address of the module's managed variables.
    Managed,
    DynamicSharedSize,
    /// The address of the host memory that receives `printf` and `assert` messages.
    Messages,
}
