//! Sets memory to a repeated value of one, two or four bytes.

use super::{
    Extent, Kind, Mode, Surface,
    region::{Access, Region, submit_abroad},
};
use crate::{Error, Result, stream::Stream, valid};
use zluda_hal::{Command, Fill};

/// Sets `height` rows of `width` values, which start `pitch` bytes apart.
pub fn fill<const SIZE: usize>(
    stream: &Stream,
    (address, pitch): (u64, u64),
    value: [u8; SIZE],
    (width, height): (u64, u64),
    mode: Mode,
) -> Result {
    let size = SIZE as u64;
    let bytes = width.checked_mul(size).ok_or(Error::INVALID_VALUE)?;
    let extent = Extent {
        bytes,
        rows: height,
        slices: 1,
    };
    if extent.is_empty() {
        return Ok(());
    }
    valid(address.is_multiple_of(size))?;
    valid(height == 1 || pitch.is_multiple_of(size) && pitch >= bytes)?;
    let surface = Surface {
        pitch,
        ..Surface::device(address)
    };
    let region = Region::new(stream, surface, extent)?;
    let (cursor, rows) = (region.cursor(0, 0, 0), extent.merged(&[surface]).slice());
    let pattern = std::array::from_fn(|index| value[index % SIZE]);
    let command = |lease| {
        Command::Fill(Fill {
            to: cursor.place(lease, rows),
            pattern,
            rows,
        })
    };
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
    if mode == Mode::Synchronous && region.kind() != Some(Kind::Device) {
        stream.synchronize()?;
    }
    Ok(())
}
