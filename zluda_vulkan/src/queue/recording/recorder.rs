//! Collects a recording's launches. Copies and fills are among them where a kernel can do those.

use super::{Recorded, Recording, chain::MOST_LAUNCHES};
use crate::queue::{Dispatch, Work, buffers::Buffers};
use crate::{gpu::Gpu, transfer::Transfers};
use std::sync::Arc;
use zluda_hal::{Command, Launch, Result};

pub struct Recorder {
    gpu: Arc<Gpu>,
    buffers: Arc<Buffers>,
    transfers: Arc<Transfers>,
    launches: Vec<Recorded>,
}

impl Recorder {
    pub fn new(gpu: &Arc<Gpu>, buffers: &Arc<Buffers>, transfers: &Arc<Transfers>) -> Self {
        Recorder {
            gpu: gpu.clone(),
            buffers: buffers.clone(),
            transfers: transfers.clone(),
            launches: Vec::new(),
        }
    }

    fn push(&mut self, mut dispatch: Dispatch, params: &[u8]) -> Result<bool> {
        // Without conditions, only the host can keep later launches from running after a fault.
        let is_unsafe = dispatch.pipeline.interface.may_fault && self.gpu.conditional.is_none();
        if is_unsafe || self.launches.len() == MOST_LAUNCHES {
            return Ok(false);
        }
        self.buffers.prepare(&mut dispatch)?;
        let mut params = params.to_vec();
        params.resize(params.len().max(dispatch.param_bytes(params.len())), 0);
        self.launches.push(Recorded { dispatch, params });
        Ok(true)
    }
}

impl zluda_hal::Recorder for Recorder {
    fn add(&mut self, command: Command<'_>) -> Result<bool> {
        let (work, params) = match command {
            Command::Launch(launch) => {
                return self.push(Dispatch::of(&launch, false)?, launch.params);
            }
            Command::Copy(transfer) => self.transfers.copy(transfer)?,
            Command::Fill(fill) => self.transfers.fill_by_kernel(fill)?,
            _ => return Ok(false),
        };
        match work {
            Work::Dispatch(dispatch) => self.push(dispatch, bytemuck::bytes_of(&params)),
            _ => Ok(false),
        }
    }

    fn add_beside(&mut self, launch: Launch<'_>) -> Result<bool> {
        self.push(Dispatch::of(&launch, true)?, launch.params)
    }

    fn finish(self: Box<Self>) -> Result<Arc<dyn zluda_hal::Recording>> {
        Ok(Arc::new(Recording::new(
            self.gpu,
            self.buffers,
            self.launches,
        )?))
    }
}
