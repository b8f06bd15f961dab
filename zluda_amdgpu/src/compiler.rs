//! The steps from a kernel to a code object.

use crate::{
    CodeObject, Error, Gpu, Options, Result, emit, launch::Trailer, link, origins::Origins,
};
use std::time::Instant;
use zluda_llvm::{Installed, Machine};
use zluda_ptx::{
    FloatSupport, Kernel, Target,
    ir::{Function, Op, can_flush},
    with_compiler_stack,
};

const PASSES: &str = "default<O3>";

/// The rates that the runtime reports for a GPU.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Clocks {
    pub core_khz: u32,
    /// Of the counter that runs at a constant rate.
    pub counter_khz: u32,
}

impl Default for Clocks {
    fn default() -> Self {
        Self {
            core_khz: 2_000_000,
            counter_khz: 100_000,
        }
    }
}

#[derive(Hash)]
pub struct Compiler {
    llvm: Installed,
    gpu: Gpu,
    clocks: Clocks,
}

impl Compiler {
    pub fn new(gpu: Gpu, clocks: Clocks) -> Result<Self> {
        let (name, oldest) = (gpu.name(), gpu.oldest_llvm);
        let found = match Installed::find("AMDGPU") {
            Ok(llvm) if llvm.release >= Some(oldest) => return Ok(Self { llvm, gpu, clocks }),
            Ok(_) => "the one found is older; install your distribution's, or set ZLUDA_LLVM to the path of one".into(),
            Err(error) => error.to_string(),
        };
        Err(Error::NoLlvm(format!(
            "{name} needs libLLVM {oldest} or later with the AMDGPU target: {found}"
        )))
    }

    pub fn compile(&self, kernel: &Kernel, options: Options) -> Result<CodeObject> {
        let key = ("amdgpu", self, kernel, options);
        let compile = || self.compile_afresh(kernel, options);
        with_compiler_stack(|| zluda_cache::compiled(&kernel.name, key, compile))
    }

    fn compile_afresh(&self, kernel: &Kernel, options: Options) -> Result<CodeObject> {
        let start = Instant::now();
        let function = kernel.specialize(&self.target(&kernel.function, options));
        self.check_sizes(&function)?;
        let origins = Origins::of(&function, self.gpu);
        let text = emit::module(&function, &origins, self.gpu, self.clocks, options);
        tracing::trace!("LLVM IR:\n{text}");
        let xnack = if self.gpu.never_retries {
            ",-xnack"
        } else {
            ""
        };
        let machine = Machine {
            triple: "amdgcn-amd-amdhsa".into(),
            cpu: self.gpu.name().into(),
            // LLVM 22's first use of half registers drops the other half in some copies.
            features: format!("-real-true16{xnack}"),
        };
        let object = self
            .llvm
            .load()
            .and_then(|llvm| llvm.compile(&text, &machine, PASSES));
        let image = link::link(&object.map_err(|error| Error::Compile(error.to_string()))?)?;
        tracing::debug!("compiled {} in {:.1?}", kernel.name, start.elapsed());
        Ok(CodeObject {
            image,
            shared_size: function.memory.shared,
            may_fault: function.contains(|op| matches!(op, Op::Trap(_))),
            trailer: Trailer::after(function.memory.param),
            origins: origins.wanted,
        })
    }

    fn target(&self, function: &Function, options: Options) -> Target {
        Target {
            block: options.block,
            // The hardware's barrier counts the waves that have not ended.
            divergent_barriers: true,
            warps: true,
            independent_warps: true,
            separate_warps: self.gpu.wave_size() == 32,
            matrices: (self.gpu.matrix_unit()).map_or_else(Default::default, |it| it.support()),
            flushed_fma: can_flush(function),
            mul_high_64: true,
            half_conversions: true,
            saturating_conversions: true,
            transcendentals: true,
            narrow_accesses: true,
            // In global memory it would not flush subnormals.
            rough_atomic_add: [true; 2],
            f32: FloatSupport {
                global_atomic_add: false,
                ..FloatSupport::FULL
            },
            f64: FloatSupport::FULL,
            ..Target::default()
        }
    }

    fn check_sizes(&self, function: &Function) -> Result<()> {
        let (gpu, memory) = (self.gpu, function.memory);
        let limits = [
            ("shared memory a block", memory.shared, gpu.lds_size()),
            (
                "local memory a thread",
                memory.local,
                gpu.max_scratch_size(),
            ),
        ];
        match limits.into_iter().find(|(_, size, most)| size > most) {
            Some((what, size, most)) => Err(Error::OutOfResources(format!(
                "the kernel needs {size} bytes of {what}, and {} has {most}",
                gpu.name()
            ))),
            None => Ok(()),
        }
    }
}
