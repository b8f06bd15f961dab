//! Writes the LLVM IR.
//!
//! A varying value is held in pieces, each as many lanes as a register has 32-bit elements. Code
//! with effects runs only while some lane is active, so uniform operands need no mask.

mod address;
mod arithmetic;
mod atomic;
mod blocks;
mod branches;
mod fixed;
mod flow;
mod indexed;
mod lanes;
mod ledger;
mod memory;
mod phases;
mod streaming;
mod transpose;
mod untorn;
mod values;
mod warp;
mod workspace;

use super::{
    Generated, Options, layout::Layout, regions::Regions, shape::Shapes, streaming::Arrays,
    waiting::Uses,
};
use blocks::Frame;
use ledger::Ledger;
use rustc_hash::FxHashMap;
use values::Held;
use workspace::Record;
use zluda_llvm::{Builder, Operand, Type};
use zluda_ptx::ir::{self, Instruction, Op, Scope, Space, Statement, Value, walk};

/// The operands that make up one or more values.
type Parts = Vec<Operand>;

/// How many vector instructions, roughly, may be written a second time for the sake of speed.
const SPARE_SIZE: usize = 3000;

struct Emitter<'a> {
    b: Builder,
    layout: &'a Layout,
    function: &'a ir::Function,
    shapes: &'a Shapes<'a>,
    regions: &'a Regions<'a>,
    arrays: Arrays,
    options: Options,
    frame: Frame,
    record: Record,
    ledger: Option<Ledger>,
    /// Lanes in a piece.
    piece: u32,
    /// The active lanes, or `None` if all are.
    mask: Option<Parts>,
    held: FxHashMap<Value, Held>,
    /// The keys of `held`, oldest first.
    scope: Vec<Value>,
    uses: Uses,
    /// Stack memory for going through lanes one by one, and how much of it is taken.
    buffers: Vec<Operand>,
    buffers_in_use: usize,
    /// For a scalar that is a sum with a small constant, the two terms.
    sums: FxHashMap<Operand, (Operand, i64)>,
    /// How many more statements may be written twice.
    spare: usize,
    /// Whether the code in hand seldom runs.
    is_rare: bool,
    hot_depth: u32,
    /// How many instructions of the IR have been written out.
    emitted: usize,
    loop_depth: u32,
    /// Vector stores since the last fence.
    stores: usize,
}

/// Code in fewer than `hot_depth` loops is written to be short rather than fast.
pub fn emit(layout: &Layout, shapes: &Shapes, options: Options, hot_depth: u32) -> Generated {
    let function = &layout.function;
    let uses = Uses::new(function);
    let may_wait = uses.polls(function, Space::Global);
    // A gang that gave up its turn while holding a lock would never get another.
    let allows_turns = !may_wait && !uses.polls(function, Space::Shared);
    let regions = Regions::new(layout, shapes, allows_turns);

    let mut b = Builder::default();
    let mut emitter = Emitter {
        frame: Frame::new(&mut b),
        record: Record::default(),
        ledger: None,
        b,
        layout,
        function,
        shapes,
        regions: &regions,
        arrays: Arrays::new(function),
        options,
        piece: layout.width.min(options.isa.lanes()),
        mask: None,
        held: FxHashMap::default(),
        scope: Vec::new(),
        uses,
        buffers: Vec::new(),
        buffers_in_use: 0,
        sums: FxHashMap::default(),
        spare: SPARE_SIZE / layout.width.div_ceil(options.isa.lanes()) as usize,
        is_rare: false,
        hot_depth,
        emitted: 0,
        loop_depth: 0,
        stores: 0,
    };
    let workspace_size = emitter.lay_out_workspace();

    Generated {
        text: emitter.entry(),
        workspace_size,
        may_wait,
    }
}

pub fn size_of_code(statements: &[Statement]) -> usize {
    let mut size = 0;
    walk(statements, &mut |_| size += 1);
    size
}

impl Emitter<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => self.instruction(instruction),
                Statement::If(branch) => self.branch(branch),
                Statement::Loop(repeated) => self.repetition(repeated),
            }
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.emitted += 1;
        if self.emitted > flow::LONG_LOOP && self.emitted.is_multiple_of(flow::LONG_BLOCK) {
            self.end_basic_block();
        }
        let Instruction { op, args, results } = instruction;
        if !op.has_effect() && results.iter().all(|&it| self.shapes.of(it).is_constant()) {
            return;
        }
        if self.uses.observes(instruction, Space::Global) {
            self.leave_if_abandoned();
        }
        let buffers_in_use = self.buffers_in_use;
        match *op {
            Op::Special(special) => self.special(special, results[0]),
            Op::Load(access) => self.load(access, args[0], results),
            Op::Store(access) => self.store(access, args[0], &args[1..]),
            Op::Atomic(atomic, space, _) => self.atomic(atomic, space, args, results[0]),
            Op::Fence(scope) => self.fence(scope),
            Op::Ballot => self.ballot(args[0], results[0]),
            Op::Shuffle => self.shuffle(args[0], args[1], results[0]),
            // A warp's lanes are always in step.
            Op::WarpBarrier => {}
            Op::Trap(fault) => self.b.leave(Type::I32.constant(fault as u64)),
            Op::Barrier | Op::BarrierCount => unreachable!("regions end at barriers"),
            _ => self.arithmetic(*op, args, results[0]),
        }
        self.buffers_in_use = buffers_in_use;
    }

    /// A block runs on one thread, for which it is enough that the compiler keeps the order.
    fn fence(&mut self, scope: Scope) {
        self.stores = 0;
        let scope = if scope == Scope::Block {
            "syncscope(\"singlethread\")"
        } else {
            ""
        };
        self.b.effect(format_args!("fence {scope} seq_cst"));
    }

    /// Whether the code in hand should be short rather than fast.
    fn is_cold(&self) -> bool {
        self.is_rare || self.loop_depth < self.hot_depth
    }

    /// Decides whether to write code a second time for when all lanes are active, which pays if
    /// masks would make up much of its cost.
    fn affords_unmasked<'s>(&mut self, code: impl IntoIterator<Item = &'s Statement>) -> bool {
        let (mut size, mut saving) = (0, 6);
        walk(code, &mut |statement| {
            size += 1;
            saving += match statement {
                Statement::Instruction(Instruction { op, args, .. }) => match op {
                    Op::Load(_) | Op::Store(_) | Op::Atomic(..)
                        if self.shapes.of(args[0]).is_uniform() =>
                    {
                        0
                    }
                    Op::Load(access) if access.space == Space::Global => 2,
                    Op::Store(_) | Op::Atomic(..) => 4,
                    _ => 0,
                },
                _ => 2,
            };
        });
        let left = self
            .spare
            .checked_sub(size)
            .filter(|_| 8 * saving >= size && !self.is_cold());
        self.spare = left.unwrap_or(self.spare);
        left.is_some()
    }
}
