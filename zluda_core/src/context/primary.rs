//! Each device's primary context, which its users share by retaining and releasing it.

use super::{Context, ContextCell, cell::check_flags};
use crate::{Error, Handle, Result, device::Device, ensure, valid};
use cuda_types::{CUctx_flags, CUdevice};
use parking_lot::ReentrantMutex;
use std::{cell::Cell, sync::Arc};

pub(crate) struct Primary {
    cell: Arc<ContextCell>,
    /// Held while the runtime's destructors run, and those may call the driver.
    state: ReentrantMutex<State>,
}

#[derive(Default)]
struct State {
    retains: Cell<u64>,
    /// What the next activation starts with. `cuCtxSetFlags` leaves this alone.
    flags: Cell<u32>,
}

impl Primary {
    pub fn new(device: CUdevice) -> Result<Self> {
        Ok(Self {
            cell: ContextCell::empty(device, true)?,
            state: ReentrantMutex::default(),
        })
    }

    fn reset(&self, state: &State) {
        self.cell.release_attachments();
        self.cell.deactivate();
        state.flags.set(0);
    }
}

impl Device {
    /// The handle is the same for the life of the process, whether the context is active or not.
    pub fn primary_handle(&self) -> Handle {
        self.primary.cell.handle
    }

    pub(crate) fn active_primary(&self) -> Option<Arc<Context>> {
        self.primary.cell.context().ok()
    }

    pub fn retain_primary(&self) -> Result<Handle> {
        let Primary { cell, state } = &self.primary;
        let state = state.lock();
        if !cell.is_active() {
            cell.activate(state.flags.get() | CUctx_flags::MAP_HOST.0)?;
        }
        state.retains.update(|retains| retains + 1);
        Ok(cell.handle)
    }

    pub fn release_primary(&self) -> Result {
        let state = self.primary.state.lock();
        ensure(state.retains.get() > 0, Error::INVALID_CONTEXT)?;
        state.retains.update(|retains| retains - 1);
        if state.retains.get() == 0 {
            self.primary.reset(&state);
        }
        Ok(())
    }

    /// Destroys what the context holds. Its users still have to release it.
    pub fn reset_primary(&self) {
        self.primary.reset(&self.primary.state.lock());
    }

    /// The reset of CUDA 7, which the runtime uses.
    pub fn release_and_reset_primary(&self) {
        let state = self.primary.state.lock();
        self.primary.reset(&state);
        state.retains.update(|retains| retains.saturating_sub(1));
    }

    /// The flags, and whether the context is active.
    pub fn primary_state(&self) -> (u32, bool) {
        let state = self.primary.state.lock();
        (state.flags.get(), self.primary.cell.is_active())
    }

    pub fn set_primary_flags(&self, flags: u32) -> Result {
        check_flags(flags)?;
        valid(flags & CUctx_flags::MAP_HOST.0 == 0)?;
        let state = self.primary.state.lock();
        state.flags.set(flags);
        if self.primary.cell.is_active() {
            self.primary.cell.set_flags(flags)?;
        }
        Ok(())
    }
}
