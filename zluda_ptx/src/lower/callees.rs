//! In a large kernel, the larger functions are lowered once and really called. Inlining them all
//! would multiply the code with each level of calls. So is the body of `printf`, if it is used often.

use super::{
    call::{Words, join, split},
    *,
};
use crate::ir::dataflow::*;
use syntax::Operand;

/// Sizes in PTX instructions. A kernel up to this size, with its calls inlined, has no callees.
const LARGEST_INLINED_KERNEL: usize = 20_000;
/// From this size a function is called, if there are several places that call it.
const SMALLEST_SHARED: usize = 100;
/// From this size it is called anyway, since code generators are slower on larger functions.
const SMALLEST_SPLIT: usize = 2_000;
/// The body of `printf` and `assert`. It is seldom run, slow to compile, and waits for no thread.
const MESSAGE_WRITER: &str = "zluda_write_message";
const MOST_INLINED_WRITERS: usize = 2;

#[derive(Clone, Copy)]
pub struct Callee {
    index: u32,
    /// Whether it may end the thread, which one more result then tells.
    may_end: bool,
    inlined_size: usize,
}

#[derive(Default)]
pub struct Callees {
    pub by_symbol: FxHashMap<SymbolId, Callee>,
    pub functions: Vec<Function>,
    /// What they have taken of the kernel's memory.
    pub spaces: Spaces,
    /// Each one's local variables lie above those of the functions that it calls.
    pub local_size: u64,
}

#[derive(Clone, Default)]
struct Node {
    /// A function for each call.
    calls: Vec<SymbolId>,
    callers: usize,
    inlined_size: usize,
    inlined_writers: usize,
    /// What a copy of it takes, as far as that has been decided.
    size: usize,
    local_size: u64,
    must_inline: bool,
}

struct CallGraph<'a, 'm> {
    program: &'a Program<'a, 'm>,
    nodes: FxHashMap<SymbolId, Node>,
    /// Each function comes after those that it calls, but for recursion.
    order: Vec<SymbolId>,
}

impl CallGraph<'_, '_> {
    fn visit(&mut self, symbol: SymbolId, depth: usize) {
        // A function stands as this while it is visited, and for good if its lowering will fail.
        let unfinished = Node {
            must_inline: true,
            ..Node::default()
        };
        self.nodes.insert(symbol, unfinished);
        let routine = self.program.routine(symbol).ok();
        let Some(routine) = routine.filter(|_| depth < MAX_CALL_DEPTH) else {
            return;
        };
        let mut node = Node {
            calls: self.calls(symbol, routine),
            inlined_size: routine.instructions.len(),
            inlined_writers: self.program.writes_messages(symbol).into(),
            size: routine.instructions.len(),
            ..Node::default()
        };
        for &callee in &node.calls {
            if !self.nodes.contains_key(&callee) {
                self.visit(callee, depth + 1);
            }
            let callee = self.nodes.entry(callee).or_default();
            callee.callers += 1;
            node.inlined_size = node.inlined_size.saturating_add(callee.inlined_size);
            node.inlined_writers = node.inlined_writers.saturating_add(callee.inlined_writers);
            node.must_inline |= callee.must_inline;
        }
        self.nodes.insert(symbol, node);
        self.order.push(symbol);
    }

    fn calls(&self, symbol: SymbolId, routine: &Routine) -> Vec<SymbolId> {
        let module = self.program.module;
        let mut calls = Vec::new();
        for call in routine.instructions.iter().filter(|it| it.opcode == "call") {
            let named = call.operands.iter().find_map(|operand| match operand {
                Operand::Name(name) => Some(module.find_symbol(module.symbols[symbol].unit, name)),
                _ => None,
            });
            match named.flatten() {
                Some(callee) => calls.push(callee),
                None => calls.extend(&module.indirect_targets),
            }
        }
        let is_defined =
            |it: &SymbolId| matches!(module.symbols[*it].definition, Definition::Routine { .. });
        calls.retain(is_defined);
        calls
    }
}

impl Program<'_, '_> {
    pub(super) fn lower_callees(&self) -> Callees {
        let mut graph = CallGraph {
            program: self,
            nodes: FxHashMap::default(),
            order: Vec::new(),
        };
        graph.visit(self.kernel, 0);
        let CallGraph {
            mut nodes, order, ..
        } = graph;
        let mut callees = Callees::default();
        callees
            .spaces
            .params
            .place(self.signature.params_size.into(), 1);
        let is_large = nodes[&self.kernel].inlined_size > LARGEST_INLINED_KERNEL;
        let is_talkative = nodes[&self.kernel].inlined_writers > MOST_INLINED_WRITERS;
        for symbol in order.into_iter().filter(|&symbol| symbol != self.kernel) {
            let mut node = nodes[&symbol].clone();
            for callee in node.calls.iter().map(|callee| &nodes[callee]) {
                node.size = node.size.saturating_add(callee.size);
                node.local_size = node.local_size.max(callee.local_size);
                node.must_inline |= callee.must_inline;
            }
            let smallest = if node.callers > 1 {
                SMALLEST_SHARED
            } else {
                SMALLEST_SPLIT
            };
            let is_worth_a_call =
                is_large && node.size >= smallest || is_talkative && self.writes_messages(symbol);
            if !node.must_inline && is_worth_a_call {
                match self.lower_callee(symbol, node.local_size, &callees) {
                    Some((function, callee, spaces)) => {
                        (node.size, node.local_size) = (0, function.memory.local.into());
                        callees.local_size = callees.local_size.max(node.local_size);
                        callees.by_symbol.insert(symbol, callee);
                        callees.functions.push(function);
                        callees.spaces = spaces;
                    }
                    None => node.must_inline = true,
                }
            }
            nodes.insert(symbol, node);
        }
        callees
    }

