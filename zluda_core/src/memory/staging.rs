//! Pinned buffers through which copies go when no queue can reach both of their ends.

use super::Lease;
use crate::{Result, stream::Stream};
use std::collections::VecDeque;
use zluda_hal::Queue;

/// Small enough to stay in the cache between the host's copy and the device's.
pub(super) const CHUNK_SIZE: u64 = 1 << 20;

/// The buffers of one queue's copies, each with the count after which it is free.
#[derive(Default)]
pub(crate) struct Staged {
    buffers: VecDeque<(u64, Lease)>,
    bytes: u64,
}

impl Staged {
    pub fn release_finished(&mut self, queue: &dyn Queue) {
        while let Some((_, lease)) = self
            .buffers
            .pop_front_if(|(count, _)| queue.reached(*count) == Ok(true))
        {
            self.bytes -= lease.size;
        }
    }
}

/// A buffer for a chunk. Waits for the stream while it has `limit` bytes in flight.
pub(super) fn take(stream: &Stream, size: u64, limit: u64) -> Result<Lease> {
    let queue = &*stream.timeline.queue;
    loop {
        let mut staged = stream.timeline.staged.lock();
        staged.release_finished(queue);
        match staged.buffers.front() {
            Some(&(oldest, _)) if staged.bytes >= limit => {
                drop(staged);
                stream.context.wait(queue, oldest)?;
            }
            _ => return stream.context.device.host_heap.lease(size),
        }
    }
}

/// Keeps a buffer until the stream has done all that it has been given.
pub(super) fn keep(stream: &Stream, buffer: Lease) {
    let mut staged = stream.timeline.staged.lock();
    staged.bytes += buffer.size;
    staged
        .buffers
        .push_back((stream.timeline.queue.submitted(), buffer));
}
