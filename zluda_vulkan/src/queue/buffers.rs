//! The memory that a queue's launches share. Each part is made when a launch first needs it.

use super::{Dispatch, chain};
use crate::{gpu::Gpu, memory::Buffer};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use zluda_gpu::MAX_PARAMS;
use zluda_hal::{Fault, Result};
use zluda_spirv::shader::Addresses;

/// A whole number of pages on any host.
const STATUS_BUFFER_SIZE: u64 = 64 << 10;

/// Scratch memory has room for this many blocks, as far as the limit allows.
const SCRATCH_BLOCKS: u64 = 512;
const SCRATCH_LIMIT: u64 = 512 << 20;

pub struct Buffers {
    gpu: Arc<Gpu>,
    pub status: OnceCell<Buffer>,
    pub params: OnceCell<Buffer>,
    /// The counter of [`super::turns`].
    pub turns: OnceCell<Buffer>,
    /// Those of a recording's [`chain`].
    counters: OnceCell<Buffer>,
    /// Stands in for shared and local memory where the device has too little. It only grows.
    scratch: Mutex<Option<Arc<Buffer>>>,
}

impl Buffers {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let (status, params, turns, counters, scratch) = Default::default();
        Buffers {
            gpu: gpu.clone(),
            status,
            params,
            turns,
            counters,
            scratch,
        }
    }

    /// Makes what a launch needs, and gives it its scratch memory.
    pub fn prepare(&self, launch: &mut Dispatch) -> Result<()> {
        let interface = launch.pipeline.interface;
        if interface.may_fault {
            self.status
                .get_or_try_init(|| Buffer::on_host(&self.gpu, STATUS_BUFFER_SIZE))?;
        }
        if interface.reads_param_buffer {
            self.params
                .get_or_try_init(|| Buffer::on_device(&self.gpu, MAX_PARAMS as u64))?;
        }
        let per_block = interface.scratch_per_block;
        if per_block == 0 {
            return Ok(());
        }
        let blocks = if launch.is_cooperative {
            launch.blocks()
        } else {
            1
        };
        let size = (per_block * SCRATCH_BLOCKS)
            .min(SCRATCH_LIMIT)
            .max(per_block * blocks);
        let mut scratch = self.scratch.lock();
        if scratch.as_ref().is_none_or(|scratch| scratch.size < size) {
            *scratch = Some(Arc::new(Buffer::on_device(&self.gpu, size)?));
        }
        launch.scratch = scratch.clone();
        Ok(())
    }

    pub fn counters(&self) -> Result<&Buffer> {
        (self.counters).get_or_try_init(|| Buffer::on_device(&self.gpu, chain::COUNTERS_SIZE))
    }

    pub fn prepare_turns(&self) -> Result<()> {
        let make = || Buffer::on_device(&self.gpu, size_of::<u32>() as u64);
        self.turns.get_or_try_init(make).map(drop)
    }

    pub fn addresses(&self) -> Addresses {
        let [status, params] = [&self.status, &self.params]
            .map(|buffer| buffer.get().map_or(0, |buffer| buffer.address));
        Addresses { status, params }
    }

    pub fn fault(&self) -> Option<Fault> {
        let status = self.status.get()?.host_word()?;
        Fault::of_status(status.load(Ordering::Acquire))
    }
}