    fn writes_messages(&self, symbol: SymbolId) -> bool {
        self.module.symbols[symbol].name == MESSAGE_WRITER
    }

    /// Gives nothing if the function has to be inlined. Any error in it shows then.
    fn lower_callee(
        &self,
        symbol: SymbolId,
        local_start: u64,
        callees: &Callees,
    ) -> Option<(Function, Callee, Spaces)> {
        let builder = Builder::default();
        let mut lowerer = self.lowerer(&builder, callees, local_start).ok()?;
        lowerer.lower_as_callee(symbol).ok()?;
        if lowerer.uses_stack || lowerer.dynamic_shared.is_some() {
            return None;
        }
        let memory = MemorySizes {
            local: lowerer.local_size.try_into().ok()?,
            ..MemorySizes::default()
        };
        let Lowerer {
            graph,
            spaces,
            lowered,
            ..
        } = lowerer;
        let nested = graph.into_statements();
        let mut function = tidy(builder, nested, memory);
        let Some(Statement::Instruction(Instruction {
            op: Op::Return,
            args,
            ..
        })) = function.body.last()
        else {
            return None;
        };
        let callee = Callee {
            index: callees.functions.len() as u32,
            may_end: function.constant(*args.last()?) != Some(0),
            inlined_size: lowered,
        };
        if let Some(Statement::Instruction(returning)) = function.body.last_mut()
            && !callee.may_end
        {
            returning.args.pop();
        }
        let never_waits = self.writes_messages(symbol) || !involves_other_threads(&function);
        (function.verify().is_ok() && never_waits).then_some((function, callee, spaces))
    }
}

/// The passes that let threads wait for one another must see all such code in its place.
fn involves_other_threads(function: &Function) -> bool {
    let flows = flows(&function.body);
    let used: FxHashSet<_> = flows.iter().flat_map(Flow::sources).collect();
    flows.iter().any(|flow| match flow {
        Flow::Instruction(Instruction { op, results, .. }) => match *op {
            Op::Load(access) | Op::Store(access) => matches!(access.sharing, Sharing::Volatile(_)),
            Op::Atomic(..) => used.contains(&results[0]),
            Op::Fence(_) | Op::Meet(_) | Op::Copy(_) => true,
            _ => op.is_barrier() || op.needs_whole_warp(),
        },
        Flow::Merge { .. } => false,
    })
}

/// How variables are passed. One of eight bytes may be a pointer, so it stays whole.
fn passed_types(variables: &[syntax::Variable]) -> Vec<Type> {
    let types = |variable: &syntax::Variable| match variable.size.div_ceil(4) {
        2 => vec![Type::I64],
        words => vec![Type::I32; words.min(MAX_LOCAL_SIZE) as usize],
    };
    variables.iter().flat_map(types).collect()
}

fn pack<'a>(variables: Vec<Words<'a>>) -> Vec<Val<'a>> {
    let pack = |words: Words<'a>| match words.len() {
        2 => vec![join(&words, Type::I64)],
        _ => words,
    };
    variables.into_iter().flat_map(pack).collect()
}

fn unpack<'a>(variables: &[syntax::Variable], values: &[Val<'a>]) -> Vec<Words<'a>> {
    let mut words = values.iter().copied().flat_map(split);
    let take = |it: &syntax::Variable| words.by_ref().take(it.size.div_ceil(4) as usize).collect();
    variables.iter().map(take).collect()
}

impl<'a> Lowerer<'a> {
    fn lower_as_callee(&mut self, symbol: SymbolId) -> Result<()> {
        self.push_frame(symbol)?;
        let routine = self.frame().routine;
        let args = self
            .b
            .emit(Op::Arguments, &[], &passed_types(routine.params()));
        self.write_params(0, unpack(routine.params(), &args))?;
        let has_ended = self.graph.vars.push(Type::I32);
        self.graph.write(has_ended, self.b.i32(1));
        self.lower_frame()?;
        self.graph.write(has_ended, self.b.i32(0));
        self.graph.fall_into(self.finish);
        let mut results = pack(self.read_returns(0)?);
        results.push(self.graph.read(has_ended));
        self.b.effect(Op::Return, &results);
        self.graph.leave(Exit::Finish);
        Ok(())
    }

    pub(super) fn call_callee(
        &mut self,
        callee: Callee,
        routine: &Routine,
        args: Vec<Words<'a>>,
    ) -> Result<Vec<Words<'a>>> {
        self.count_instructions(callee.inlined_size)?;
        let args = pack(args);
        if !args
            .iter()
            .map(|arg| arg.ty())
            .eq(passed_types(routine.params()))
        {
            return self.invalid("the call does not match the function's declaration");
        }
        let mut types = passed_types(routine.returns());
        types.extend(callee.may_end.then_some(Type::I32));
        let results = self.b.emit(Op::Call(callee.index), &args, &types);
        if let Some(has_ended) = results.last().filter(|_| callee.may_end) {
            self.graph.jump_if(has_ended.differs(0), self.finish);
        }
        Ok(unpack(routine.returns(), &results))
    }
}
