//! Copies and fills.

use super::{pool, worker::Worker};
use std::ops::Range;
use zluda_hal::{Place, Result, Rows};

/// Less than this is done sooner than a helper wakes up.
const PIECE_SIZE: u64 = 256 << 10;

#[derive(Clone, Copy)]
pub struct Area {
    address: u64,
    pitch: u64,
}

impl From<Place<'_>> for Area {
    fn from(place: Place<'_>) -> Self {
        Self {
            address: place.memory.address() + place.offset,
            pitch: place.pitch,
        }
    }
}

impl Area {
    fn at(self, row: u64, column: u64) -> *mut u8 {
        (self.address + row * self.pitch + column) as *mut u8
    }
}

pub enum Source {
    Area(Area),
    Pattern([u8; 4]),
}

pub struct Transfer {
    pub from: Source,
    pub to: Area,
    pub rows: Rows,
}

impl Transfer {
    pub fn run(&self, worker: &mut Worker) -> Result<()> {
        let size = self.rows.bytes * self.rows.count;
        pool::spread(
            worker,
            0..size.div_ceil(PIECE_SIZE),
            u64::MAX,
            &|_, pieces| {
                self.write(pieces.start * PIECE_SIZE..size.min(pieces.end * PIECE_SIZE));
                Ok(())
            },
        )
    }

    /// Does a part of the work, counting bytes as if the rows had no gaps.
    fn write(&self, mut bytes: Range<u64>) {
        while !bytes.is_empty() {
            let (row, column) = (bytes.start / self.rows.bytes, bytes.start % self.rows.bytes);
            let length = (self.rows.bytes - column).min(bytes.end - bytes.start) as usize;
            let to = self.to.at(row, column);
            // SAFETY: core has checked that the rows lie in memory that outlives the command.
            unsafe {
                match self.from {
                    Source::Area(from) => to.copy_from(from.at(row, column), length),
                    Source::Pattern(pattern) => fill(to, length, pattern),
                }
            }
            bytes.start += length as u64;
        }
    }
}

/// # Safety
/// `to` is valid for `length` bytes.
unsafe fn fill(to: *mut u8, length: usize, mut pattern: [u8; 4]) {
    const SEED_SIZE: usize = 64;
    // Small enough that the source of each copy stays in the first-level cache.
    const LARGEST_STEP: usize = 16 << 10;
    // SAFETY: every write ends within `length`, and each copy reads only bytes written before.
    unsafe {
        if pattern == [pattern[0]; 4] {
            return to.write_bytes(pattern[0], length);
        }
        pattern.rotate_left(to as usize % 4);
        let mut done = length.min(SEED_SIZE);
        to.copy_from([pattern; SEED_SIZE / 4].as_ptr().cast(), done);
        while done < length {
            let step = done.min(LARGEST_STEP).min(length - done);
            to.add(done).copy_from_nonoverlapping(to, step);
            done += step;
        }
    }
}
