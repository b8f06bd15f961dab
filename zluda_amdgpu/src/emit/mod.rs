//! Writes a function as LLVM IR for one thread. LLVM turns that into code for a wave.

mod arithmetic;
mod atomics;
mod control;
mod lanes;
mod matrices;
mod memory;
mod special;
mod tables;

use crate::{Clocks, ENTRY, Gpu, Options, launch::Trailer, origins::Origins};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use zluda_llvm::{Builder, Operand, Type};
use zluda_ptx::ir::{
    Axis, Function, Instruction, Matrix, Op, Source, Space, Special, Statement, Value, walk,
};

type Definitions<'a> = FxHashMap<Value, &'a Instruction>;

struct Emitter<'a> {
    b: Builder,
    function: &'a Function,
    gpu: Gpu,
    clocks: Clocks,
    options: Options,
    origins: &'a Origins,
    trailer: Trailer,
    values: FxHashMap<Value, Operand>,
    definitions: &'a Definitions<'a>,
    /// What each result of a branch is chosen from.
    choices: FxHashMap<Value, [Value; 2]>,
    /// What such a result is where an arm leaves it undefined.
    stand_ins: FxHashMap<Value, Operand>,
    tables: tables::Tables<'a>,
    /// Whether local memory is an array that LLVM may keep in registers, even if indexed.
    local_is_small: bool,
    /// Whether the kernel runs with `F32` subnormals taken as zero.
    flushes: bool,
    arguments: Operand,
    local: Operand,
}

/// `function` is specialised for the GPU and the options.
pub fn module(
    function: &Function,
    origins: &Origins,
    gpu: Gpu,
    clocks: Clocks,
    options: Options,
) -> String {
    let (mut definitions, mut choices) = (FxHashMap::default(), FxHashMap::default());
    walk(&function.body, &mut |statement| match statement {
        Statement::Instruction(instruction) => {
            definitions.extend(instruction.results.iter().map(|&it| (it, instruction)))
        }
        Statement::If(branch) => {
            let yields = branch.then.yields.iter().zip(&branch.otherwise.yields);
            choices.extend(
                branch
                    .results
                    .iter()
                    .zip(yields)
                    .map(|(&it, (&x, &y))| (it, [x, y])),
            )
        }
        Statement::Loop(_) => {}
    });
    let (mut b, trailer) = (Builder::default(), Trailer::after(function.memory.param));
    let layout = format!(
        "noalias byref([{} x i8]) align 16",
        trailer.bounds(origins.wanted.len())
    );
    let arguments = b.parameter(memory::pointer_type(Space::Param), &layout);
    let words = function.memory.local.div_ceil(4);
    let local = b.value(
        memory::pointer_type(Space::Local),
        format_args!("alloca [{words} x i32], align 16, addrspace(5)"),
    );
    let mut emitter = Emitter {
        b,
        function,
        gpu,
        clocks,
        options,
        origins,
        trailer,
        values: FxHashMap::default(),
        definitions: &definitions,
        choices,
        stand_ins: FxHashMap::default(),
        tables: tables::Tables::new(function, &definitions, options.block),
        flushes: function.contains(|op| op == Op::FlushedFma),
        local_is_small: memory::local_is_small(function),
        arguments,
        local,
    };
    if options.guarded {
        emitter.return_after_fault();
    }
    emitter.statements(&function.body);
    emitter.finish()
}

/// The hidden arguments that HIP would otherwise fill in at each launch.
const UNUSED: [&str; 10] = [
    "completion-action",
    "default-queue",
    "dispatch-id",
    "flat-scratch-init",
    "heap-ptr",
    "hostcall-ptr",
    "implicitarg-ptr",
    "lds-kernel-id",
    "multigrid-sync-arg",
    "queue-ptr",
];

