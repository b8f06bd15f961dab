//! Works out the values that depend on nothing but a thread's place in its block.

use super::Definitions;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use zluda_ptx::ir::{Function, Instruction, Op, Special, Value, evaluate::evaluate};

/// A value for each thread.
type Table = Rc<[u64]>;

pub struct Tables<'a> {
    function: &'a Function,
    definitions: &'a Definitions<'a>,
    block: Option<[u32; 3]>,
    known: FxHashMap<Value, Option<Table>>,
}

impl<'a> Tables<'a> {
    pub fn new(
        function: &'a Function,
        definitions: &'a Definitions,
        block: Option<[u32; 3]>,
    ) -> Self {
        Self {
            function,
            definitions,
            block,
            known: FxHashMap::default(),
        }
    }

    /// The value modulo 32 in each lane, if that is known and the same in every warp.
    pub fn by_lane(&mut self, value: Value) -> Option<[u32; 32]> {
        let table = self.table(value)?;
        let first: [u64; 32] = table.get(..32)?.try_into().ok()?;
        let repeats = table.chunks(32).all(|warp| first.starts_with(warp));
        repeats.then(|| first.map(|it| it as u32 % 32))
    }

    fn table(&mut self, value: Value) -> Option<Table> {
        if !self.known.contains_key(&value) {
            let table = self.compute(value);
            self.known.insert(value, table);
        }
        self.known[&value].clone()
    }

    fn compute(&mut self, value: Value) -> Option<Table> {
        let (block, function) = (self.block?, self.function);
        let threads = 0..block.iter().product::<u32>();
        if let Some(bits) = function.constant(value) {
            return Some(threads.map(|_| bits).collect());
        }
        let Instruction { op, args, .. } = self.definitions.get(&value)?;
        if let Op::Special(Special::ThreadId(axis)) = *op {
            let (below, size) = (&block[..axis as usize], block[axis as usize]);
            let step: u32 = below.iter().product();
            return Some(
                threads
                    .map(|thread| (thread / step % size).into())
                    .collect(),
            );
        }
        let (from, to) = (function.ty(*args.last()?), function.ty(value));
        let tables: Vec<_> = args
            .iter()
            .map(|&it| self.table(it))
            .collect::<Option<_>>()?;
        let mut operands = Vec::new();
        let result = |thread| {
            operands.clear();
            operands.extend(tables.iter().map(|table| table[thread as usize]));
            evaluate(*op, from, to, &operands)
        };
        threads.map(result).collect()
    }
}
