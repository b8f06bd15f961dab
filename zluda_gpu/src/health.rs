//! Whether a device still works. As in CUDA, the first failure sticks to all of its queues.

use crate::exit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use zluda_hal::{Error, Result};

#[derive(Default)]
pub struct Health {
    failure: OnceLock<Error>,
    is_lost: AtomicBool,
}

impl Health {
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// No more work is sent, but the work in flight will finish.
    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    /// The work in flight may never finish, so nobody waits for it.
    pub fn lose(&self, error: Error) {
        self.fail(error);
        self.is_lost.store(true, Ordering::Release);
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Acquire)
    }

    /// Passes on a runtime's answer. A fault that the runtime reports has stopped the hardware.
    pub fn observe<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(fault @ Error::Fault(_)) = &result {
            self.lose(fault.clone());
        }
        result
    }

    /// Destroys one of the runtime's objects, unless that could hang or crash: a lost device may
    /// still use it, and an exiting process may have shut the runtime down.
    pub fn release(&self, destroy: impl FnOnce() -> Result<()>) {
        if !self.is_lost()
            && let Ok(_runtime) = exit::postpone()
            && let Err(error) = destroy()
        {
            tracing::warn!("cannot release an object: {error}");
        }
    }
}
