//! Finds the kernels in which one thread may wait for another, other than at a barrier.

use super::layout::Layout;
use rustc_hash::FxHashSet;
use zluda_ptx::ir::{Function, Instruction, Op, Sharing, Space, Statement, Value, walk};

/// The values that anything reads.
pub struct Uses(FxHashSet<Value>);

impl Uses {
    pub fn new(layout: &Layout) -> Self {
        let mut used = FxHashSet::<Value>::default();
        used.extend(layout.callees.iter().flat_map(|callee| &callee.yields));
        for body in layout.bodies() {
            walk(body, &mut |statement| used.extend(statement.operands()));
        }
        Self(used)
    }

    pub fn contains(&self, value: Value) -> bool {
        self.0.contains(&value)
    }

    /// Whether the instruction tells a thread what others are doing in `space`.
    pub fn observes(&self, instruction: &Instruction, space: Space) -> bool {
        match instruction.op {
            Op::Load(access) => {
                access.space == space && matches!(access.sharing, Sharing::Volatile(_))
            }
            Op::Atomic(_, its_space, _) => {
                its_space == space && self.contains(instruction.results[0])
            }
            _ => false,
        }
    }

    /// Whether any loop observes `space`.
    pub fn polls(&self, function: &Function, space: Space) -> bool {
        let mut found = false;
        walk(&function.body, &mut |statement| {
            if let Statement::Loop(repeated) = statement {
                walk(&repeated.body, &mut |inner| {
                    found |=
                        matches!(inner, Statement::Instruction(it) if self.observes(it, space));
                });
            }
        });
        found
    }
}
