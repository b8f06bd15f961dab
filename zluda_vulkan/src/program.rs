//! A kernel, and a pipeline for each kind of launch that it has had.

use crate::{adapter::WARP_SIZE, gpu::Gpu, pipeline::Pipeline, probe::Findings};
use parking_lot::{Mutex, RwLock};
use std::sync::Arc;
use zluda_hal::{Error, Launch, Result};
use zluda_ptx::{Kernel, Target, with_compiler_stack};
use zluda_spirv::shader::{Layout, SHARED_GRANULE, Spills};

/// Vulkan states no limit. NVIDIA's compiler fails at 16 KiB, and lavapipe's crawls.
const MAX_LOCAL_SIZE: u32 = 8 << 10;

/// A multiprocessor of NVIDIA's holds so many warps even if each thread has 255 registers.
const WARPS_WITH_MOST_REGISTERS: u32 = 8;
/// Covers what the passes and the hardware add to a block's shared memory.
const SHARED_OVERHEAD: u32 = 2 << 10;

pub struct Program {
    gpu: Arc<Gpu>,
    kernel: Arc<Kernel>,
    findings: Arc<Findings>,
    variants: RwLock<Vec<Variant>>,
    compiling: Mutex<()>,
}

struct Variant {
    /// The part of the pipeline's shared memory that is left for the launch.
    dynamic_room: u32,
    pipeline: Arc<Pipeline>,
}

impl zluda_hal::Program for Program {
    fn resident_blocks(&self, threads: u32, dynamic_shared_size: u32) -> Result<u32> {
        let memory = self.kernel.function.memory;
        // A thread of lavapipe runs one block, and a block with spills needs a slot of scratch.
        if self.gpu.info.emulated || memory.local > MAX_LOCAL_SIZE {
            return Ok(1);
        }
        let shared = self.shared_size(memory.shared + dynamic_shared_size + SHARED_OVERHEAD);
        let by_memory = self.gpu.limits.max_compute_shared_memory_size / shared;
        let by_registers = WARPS_WITH_MOST_REGISTERS / threads.div_ceil(WARP_SIZE);
        Ok(by_memory.min(by_registers).max(1))
    }
}

impl Program {
    pub fn new(gpu: &Arc<Gpu>, kernel: Arc<Kernel>, findings: Arc<Findings>) -> Self {
        Program {
            gpu: gpu.clone(),
            kernel,
            findings,
            variants: RwLock::default(),
            compiling: Mutex::default(),
        }
    }

    pub fn pipeline(&self, launch: &Launch) -> Result<Arc<Pipeline>> {
        let limits = self.gpu.limits.max_compute_work_group_count;
        let fits = launch
            .grid
            .iter()
            .zip(limits)
            .all(|(&size, limit)| size <= limit);
        let sliced = !fits;
        let (block, dynamic) = (launch.block, launch.dynamic_shared_size);
        if let Some(pipeline) = self.find(block, dynamic, sliced) {
            return Ok(pipeline);
        }
        let _compiling = self.compiling.lock();
        if let Some(pipeline) = self.find(block, dynamic, sliced) {
            return Ok(pipeline);
        }
        let variant = with_compiler_stack(|| self.compile(block, dynamic, sliced))?;
        let pipeline = variant.pipeline.clone();
        self.variants.write().push(variant);
        Ok(pipeline)
    }

    /// The smallest variant that serves. Shared memory limits how many blocks run at once, so one
    /// with far too much does not.
    fn find(&self, block: [u32; 3], dynamic: u32, sliced: bool) -> Option<Arc<Pipeline>> {
        let serves = |variant: &&Variant| {
            let layout = variant.pipeline.layout;
            let Some(spare) = variant.dynamic_room.checked_sub(dynamic) else {
                return false;
            };
            let needed = layout.shared_size - spare;
            layout.block == block
                && layout.shared_size <= self.shared_size(needed)
                && (layout.sliced || !sliced)
        };
        let variants = self.variants.read();
        let best = variants
            .iter()
            .filter(serves)
            .min_by_key(|variant| variant.dynamic_room);
        best.map(|variant| variant.pipeline.clone())
    }

    /// Rounds up by at most an eighth, so that varying dynamic sizes need few pipelines.
    fn shared_size(&self, needed: u32) -> u32 {
        let limit =
            self.gpu.limits.max_compute_shared_memory_size / SHARED_GRANULE * SHARED_GRANULE;
        let rounded = needed.next_multiple_of((needed.next_power_of_two() / 16).max(512));
        if needed <= limit {
            rounded.min(limit)
        } else {
            rounded
        }
    }

    fn compile(&self, block: [u32; 3], dynamic: u32, sliced: bool) -> Result<Variant> {
        let (name, limits) = (&self.kernel.name, &self.gpu.limits);
        let _span = tracing::debug_span!("compile", name, ?block).entered();
        let most = limits
            .max_compute_work_group_invocations
            .min(limits.max_compute_work_group_size[0]);
        if block.iter().product::<u32>() > most {
            return Err(Error::OutOfResources(format!(
                "a block can have {most} threads at most"
            )));
        }
        let mut target = Target {
            block: Some(block),
            ..self.findings.target
        };
        let mut function = self.kernel.specialize(&target);
        let spills = Spills {
            shared: self.shared_size(function.memory.shared + dynamic)
                > limits.max_compute_shared_memory_size,
            local: function.memory.local > MAX_LOCAL_SIZE,
        };
        let spilled = spills != Spills::default();
        if spilled {
            tracing::info!(
                "{name} needs more memory than a shader has, so it will be slower: {spills:?}"
            );
        }
        if spills.shared {
            target.matrices.tile_loads = false;
            // In global memory these could lose subnormals.
            target.f32.shared_atomic_add = false;
            target.f64.shared_atomic_add = false;
            function = self.kernel.specialize(&target);
        }
        let shared_size = match function.memory.shared + dynamic {
            needed if dynamic == 0 => needed.next_multiple_of(SHARED_GRANULE),
            needed => self.shared_size(needed),
        };
        tracing::trace!("{function}");
        let layout = Layout {
            block,
            shared_size,
            sliced: sliced || spilled,
            spills,
        };
        Ok(Variant {
            dynamic_room: shared_size - function.memory.shared,
            pipeline: Pipeline::new(&self.gpu, &function, &self.findings.features, layout)?,
        })
    }
}
