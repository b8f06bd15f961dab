//! A kernel, and a pipeline for each kind of launch that it has had.

use crate::pipeline::{Compiled, Pipeline};
use crate::twins::{Fixed, Twins};
use crate::{gpu::Gpu, probe::Findings};
use parking_lot::{Mutex, RwLock};
use std::sync::Arc;
use zluda_hal::limits::WARP_SIZE;
use zluda_hal::{Error, Launch, Result};
use zluda_ptx::{Kernel, Target, ir::Function, with_compiler_stack};
use zluda_spirv::shader::{Layout, Order, Overflow, SHARED_GRANULE, Spills};

/// Vulkan states no limit. NVIDIA's compiler fails at 16 KiB, and lavapipe's crawls.
const MAX_LOCAL_SIZE: u32 = 8 << 10;

/// A multiprocessor of NVIDIA's holds so many warps even if each thread has 255 registers.
const WARPS_WITH_MOST_REGISTERS: u32 = 8;
/// Covers what the passes and the hardware add to a block's shared memory.
const SHARED_OVERHEAD: u32 = 2 << 10;

pub struct Program {
    source: Source,
    variants: RwLock<Vec<Variant>>,
    compiling: Mutex<()>,
}

#[derive(Clone)]
struct Source {
    gpu: Arc<Gpu>,
    kernel: Arc<Kernel>,
    findings: Arc<Findings>,
}

/// The kind of launch that a pipeline has to serve.
#[derive(Clone, Copy, Hash)]
struct Request {
    block: [u32; 3],
    dynamic: u32,
    sliced: bool,
    order: Order,
}

struct Variant {
    /// The part of the pipeline's shared memory that is left for the launch.
    dynamic_room: u32,
    pipeline: Arc<Pipeline>,
}

impl zluda_hal::Program for Program {
    fn prepare(&self, block: [u32; 3], _is_certain: bool) -> Result<()> {
        self.pipeline_for(block, 0, false, || ()).map(drop)
    }

    fn prepare_launch(&self, launch: &Launch, announce: &mut dyn FnMut()) -> Result<()> {
        self.pipeline(launch, announce).map(drop)
    }

    fn resident_blocks(&self, threads: u32, dynamic_shared_size: u32) -> Result<u32> {
        let Source { gpu, kernel, .. } = &self.source;
        let memory = kernel.function.memory;
        // A thread of lavapipe runs one block, and a block with spills needs a slot of scratch.
        if gpu.info.emulated || memory.local > MAX_LOCAL_SIZE {
            return Ok(1);
        }
        let shared = shared_size(gpu, memory.shared + dynamic_shared_size + SHARED_OVERHEAD);
        let by_memory = gpu.limits.max_compute_shared_memory_size / shared;
        let by_registers = WARPS_WITH_MOST_REGISTERS / threads.div_ceil(WARP_SIZE);
        Ok(by_memory.min(by_registers).max(1))
    }
}

impl Program {
    pub fn new(gpu: &Arc<Gpu>, kernel: Arc<Kernel>, findings: Arc<Findings>) -> Self {
        Program {
            source: Source {
                gpu: gpu.clone(),
                kernel,
                findings,
            },
            variants: RwLock::default(),
            compiling: Mutex::default(),
        }
    }

    /// Calls `announce` before any compiling.
    pub fn pipeline(&self, launch: &Launch, announce: impl FnOnce()) -> Result<Arc<Pipeline>> {
        let limits = self.source.gpu.limits.max_compute_work_group_count;
        let fits = launch
            .grid
            .iter()
            .zip(limits)
            .all(|(&size, limit)| size <= limit);
        self.pipeline_for(launch.block, launch.dynamic_shared_size, !fits, announce)
    }

    fn pipeline_for(
        &self,
        block: [u32; 3],
        dynamic: u32,
        sliced: bool,
        announce: impl FnOnce(),
    ) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.find(block, dynamic, sliced) {
            return Ok(pipeline);
        }
        announce();
        let _compiling = self.compiling.lock();
        if let Some(pipeline) = self.find(block, dynamic, sliced) {
            return Ok(pipeline);
        }
        let request = Request {
            block,
            dynamic,
            sliced,
            order: Order::Barrier,
        };
        let variant = self.source.variant(request)?;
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
                && layout.shared_size <= shared_size(&self.source.gpu, needed)
                && (layout.sliced || !sliced)
        };
        let variants = self.variants.read();
        let best = variants
            .iter()
            .filter(serves)
            .min_by_key(|variant| variant.dynamic_room);
        best.map(|variant| variant.pipeline.clone())
    }
}