impl Emitter<'_> {
    fn finish(mut self) -> String {
        if self.function.memory.local > 0 {
            // Otherwise LLVM may move local arrays to where the dynamic shared memory is.
            let mention = r#"asm sideeffect "", "X"(ptr addrspace(3) @dynamic_shared)"#;
            self.b.effect(format_args!("call void {mention}"));
        }
        self.b.effect(format_args!("ret void"));
        let (attributes, name) = (self.attributes(), ENTRY.to_string_lossy());
        (self.b).finish("protected amdgpu_kernel void", &name, &attributes)
            + "@dynamic_shared = external addrspace(3) global [0 x i8]\n\
               !llvm.module.flags = !{!3}\n\
               !3 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n"
    }

    fn attributes(&self) -> String {
        let threads = self.options.block.map(|sizes| sizes.iter().product());
        let (least, most): (u32, u32) = (threads.unwrap_or(1), threads.unwrap_or(1024));
        let shared = self.function.memory.shared;
        let mut text = format!(
            r#"convergent nounwind "uniform-work-group-size"="true" "amdgpu-lds-size"="{shared}" "#
        );
        let _ = write!(text, r#""amdgpu-flat-work-group-size"="{least},{most}""#);
        // As LLVM 22 forms clauses of loads, it can lose a register that is live around a loop.
        text += r#" "amdgpu-max-memory-clause"="1""#;
        if self.flushes {
            text += r#" "denormal-fp-math-f32"="preserve-sign,preserve-sign""#;
        }
        let mut unused = |name: &str| _ = write!(text, r#" "amdgpu-no-{name}""#);
        UNUSED.into_iter().for_each(&mut unused);
        let reads = |special| self.function.contains(|op| op == Op::Special(special));
        if !Axis::ALL.map(Special::BlockSize).into_iter().any(reads) {
            unused("dispatch-ptr");
        }
        for axis in Axis::ALL {
            if !reads(Special::ThreadId(axis)) {
                unused(&format!("workitem-id-{axis}"));
            }
            if !reads(Special::BlockId(axis)) {
                unused(&format!("workgroup-id-{axis}"));
            }
        }
        if let Some([x, y, z]) = self.options.block {
            let _ = write!(
                text,
                " !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}"
            );
        }
        text
    }

    fn ty(&self, value: Value) -> Type {
        self.function.ty(value).into()
    }

    fn get(&self, value: Value) -> Operand {
        match self.function.values[value].source {
            Source::Constant(bits) => self.ty(value).constant(bits),
            // LLVM's `undef` and `poison` promise more than that any value will do.
            Source::Undefined => self.ty(value).constant(0),
            Source::Computed => self.values[&value],
        }
    }

    fn get_all(&self, values: &[Value]) -> Vec<Operand> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set_all(&mut self, values: &[Value], operands: impl IntoIterator<Item = Operand>) {
        self.values.extend(values.iter().copied().zip(operands));
    }

    fn instruction(&mut self, Instruction { op, args, results }: &Instruction) {
        let operands = self.get_all(args);
        let result = match *op {
            Op::Load(access) => return self.load(access, args[0], results),
            Op::Store(access) => return self.store(access, args[0], &operands[1..]),
            Op::Fence(scope) => return self.fence(atomics::scope_name(scope), "seq_cst"),
            Op::Barrier => return self.barrier("workgroup", "amdgcn.s.barrier"),
            Op::WarpBarrier => return self.barrier("wavefront", "amdgcn.wave.barrier"),
            Op::Trap(fault) => return self.report(fault),
            Op::Matrix(Matrix::Multiply(factors)) => {
                let sums = self.multiply(factors, &operands);
                return self.set_all(results, sums);
            }
            Op::Atomic(atomic, space, scope) => self.atomic(atomic, space, scope, args),
            Op::Special(special) => self.special(special),
            Op::Ballot => self.ballot(operands[0]),
            Op::Shuffle => self.shuffle(operands[0], args[1]),
            _ => self.arithmetic(*op, &operands, self.ty(results[0])),
        };
        self.set_all(results, [result]);
    }

    /// The same value, of which LLVM knows nothing. `class` is `s` or `v`, the kind of register.
    fn opaque(&mut self, class: char, value: Operand) -> Operand {
        let ty = value.ty;
        self.b.value(
            ty,
            format_args!(
                r#"call {ty} asm "", "={class},0"({value}) nounwind willreturn memory(none)"#
            ),
        )
    }
}
