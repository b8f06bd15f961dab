//! A pipeline's twins: the same kernel, which waits on a counter in place of a barrier.

use crate::{exit, gpu::Gpu, pipeline::Pipeline};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use zluda_hal::Result;
use zluda_ptx::parameters::Integer;
use zluda_spirv::shader::Order;

/// Compiling is worth it once so many launches have gone without.
pub const ENOUGH_DEMAND: u32 = 256;
const MOST_KEPT: usize = 32;

/// The parameters whose values a twin has compiled in.
pub type Fixed = [(Integer, u64)];

type Recipe = Box<dyn Fn(Order, &Fixed) -> Result<Pipeline> + Send + Sync>;

pub struct Twins {
    recipe: Recipe,
    for_streams: OnceLock<Pipeline>,
    demand: AtomicU32,
    is_ordered: AtomicBool,
    /// The newest is last.
    for_recordings: Mutex<VecDeque<(Box<Fixed>, Arc<Pipeline>)>>,
}

impl Twins {
    /// `None` if the pipeline cannot have any.
    pub fn of(
        gpu: &Gpu,
        pipeline: &Pipeline,
        recipe: impl Fn(Order, &Fixed) -> Result<Pipeline> + Send + Sync + 'static,
    ) -> Option<Arc<Self>> {
        let (interface, nature) = (pipeline.interface, &pipeline.nature);
        let needs_barriers = interface.reads_param_buffer || interface.scratch_per_block > 0;
        (gpu.starts_blocks_in_order && nature.compiles_quickly && !needs_barriers).then(|| {
            Arc::new(Twins {
                recipe: Box::new(recipe),
                for_streams: OnceLock::new(),
                demand: 0.into(),
                is_ordered: false.into(),
                for_recordings: Mutex::default(),
            })
        })
    }

    pub fn for_streams(&self) -> Option<&Pipeline> {
        self.for_streams.get()
    }

    /// Notes that a launch has gone without that one, and tells whether to compile it now.
    pub fn miss(&self) -> bool {
        self.demand.fetch_add(1, Relaxed) % ENOUGH_DEMAND == ENOUGH_DEMAND - 1
    }

    /// If this fails, the kernel goes on with barriers.
    pub fn compile_for_streams_in_background(self: Arc<Self>) {
        if self.is_ordered.swap(true, Relaxed) {
            return;
        }
        _ = zluda_thread::spawn("zluda-twin", move || {
            if let Ok(pipeline) = self.compile(Order::Turn, &[]) {
                _ = self.for_streams.set(pipeline);
            }
        });
    }

    /// May compile.
    pub fn for_recording(&self, fixed: &Fixed) -> Result<Arc<Pipeline>> {
        if let Some(known) = (self.for_recordings.lock().iter()).find(|it| *it.0 == *fixed) {
            return Ok(known.1.clone());
        }
        let twin = Arc::new(self.compile(Order::SoleTurn, fixed)?);
        let mut kept = self.for_recordings.lock();
        if kept.len() == MOST_KEPT {
            kept.pop_front();
        }
        kept.push_back((fixed.into(), twin.clone()));
        Ok(twin)
    }

    fn compile(&self, order: Order, fixed: &Fixed) -> Result<Pipeline> {
        let _driver = exit::postpone()?;
        (self.recipe)(order, fixed)
    }
}
