//! Copies and sets for a recording, which outlasts the checks of their memory.

use super::region::{Access, Region};
use super::{Extent, Lease, Mode, Surface, fill, map};
use crate::{Result, stream::Stream};
use zluda_hal::{Command, Recorder, Transfer};

/// An allocation that a recording uses, and does not keep.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Witness {
    address: u64,
    id: u64,
}

impl Witness {
    pub fn is_there(&self) -> bool {
        map::contains(self.address, self.id)
    }
}

/// The memory, if nothing but freeing it can change how the stream reaches it.
fn lasting<'a>(region: &'a Region, stream: &Stream) -> Option<(&'a Lease, Witness)> {
    let Access::Direct(lease) = region.access(stream) else {
        return None;
    };
    let found = region.allocation.as_ref()?;
    let (address, id) = (found.address, found.id);
    let is_plain = found.belongs_to(&stream.context) && found.mapping().is_none();
    is_plain.then_some((lease, Witness { address, id }))
}

/// Gives the memory that it uses, unless it cannot be recorded. The extent is not empty.
pub(crate) fn record_copy(
    recorder: &mut dyn Recorder,
    stream: &Stream,
    [to, from]: [Surface; 2],
    extent: Extent,
) -> Result<Option<[Witness; 2]>> {
    let merged = extent.merged(&[to, from]);
    let to = Region::target(stream, to, extent, Mode::Deferred)?;
    let from = Region::new(stream, from, extent, Mode::Deferred)?;
    let (Some(target), Some(source), 1) =
        (lasting(&to, stream), lasting(&from, stream), merged.slices)
    else {
        return Ok(None);
    };
    let rows = merged.slice();
    let added = recorder.add(Command::Copy(Transfer {
        from: from.cursor(0, 0, 0).place(source.0, rows),
        to: to.cursor(0, 0, 0).place(target.0, rows),
        rows,
    }));
    Ok((stream.context.device.observe(added)?).then_some([target.1, source.1]))
}

/// The same for what [`fill`](super::fill) takes.
pub(crate) fn record_fill(
    recorder: &mut dyn Recorder,
    stream: &Stream,
    place: (u64, u64),
    value: &[u8],
    size: (u64, u64),
) -> Result<Option<Witness>> {
    let Some((surface, extent)) = fill::area(place, value.len() as u64, size)? else {
        return Ok(None);
    };
    let region = Region::target(stream, surface, extent, Mode::Deferred)?;
    let Some((lease, witness)) = lasting(&region, stream) else {
        return Ok(None);
    };
    let added = recorder.add(fill::command(&region, lease, extent, value));
    Ok((stream.context.device.observe(added)?).then_some(witness))
}
