//! Finds the right factors of bytes that a kernel loads word by word, where a load of tiles would do.
//!
//! NVIDIA's compiler takes a dozen instructions to make a matrix of two such words.

use rustc_hash::FxHashMap;
use std::rc::Rc;
use zluda_ptx::ir::{
    Access, Binary, Factors, Function, Instruction, Matrix, Op, Space, Special, Statement, Value,
    evaluate::evaluate, walk,
};

/// The bytes in a line of a tile, which four lanes share.
pub const LINE: u32 = 16;
/// How many operations deep an offset is followed.
const DEPTH: u32 = 24;

/// Two loads of a word, from `base + distance` and a line further on.
#[derive(Clone, Copy)]
pub struct Gathering {
    /// In each four lanes it goes up by a word from a multiple of [`LINE`].
    pub base: Value,
    /// A multiple of [`LINE`].
    pub distance: i32,
    /// Those of the two loads.
    pub offsets: [Value; 2],
    pub second: Value,
    pub is_signed: bool,
    /// The same for those whose loads are in one list of statements.
    pub list: usize,
}

/// By the first load's result. All lanes are active there, and nothing is stored before the second.
pub fn find(function: &Function, block: [u32; 3]) -> FxHashMap<Value, Gathering> {
    let mut search = Search {
        function,
        block,
        definitions: FxHashMap::default(),
        values: FxHashMap::default(),
        found: FxHashMap::default(),
        lists: 0,
    };
    if function.contains(|op| matches!(op, Op::Matrix(Matrix::Multiply(Factors::Bytes { .. })))) {
        walk(&function.body, &mut |statement| {
            if let Statement::Instruction(it) = statement
                && let [result] = it.results[..]
            {
                search.definitions.insert(result, it);
            }
        });
        search.list(&function.body);
    }
    search.found
}

struct Search<'a> {
    function: &'a Function,
    block: [u32; 3],
    definitions: FxHashMap<Value, &'a Instruction>,
    values: FxHashMap<Value, Option<Rc<[u64]>>>,
    found: FxHashMap<Value, Gathering>,
    lists: usize,
}

impl Search<'_> {
    fn list(&mut self, statements: &[Statement]) {
        self.lists += 1;
        // Each load's offset, and how many statements with effects came before it.
        let (mut loads, mut effects, list) = (FxHashMap::default(), 0, self.lists);
        for statement in statements {
            match statement {
                Statement::Instruction(Instruction { op, args, results }) => {
                    match (*op, &results[..]) {
                        (Op::Load(access), &[word]) if access == Access::words(Space::Shared) => {
                            loads.insert(word, (args[0], effects));
                        }
                        (Op::Matrix(Matrix::Multiply(factors @ Factors::Bytes { signed })), _) => {
                            if let &[first, second] = factors.split(args)[1]
                                && let (Some(&this), Some(&that)) =
                                    (loads.get(&first), loads.get(&second))
                                && this.1 == that.1
                                && let Some((base, distance)) = self.lines([this.0, that.0])
                            {
                                let gathering = Gathering {
                                    base,
                                    distance,
                                    offsets: [this.0, that.0],
                                    second,
                                    is_signed: signed[1],
                                    list,
                                };
                                self.found.insert(first, gathering);
                            }
                        }
                        _ => effects += usize::from(op.has_effect()),
                    }
                }
                Statement::If(branch) => {
                    effects += 1;
                    self.list(&branch.then.body);
                    self.list(&branch.otherwise.body);
                }
                Statement::Loop(repeated) => {
                    effects += 1;
                    self.list(&repeated.body);
                }
            }
        }
    }

    /// The base and the distance, if the two offsets are those of a [`Gathering`].
    fn lines(&mut self, offsets: [Value; 2]) -> Option<(Value, i32)> {
        let [(base, distance), further] = offsets.map(|it| self.split(it));
        if further != (base, distance.wrapping_add(LINE as i32)) || distance % LINE as i32 != 0 {
            return None;
        }
        let starts_a_line = |quad: &[u64]| quad[0].is_multiple_of(LINE.into());
        let is_line = |quad: &[u64]| starts_a_line(quad) && quad.is_sorted_by(|&x, &y| x + 4 == y);
        (self.in_each_thread(base, DEPTH)?.chunks(4).all(is_line)).then_some((base, distance))
    }

    /// An offset without its constant term, and that term.
    fn split(&self, offset: Value) -> (Value, i32) {
        let sum = self
            .definitions
            .get(&offset)
            .filter(|it| it.op == Op::Binary(Binary::Add));
        let terms =
            sum.and_then(|it| Some((it.args[0], self.function.constant(it.args[1])? as i32)));
        terms.unwrap_or((offset, 0))
    }

    /// Gives `None` unless the value depends on the thread's index alone.
    fn in_each_thread(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        if let Some(known) = self.values.get(&value) {
            return known.clone();
        }
        let computed = self.compute(value, depth.checked_sub(1)?);
        self.values.insert(value, computed.clone());
        computed
    }

    fn compute(&mut self, value: Value, depth: u32) -> Option<Rc<[u64]>> {
        let (function, block) = (self.function, self.block);
        let threads = 0..block.iter().product::<u32>();
        if let Some(bits) = function.constant(value) {
            return Some(threads.map(|_| bits).collect());
        }
        let Instruction { op, args, .. } = *self.definitions.get(&value)?;
        if let Op::Special(Special::ThreadId(axis)) = *op {
            let (faster, size) = (
                block[..axis as usize].iter().product::<u32>(),
                block[axis as usize],
            );
            return Some(
                threads
                    .map(|thread| (thread / faster % size).into())
                    .collect(),
            );
        }
        let (from, to) = (function.ty(*args.last()?), function.ty(value));
        let operands = args.iter().map(|&arg| self.in_each_thread(arg, depth));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let result = |thread: u32| {
            let own = Vec::from_iter(operands.iter().map(|it| it[thread as usize]));
            evaluate(*op, from, to, &own).filter(|_| !to.is_float())
        };
        threads.map(result).collect()
    }
}
