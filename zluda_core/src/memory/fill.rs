//! Sets memory to a repeated value of one, two or four bytes.

use super::{
    Extent, Lease, Mode, Surface,
    region::{Access, Region, check_surface, submit_abroad},
};
use crate::{Error, Result, stream::Stream, valid};
use zluda_hal::{Command, Fill};

/// Sets rows of values. The place is an address and a pitch, and the size a width and a height.
pub fn fill<const SIZE: usize>(
    stream: &Stream,
    place: (u64, u64),
    value: [u8; SIZE],
    size: (u64, u64),
    mode: Mode,
) -> Result {
    let Some((surface, extent)) = area(place, SIZE as u64, size)? else {
        return Ok(());
    };
    let region = Region::target(stream, surface, extent, mode)?;
    let (cursor, rows) = (region.cursor(0, 0, 0), extent.merged(&[surface]).slice());
    let command = |lease| command(&region, lease, extent, &value);
    match region.access(stream) {
        Access::Direct(lease) => drop(stream.submit(command(lease))?),
        Access::Foreign(lease, owner) => submit_abroad(stream, owner, command(lease))?,
        Access::Registered | Access::Pageable => stream.call_host(move |status| {
            for row in (0..rows.count).filter(|_| status.is_ok()) {
                let start = cursor.row(row).cast::<[u8; SIZE]>();
                // SAFETY: the row is registered memory, and unregistering waits for the stream.
                unsafe { std::slice::from_raw_parts_mut(start, rows.bytes as usize / SIZE) }
                    .fill(value);
            }
        })?,
    }
    if mode == Mode::Synchronous && region.is_waited_for(stream) {
        stream.synchronize()?;
    }
    Ok(())
}

pub(super) fn command<'a>(
    region: &Region,
    lease: &'a Lease,
    extent: Extent,
    value: &[u8],
) -> Command<'a> {
    let rows = extent.merged(&[region.surface]).slice();
    Command::Fill(Fill {
        to: region.cursor(0, 0, 0).place(lease, rows),
        pattern: std::array::from_fn(|index| value[index % value.len()]),
        rows,
    })
}

pub(crate) fn check_fill(place: (u64, u64), value_size: u64, size: (u64, u64)) -> Result {
    let area = area(place, value_size, size)?;
    area.map_or(Ok(()), |(surface, extent)| {
        check_surface(surface, extent).map(drop)
    })
}

/// `None` if it is empty.
pub(super) fn area(
    (address, pitch): (u64, u64),
    size: u64,
    (width, height): (u64, u64),
) -> Result<Option<(Surface, Extent)>> {
    let bytes = width.checked_mul(size).ok_or(Error::INVALID_VALUE)?;
    let extent = Extent {
        bytes,
        rows: height,
        slices: 1,
    };
    if extent.is_empty() {
        return Ok(None);
    }
    valid(address.is_multiple_of(size))?;
    valid(height == 1 || pitch.is_multiple_of(size) && pitch >= bytes)?;
    let surface = Surface {
        pitch,
        ..Surface::device(address)
    };
    Ok(Some((surface, extent)))
}
