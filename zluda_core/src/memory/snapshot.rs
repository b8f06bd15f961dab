//! A copy of what a launch overwrites while it still reads it; see [`zluda_ptx::overlap`].

use super::{Extent, Kind, Mode, Surface, copy, map, ordered};
use crate::{Result, stream::Stream};
use zluda_ptx::overlap::Overlap;

/// No GPU holds so many blocks at once that a program could get away with more.
const LARGEST: u64 = 64 << 20;
/// That of the widest load, which must lie wholly inside or outside, and stay aligned.
const ALIGNMENT: u64 = 16;

/// It is freed in the stream's order when it is dropped.
pub(crate) struct Snapshot<'a> {
    stream: &'a Stream,
    pub start: u64,
    pub size: u64,
    pub copy: u64,
}

impl<'a> Snapshot<'a> {
    /// Gives none if the input and the output turn out to be different allocations.
    pub fn take(
        stream: &'a Stream,
        Overlap { read, written, .. }: &Overlap,
    ) -> Result<Option<Self>> {
        let Some(allocation) = stream.find_memory(written.start) else {
            return Ok(None);
        };
        let (first, size) = allocation.range(written.start);
        let end = first + size;
        let start = (written.start - written.start % ALIGNMENT).max(first);
        let size = written.end.min(end).next_multiple_of(ALIGNMENT).min(end) - start;
        if !(first..end).contains(read) || size > LARGEST {
            return Ok(None);
        }
        tracing::debug!(size, "a launch overwrites its input at {start:#x}");

        let (context, padding) = (&stream.context, start % ALIGNMENT);
        let room = ordered::reuse_or_lease(stream, context.clone(), Kind::Device, padding + size)?;
        let snapshot = Self {
            stream,
            start,
            size,
            copy: map::insert(room)? + padding,
        };
        let (to, from) = (Surface::device(snapshot.copy), Surface::device(start));
        // SAFETY: both are memory that the driver knows.
        unsafe { copy(stream, to, from, Extent::row(size), Mode::Unwaited) }?;
        Ok(Some(snapshot))
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // If the context has been destroyed meanwhile, the memory has gone with it.
        if let Some(room) = map::find(self.copy).filter(|it| it.belongs_to(&self.stream.context)) {
            let count = self.stream.timeline.queue.submitted_so_far();
            let _ = ordered::free_at(self.stream.point(count), &room);
        }
    }
}
