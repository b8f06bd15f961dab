//! From IR to machine code in memory.

use crate::{
    abi::{Entry, MAX_WORKSPACE_SIZE},
    codegen::{self, Isa, Options},
};
use std::{sync::atomic::AtomicU64, time::Instant};
use zluda_hal::{Error, Result};
use zluda_llvm::{Executable, Llvm, Machine};
use zluda_ptx::ir::{Function, Op};

pub struct Compiler {
    llvm: &'static Llvm,
    machine: Machine,
    pub isa: Isa,
}

/// A kernel's code for one set of [`Options`].
pub struct Variant {
    code: Executable,
    pub workspace_size: usize,
    /// Whether a block may wait for another.
    pub may_wait: bool,
    /// Whether the code is to run with subnormals taken as zero.
    pub flushes: bool,
    /// How long the last launch took, per block.
    pub block_nanoseconds: AtomicU64,
}

impl Variant {
    pub fn entry(&self) -> Entry {
        // SAFETY: the code generator gives its function this signature.
        unsafe { std::mem::transmute::<*const (), Entry>(self.code.entry()) }
    }
}

impl Compiler {
    pub fn new() -> zluda_llvm::Result<Self> {
        let llvm = Llvm::get()?;
        llvm.enable("X86")?;
        let mut machine = llvm.host();
        let isa = Isa::of(&machine);
        // The emitter asks for a gather only where LLVM's replacement would be slower.
        machine.features += ",+fast-gather";
        Ok(Self { llvm, machine, isa })
    }

    /// `function` is specialised for `options.target(..)`. This needs a large stack.
    pub fn compile(&self, function: Function, options: Options) -> Result<Variant> {
        let start = Instant::now();
        let flushes = function.contains(|op| op == Op::FlushedFma);
        let generated = codegen::generate(function, options);
        if generated.workspace_size > MAX_WORKSPACE_SIZE {
            let why = format!(
                "a block needs {} bytes of local memory",
                generated.workspace_size
            );
            return Err(Error::OutOfResources(why));
        }
        tracing::trace!("LLVM IR:\n{}", generated.text);
        let object = self
            .llvm
            .compile(&generated.text, &self.machine, codegen::PASSES);
        let code = object.and_then(|object| Executable::load(&object, codegen::ENTRY));
        tracing::debug!("compiled in {:.1?}", start.elapsed());
        Ok(Variant {
            code: code.map_err(|error| Error::Compile(error.to_string()))?,
            workspace_size: generated.workspace_size,
            may_wait: generated.may_wait,
            flushes,
            block_nanoseconds: AtomicU64::new(u64::MAX),
        })
    }
}
