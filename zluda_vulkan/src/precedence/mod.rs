//! Work that comes before all that any queue of the device sends later.
//!
//! It is of two kinds: small [`uploads`] that an idle device has put off, and batches that count on
//! having the GPU to themselves. Either starts only while no other queue is busy, so a queue has to
//! look only when it becomes busy. One semaphore counts both.

mod uploads;

use crate::{gpu::Gpu, lanes::Lane};
use ash::vk;
use std::time::{Duration, Instant};
use uploads::Uploads;
use zluda_hal::Result;

/// Once a queue has been held up by another's sole batch, there are none for so long.
const WARINESS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Precedence {
    pub semaphore: vk::Semaphore,
    /// What that will reach, and is known to have reached.
    promised: u64,
    reached: u64,
    /// The value that follows the last uploads that were sent.
    uploaded: u64,
    uploads: Uploads,
    held_up: Option<Instant>,
}

impl Precedence {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            semaphore: gpu.create_semaphore()?,
            uploads: Uploads::new(gpu)?,
            ..Self::default()
        })
    }

    /// Gives a lane to a queue that becomes busy, and the value that its first batch has to wait for.
    /// A queue that `waits_anyway` for another loses nothing by that.
    pub fn enter(&mut self, gpu: &Gpu, waits_anyway: bool) -> Result<(Lane, Option<u64>)> {
        let lane = gpu.lanes.borrow();
        if self.send_uploads(gpu, &lane)? || self.is_past(gpu)? {
            return Ok((lane, None));
        }
        if self.promised != self.uploaded && !waits_anyway {
            self.held_up = Some(Instant::now());
        }
        Ok((lane, Some(self.promised)))
    }

    /// For a queue that has a lane: the value that its next batch signals, if that may be a sole one.
    /// The lock is then kept until [`Self::promise`].
    pub fn offer(&self, gpu: &Gpu) -> Option<u64> {
        let is_wary = self.held_up.is_some_and(|at| at.elapsed() < WARINESS);
        (!is_wary && gpu.lanes.users() == 1).then_some(self.promised + 1)
    }

    /// Says that a batch has been sent that signals the next value.
    pub fn promise(&mut self) {
        self.promised += 1;
    }

    /// Takes over a write to device memory, if the device is idle and there is room.
    pub fn put_off(&mut self, gpu: &Gpu, to: vk::Buffer, offset: u64, bytes: &[u8]) -> bool {
        gpu.lanes.users() == 0
            && self.is_past(gpu) == Ok(true)
            && self.uploads.add(to, offset, bytes)
    }

    /// Returns once the writes that were put off have reached their memory.
    pub fn land_uploads(gpu: &Gpu) -> Result<()> {
        let (semaphores, values) = {
            let (_submitting, mut this) = (gpu.submitting(), gpu.precedence.lock());
            this.send_uploads(gpu, &gpu.lanes.borrow())?;
            if this.uploaded <= this.reached {
                return Ok(());
            }
            ([this.semaphore], [this.uploaded])
        };
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&semaphores)
            .values(&values);
        // SAFETY: the semaphore is this device's.
        gpu.call(|device| unsafe { device.wait_semaphores(&info, u64::MAX) })
    }

    /// Tells whether there were any. They precede whatever the lane gets next.
    fn send_uploads(&mut self, gpu: &Gpu, lane: &Lane) -> Result<bool> {
        // SAFETY: these were added after the last ones had finished.
        let Some(commands) = unsafe { self.uploads.record(gpu) }? else {
            return Ok(false);
        };
        let (commands, semaphores, values) = ([commands], [self.semaphore], [self.promised + 1]);
        let mut values =
            vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = [vk::SubmitInfo::default()
            .command_buffers(&commands)
            .signal_semaphores(&semaphores)
            .push_next(&mut values)];
        // SAFETY: the lane is locked, and a block lands its uploads before it goes.
        gpu.call(|device| unsafe { device.queue_submit(*lane.lock(), &info, vk::Fence::null()) })?;
        self.uploads.clear();
        self.promise();
        self.uploaded = self.promised;
        Ok(true)
    }

    fn is_past(&mut self, gpu: &Gpu) -> Result<bool> {
        if self.reached < self.promised {
            // SAFETY: the semaphore is this device's.
            let read =
                |raw: &ash::Device| unsafe { raw.get_semaphore_counter_value(self.semaphore) };
            self.reached = gpu.call(read)?;
        }
        Ok(self.reached == self.promised)
    }

    /// # Safety
    /// This is the last use, and the device is idle.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller vouches for it.
        unsafe {
            self.uploads.destroy(device);
            device.destroy_semaphore(self.semaphore, None);
        }
    }
}
