//! The memory that a queue's launches share. Each part is made when a launch first needs it.

use super::backlog::MAX_PARAMS;
use crate::{gpu::Gpu, memory::Buffer, pipeline::Pipeline};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use zluda_hal::{Fault, Result};
use zluda_spirv::shader::{Addresses, Grid, fault_of};

/// A whole number of pages on any host.
const STATUS_BUFFER_SIZE: u64 = 64 << 10;
pub const SCRATCH_SIZE: u64 = 64 << 20;

pub struct Buffers {
    gpu: Arc<Gpu>,
    pub status: OnceCell<Buffer>,
    pub params: OnceCell<Buffer>,
    /// Stands in for shared memory where the device has too little.
    scratch: OnceCell<Buffer>,
}

impl Buffers {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let [status, params, scratch] = Default::default();
        Buffers {
            gpu: gpu.clone(),
            status,
            params,
            scratch,
        }
    }

    pub fn prepare(&self, pipeline: &Pipeline) -> Result<()> {
        if pipeline.interface.may_fault {
            self.status
                .get_or_try_init(|| Buffer::on_host(&self.gpu, STATUS_BUFFER_SIZE))?;
        }
        if pipeline.interface.reads_param_buffer {
            self.params
                .get_or_try_init(|| Buffer::on_device(&self.gpu, MAX_PARAMS as u64))?;
        }
        if pipeline.layout.grid == Grid::Spilled {
            self.scratch
                .get_or_try_init(|| Buffer::on_device(&self.gpu, SCRATCH_SIZE))?;
        }
        Ok(())
    }

    pub fn addresses(&self) -> Addresses {
        let [status, params, scratch] = [&self.status, &self.params, &self.scratch]
            .map(|buffer| buffer.get().map_or(0, |buffer| buffer.address));
        Addresses {
            status,
            params,
            scratch,
        }
    }

    pub fn fault(&self) -> Option<Fault> {
        let pages = self.status.get()?.pages.as_ref()?;
        // SAFETY: the pages are aligned and live as long as `self`; shaders write the word atomically.
        let status = unsafe { AtomicU32::from_ptr(pages.address as *mut u32) };
        fault_of(status.load(Ordering::Acquire))
    }
}
