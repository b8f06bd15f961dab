//! Finds the arrays that a kernel writes once and never reads.
//!
//! If such an array is too large to stay in the cache, storing past the cache saves reading the
//! old contents. A wrong guess here costs only time.

use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use zluda_ptx::ir::{
    Binary, Function, Instruction, Op, Sharing, Space, Statement, Type, Value, walk,
};

/// Arrays go by the offset of the parameter that points to them.
pub type Array = u64;

#[derive(Default)]
pub struct Arrays {
    /// For each address, the array that it seems to lie in.
    homes: FxHashMap<Value, Array>,
    pub read: BTreeSet<Array>,
    /// Those that are read, or may be written twice in one place.
    reused: FxHashSet<Array>,
    /// The bytes that a thread stores to each.
    written: FxHashMap<Array, u64>,
}

impl Arrays {
    pub fn new(function: &Function) -> Self {
        let mut arrays = Self::default();
        // Streaming stores may pass other stores, so no other block must be watching.
        // What callees do is not known.
        let communicates = |op| match op {
            Op::Load(access) | Op::Store(access) => {
                access.space == Space::Global && matches!(access.sharing, Sharing::Volatile(_))
            }
            _ => matches!(
                op,
                Op::Fence(_) | Op::Call(_) | Op::Atomic(_, Space::Global, _)
            ),
        };
        if !function.contains(communicates) {
            walk(&function.body, &mut |statement| {
                arrays.trace(function, statement)
            });
            let mut stores = Stores::default();
            arrays.visit(&function.body, false, &mut stores);
            for (address, size) in stores {
                *arrays.written.entry(arrays.homes[&address]).or_default() += size;
            }
        }
        arrays
    }

    /// The array that a store to `address` fills, and how many bytes each thread adds to it.
    pub fn output(&self, address: Value) -> Option<(Array, u64)> {
        let array = self
            .homes
            .get(&address)
            .filter(|it| !self.reused.contains(it))?;
        Some((*array, *self.written.get(array)?))
    }

    fn trace(&mut self, function: &Function, statement: &Statement) {
        match statement {
            Statement::Instruction(Instruction { op, args, results }) => {
                let home = match op {
                    Op::Load(access) if access.space == Space::Param && results.len() == 1 => {
                        function
                            .constant(args[0])
                            .filter(|_| function.ty(results[0]) == Type::I64)
                    }
                    Op::Binary(Binary::Add) => {
                        args.iter().find_map(|it| self.homes.get(it).copied())
                    }
                    _ => None,
                };
                self.homes.extend(home.map(|home| (results[0], home)));
            }
            Statement::If(_) => {}
            Statement::Loop(repeated) => {
                for (&param, initial) in repeated.params.iter().zip(&repeated.initial) {
                    self.homes
                        .extend(self.homes.get(initial).map(|&home| (param, home)));
                }
            }
        }
    }

    fn visit(&mut self, statements: &[Statement], repeats: bool, stores: &mut Stores) {
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => self.access(instruction, repeats, stores),
                Statement::Loop(repeated) => self.visit(&repeated.body, true, stores),
                Statement::If(branch) => {
                    let mut of_either = Stores::default();
                    for arm in [&branch.then, &branch.otherwise] {
                        let mut of_arm = Stores::default();
                        self.visit(&arm.body, repeats, &mut of_arm);
                        of_either.extend(of_arm);
                    }
                    for (address, size) in of_either {
                        self.store(address, size, stores);
                    }
                }
            }
        }
    }

    fn access(
        &mut self,
        Instruction { op, args, .. }: &Instruction,
        repeats: bool,
        stores: &mut Stores,
    ) {
        let Some(&array) = args.first().and_then(|address| self.homes.get(address)) else {
            return;
        };
        match op {
            Op::Load(_) => {
                self.read.insert(array);
                self.reused.insert(array);
            }
            Op::Store(_) if repeats => _ = self.reused.insert(array),
            Op::Store(access) => {
                let size = u64::from(access.element_size) * (args.len() as u64 - 1);
                self.store(args[0], size, stores);
            }
            _ => {}
        }
    }

    fn store(&mut self, address: Value, size: u64, stores: &mut Stores) {
        if stores.insert(address, size).is_some() {
            self.reused.insert(self.homes[&address]);
        }
    }
}

/// The size of the store to each address.
type Stores = FxHashMap<Value, u64>;
