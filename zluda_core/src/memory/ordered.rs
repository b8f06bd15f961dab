//! Allocating and freeing in a stream's order, without waiting for it.

use super::{
    Home, Kind, Lease, Pool,
    allocate::find_freeable,
    map::{self, Allocation, Origin},
};
use crate::{
    Error, Result, context::Context, device::Device, graph::capture, stream::Stream,
    timeline::is_past, unsupported,
};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc};
use zluda_hal::{Point, Queue};

/// A stream looks at so many of its latest frees for one to use again.
const CANDIDATES: usize = 64;

/// Memory that the program has freed, each piece of which is in use until its point is reached.
/// Each queue has a list, oldest first, and none is empty.
#[derive(Default)]
pub(crate) struct PendingFrees(Mutex<Vec<VecDeque<Freed>>>);

struct Freed {
    point: Point,
    lease: Arc<Lease>,
    /// It is device memory that no graph still has.
    is_reusable: bool,
}

fn position(lists: &[VecDeque<Freed>], queue: &Arc<dyn Queue>) -> Option<usize> {
    lists
        .iter()
        .position(|list| Arc::ptr_eq(&list[0].point.queue, queue))
}

impl PendingFrees {
    pub fn release_finished(&self) {
        self.0.lock().retain_mut(|list| {
            while list.pop_front_if(|freed| is_past(&freed.point)).is_some() {}
            !list.is_empty()
        });
    }

    fn add(&self, freed: Freed) {
        let mut lists = self.0.lock();
        match position(&lists, &freed.point.queue) {
            Some(index) => lists[index].push_back(freed),
            None => lists.push([freed].into()),
        }
    }

    /// A stream can use again at once what it has freed, since its work runs in order.
    fn reuse(&self, stream: &Stream, size: u64) -> Option<Arc<Lease>> {
        let mut lists = self.0.lock();
        let own = position(&lists, &stream.timeline.queue)?;
        let fits = |Freed {
                        lease, is_reusable, ..
                    }: &Freed| {
            *is_reusable
                && size <= lease.size
                && lease.size / 2 <= size.max(zluda_hal::MEMORY_ALIGNMENT)
        };
        let list = &mut lists[own];
        let age = list.iter().rev().take(CANDIDATES).position(fits)?;
        let freed = list.remove(list.len() - 1 - age)?;
        lists.retain(|list| !list.is_empty());
        Some(freed.lease)
    }

    fn last_points(&self) -> Vec<Point> {
        let lists = self.0.lock();
        let last = lists
            .iter()
            .flat_map(|list| list.iter().max_by_key(|freed| freed.point.count));
        last.map(|freed| freed.point.clone()).collect()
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
            let points = self.pending_frees.last_points();
            points
                .iter()
                .try_for_each(|point| self.observe(point.queue.wait(point.count)))?;
            self.pending_frees.release_finished();
            self.device_heap.lease(size)
        })
    }
}

/// Without a pool, it uses the current one of the stream's device.
pub fn allocate_in_order(stream: &Stream, size: u64, pool: Option<Arc<Pool>>) -> Result<u64> {
    let is_captured = capture::is_active(stream)?;
    if size == 0 {
        return Ok(0);
    }
    let own = stream.context.device;
    let pool = pool.map_or_else(|| Home::of(own).current_pool(), Ok)?;
    pool.check_own()?;
    let (kind, device) = pool.source();
    if is_captured {
        let device = device
            .ok_or_else(|| unsupported("capturing an allocation of host or managed memory"))?;
        let mut address = 0;
        capture::add_with(stream, |graph, after| {
            graph.add_allocation(after, device, size).map(|added| {
                address = added.1;
                added.0
            })
        })?;
        return Ok(address);
    }
    capture::refuse_unless_relaxed()?;
    let (device, charge) = (device.unwrap_or(own), pool.charge(size)?);
    let context = match device == own {
        true => stream.context.clone(),
        false => device.active_primary().ok_or_else(|| {
            unsupported(
                "allocating from the pool of another device whose primary context is not active",
            )
        })?,
    };
    let mut allocation = reuse_or_lease(stream, context, kind, size)?;
    allocation.origin = Origin::Pool(charge);
    map::insert(allocation)
}

/// Memory of the context's device, for the stream's later work.
pub(super) fn reuse_or_lease(
    stream: &Stream,
    context: Arc<Context>,
    kind: Kind,
    size: u64,
) -> Result<Allocation> {
    let (device, context) = (context.device, Some(context));
    let reused = (kind == Kind::Device).then(|| device.pending_frees.reuse(stream, size));
    match reused.flatten() {
        Some(lease) => Ok(Allocation::new(
            device,
            context,
            kind,
            lease.address,
            size,
            Some(lease),
        )),
        None => Allocation::leased(device, context, kind, size),
    }
}

/// The address is unknown to the driver from now on, though earlier work still uses the memory.
pub fn free_in_order(stream: &Stream, address: u64) -> Result {
    let is_captured = capture::is_active(stream)?;
    if address == 0 {
        return Ok(());
    }
    if is_captured {
        return capture::add_with(stream, |graph, after| graph.add_free(after, address));
    }
    capture::refuse_unless_relaxed()?;
    let is_pooled = super::find(address).is_some_and(|found| found.owner().is_none());
    let kinds: &[_] = if is_pooled {
        &[Kind::Device, Kind::Managed]
    } else {
        &[Kind::Device]
    };
    let allocation = find_freeable(address, kinds)?;
    free_at(stream.mark_loosely()?, &allocation)
}

pub(super) fn free_at(point: Point, allocation: &Allocation) -> Result {
    let reservation = allocation.reservation();
    let pending = &allocation.device.pending_frees;
    match &reservation {
        Some(reservation) => reservation.free()?,
        None => map::remove(allocation)?,
    }
    let is_reusable =
        allocation.kind == Kind::Device && reservation.is_none() && !allocation.is_imported();
    if !is_reusable {
        pending.release_finished();
    }
    if let Some(lease) = allocation.lease.clone() {
        pending.add(Freed {
            point,
            lease,
            is_reusable,
        });
    }
    Ok(())
}
