//! The buffer through which kernels print, made when a kernel first needs it.

use crate::{Result, device::Device, memory::Lease};
use parking_lot::Mutex;
use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Release},
};
use zluda_ptx::messages::{BUFFER_SIZE, drain};

#[derive(Default)]
pub(super) struct Messages {
    /// Zero while there is no buffer.
    address: AtomicU64,
    buffer: Mutex<Option<Lease>>,
}

impl Messages {
    pub fn address(&self, device: &'static Device) -> Result<u64> {
        if self.address.load(Acquire) == 0 {
            let mut buffer = self.buffer.lock();
            if buffer.is_none() {
                let lease = buffer.insert(device.lease_for_both(BUFFER_SIZE as u64)?);
                // SAFETY: the lease is host memory of this size that nothing else uses yet.
                unsafe { (lease.address as *mut u8).write_bytes(0, BUFFER_SIZE) };
                self.address.store(lease.address, Release);
            }
        }
        Ok(self.address.load(Acquire))
    }

    pub fn print(&self) {
        if self.address.load(Acquire) != 0
            && let Some(lease) = &*self.buffer.lock()
        {
            // SAFETY: the lease is such a buffer, and the lock admits one reader.
            unsafe { drain(lease.address as *mut u8) };
        }
    }

    pub fn release(&self) {
        self.buffer.lock().take();
    }
}
