//! Allocating and freeing in a stream's order, without waiting for it.

use super::{
    Kind, Lease,
    allocate::find_freeable,
    map::{self, Allocation},
};
use crate::{Error, Result, device::Device, stream::Stream, timeline::is_past};
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_hal::Point;

/// Memory that the program has freed, each piece of which is in use until its point is reached.
#[derive(Default)]
pub(crate) struct PendingFrees(Mutex<Vec<(Point, Arc<Lease>)>>);

impl PendingFrees {
    pub fn release_finished(&self) {
        self.0.lock().retain(|(point, _)| !is_past(point));
    }

    /// A stream can use again at once what it has freed, since its work runs in order.
    fn reuse(&self, stream: &Stream, size: u64) -> Option<Arc<Lease>> {
        let mut pending = self.0.lock();
        let index = pending.iter().rposition(|(point, lease)| {
            let fits =
                size <= lease.size && lease.size / 2 <= size.max(zluda_hal::MEMORY_ALIGNMENT);
            fits && Arc::ptr_eq(&point.queue, &stream.timeline.queue)
        })?;
        Some(pending.swap_remove(index).1)
    }
}

impl Device {
    /// When memory is short, waits for what has been freed in streams.
    pub(super) fn lease_memory(&'static self, size: u64) -> Result<Lease> {
        self.pending_frees.release_finished();
        self.device_heap.lease(size).or_else(|error| {
            crate::ensure(
                error == Error::OUT_OF_MEMORY && size <= self.info.total_memory,
                error,
            )?;
            let points: Vec<_> = self
                .pending_frees
                .0
                .lock()
                .iter()
                .map(|(point, _)| point.clone())
                .collect();
            points
                .iter()
                .try_for_each(|point| self.observe(point.queue.wait(point.count)))?;
            self.pending_frees.release_finished();
            self.device_heap.lease(size)
        })
    }
}

pub fn allocate_in_order(stream: &Stream, size: u64) -> Result<u64> {
    if size == 0 {
        return Ok(0);
    }
    let context = stream.context.clone();
    let device = context.device;
    match device.pending_frees.reuse(stream, size) {
        Some(lease) => map::insert(Allocation::new(
            device,
            Some(context),
            Kind::Device,
            lease.address,
            size,
            Some(lease),
        )),
        None => super::allocate_device(context, size),
    }
}

/// The address is unknown to the driver from now on, though earlier work still uses the memory.
pub fn free_in_order(stream: &Stream, address: u64) -> Result {
    if address == 0 {
        return Ok(());
    }
    let allocation = find_freeable(address, &[Kind::Device])?;
    if allocation.device != stream.context.device {
        // Otherwise the stream could be handed another device's memory.
        stream.synchronize()?;
        return super::free(address, &[Kind::Device]);
    }
    let point = stream.mark()?;
    map::remove(&allocation)?;
    allocation
        .device
        .pending_frees
        .0
        .lock()
        .extend(allocation.lease.clone().map(|lease| (point, lease)));
    Ok(())
}