impl Source {
    fn variant(&self, request: Request) -> Result<Variant> {
        let ((mut pipeline, dynamic_room), source) = (self.load(request, &[])?, self.clone());
        let recipe = move |order, fixed: &Fixed| {
            let sliced = false;
            Ok(source
                .load(
                    Request {
                        order,
                        sliced,
                        ..request
                    },
                    fixed,
                )?
                .0)
        };
        pipeline.twins = Twins::of(&self.gpu, &pipeline, recipe);
        Ok(Variant {
            dynamic_room,
            pipeline: Arc::new(pipeline),
        })
    }

    /// Also gives the room for dynamic shared memory.
    fn load(&self, request: Request, fixed: &Fixed) -> Result<(Pipeline, u32)> {
        let Source {
            gpu,
            kernel,
            findings,
        } = self;
        let device = (
            &gpu.identity,
            findings.target,
            format!("{:?}", findings.features),
        );
        with_compiler_stack(|| {
            let key = ("vulkan", device, kernel, request, fixed);
            let (compiled, room) =
                zluda_cache::compiled(&kernel.name, key, || self.compile_somehow(request, fixed))?;
            Ok((compiled.load(gpu)?, room))
        })
    }

    /// NVIDIA's compiler gives up on some huge kernels that compute with pairs of halves.
    fn compile_somehow(&self, request: Request, fixed: &Fixed) -> Result<(Compiled, u32)> {
        let best = self.findings.target;
        let plain = Target {
            half_arithmetic: false,
            paired_conversions: false,
            ..best
        };
        match self.compile(request, fixed, best) {
            Err(Error::Compile(reason)) if best.half_arithmetic => {
                tracing::info!("{reason}; trying again with plainer code");
                self.compile(request, fixed, plain)
            }
            outcome => outcome,
        }
    }

    fn compile(&self, request: Request, fixed: &Fixed, target: Target) -> Result<(Compiled, u32)> {
        let Request { block, dynamic, .. } = request;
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
        let (function, shared_size, shared) = self.specialize(target, block, dynamic);
        let spills = Spills {
            shared,
            local: function.memory.local > MAX_LOCAL_SIZE,
        };
        let spilled = spills != Spills::default();
        if spilled {
            tracing::info!(
                "{name} needs more memory than a shader has, so it will be slower: {spills:?}"
            );
        }
        tracing::trace!("{function}");
        let layout = Layout {
            block,
            shared_size,
            sliced: request.sliced || spilled,
            spills,
            order: request.order,
        };
        let compiled = Compiled::new(&self.gpu, &function, fixed, &self.findings.features, layout);
        let compiled = compiled.map_err(|error| match error {
            Error::Compile(reason) => Error::Compile(format!("{name}: {reason}")),
            other => other,
        })?;
        Ok((compiled, shared_size - function.memory.shared))
    }

    /// Also gives the size of its shared memory, and the part that the device has no room for.
    fn specialize(
        &self,
        mut target: Target,
        block: [u32; 3],
        dynamic: u32,
    ) -> (Function, u32, Overflow) {
        target.block = Some(block);
        let sized = |target: &Target| {
            let function = self.kernel.specialize(target);
            let size = match function.memory.shared + dynamic {
                needed if dynamic == 0 => needed.next_multiple_of(SHARED_GRANULE),
                needed => shared_size(&self.gpu, needed),
            };
            (function, size)
        };
        let ((function, size), room) = (sized(&target), shared_room(&self.gpu));
        if size <= room {
            return (function, size, Overflow::default());
        }
        // In global memory these could lose subnormals.
        target.f32.shared_atomic_add = false;
        target.f64.shared_atomic_add = false;
        let (function, size) = sized(&target);
        let overflow = Overflow::choose(&function, block, size, room);
        (function, size, overflow)
    }
}

fn shared_room(gpu: &Gpu) -> u32 {
    gpu.limits.max_compute_shared_memory_size / SHARED_GRANULE * SHARED_GRANULE
}

/// Rounds up by at most an eighth, so that varying dynamic sizes need few pipelines. Above the
/// device's room that is an eighth of the excess.
fn shared_size(gpu: &Gpu, needed: u32) -> u32 {
    let round = |size: u32| size.next_multiple_of((size.next_power_of_two() / 16).max(512));
    match shared_room(gpu) {
        room if needed <= room => round(needed).min(room),
        room => room + round(needed - room),
    }
}
