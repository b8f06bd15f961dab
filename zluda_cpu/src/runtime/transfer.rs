//! Copies and fills.

use super::{pool, worker::Worker};
use crate::host;
use std::{
    arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128},
    ops::Range,
};
use zluda_hal::{Place, Result, Rows};

/// Less than this is done sooner than a helper wakes up.
const PIECE_SIZE: u64 = 256 << 10;

type Line = [__m128i; 4];
const LINE_SIZE: usize = size_of::<Line>();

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
        let streams = size >= host::streaming_size();
        pool::spread(
            worker,
            0..size.div_ceil(PIECE_SIZE),
            u64::MAX,
            &|_, pieces| {
                self.write(
                    pieces.start * PIECE_SIZE..size.min(pieces.end * PIECE_SIZE),
                    streams,
                );
                Ok(())
            },
        )
    }

    /// Does a part of the work, counting bytes as if the rows had no gaps.
    fn write(&self, mut bytes: Range<u64>, streams: bool) {
        while !bytes.is_empty() {
            let (row, column) = (bytes.start / self.rows.bytes, bytes.start % self.rows.bytes);
            let length = (self.rows.bytes - column).min(bytes.end - bytes.start) as usize;
            let to = self.to.at(row, column);
            // SAFETY: core has checked that the rows lie in memory that outlives the command.
            unsafe {
                match self.from {
                    Source::Area(from) => {
                        let from = from.at(row, column);
                        match streams {
                            true => write_lines(to, length, true, |offset| from.add(offset)),
                            false => to.copy_from(from, length),
                        }
                    }
                    Source::Pattern(pattern) => {
                        let repeated = [pattern; LINE_SIZE / 4 + 1];
                        let start = repeated.as_ptr().cast::<u8>();
                        write_lines(to, length, streams, |offset| {
                            start.add((to as usize + offset) % 4)
                        });
                    }
                }
            }
            bytes.start += length as u64;
        }
        // SAFETY: every x86-64 CPU has the instruction.
        unsafe { _mm_sfence() };
    }
}

/// Writes cache line by cache line, past the cache if `streams`.
///
/// # Safety
/// `to` is valid for `length` bytes, and `source(offset)` for the rest of that offset's line.
unsafe fn write_lines(
    to: *mut u8,
    length: usize,
    streams: bool,
    source: impl Fn(usize) -> *const u8,
) {
    let head = to.align_offset(LINE_SIZE).min(length);
    let tail = length - (length - head) % LINE_SIZE;
    // SAFETY: the three parts make up `length`, and the middle one is aligned.
    unsafe {
        to.copy_from(source(0), head);
        for offset in (head..tail).step_by(LINE_SIZE) {
            let line = source(offset).cast::<Line>().read_unaligned();
            let target = to.add(offset).cast::<__m128i>();
            match streams {
                true => (0..line.len()).for_each(|at| _mm_stream_si128(target.add(at), line[at])),
                false => target.cast::<Line>().write(line),
            }
        }
        to.add(tail).copy_from(source(tail), length - tail);
    }
}
