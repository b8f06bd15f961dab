//! Address ranges from the kernel, with inaccessible margins that catch stray accesses.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};
use zluda_hal::{Error, Memory, Result};

const HUGE_PAGE: usize = 2 << 20;

/// An address range that costs no memory and faults on access, until parts are opened.
pub struct Reservation {
    start: usize,
    size: usize,
}

impl Reservation {
    pub fn new(size: usize) -> Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(Error::OutOfMemory);
        }
        let start = start as usize;
        Ok(Self { start, size })
    }

    pub fn at(&self, offset: usize) -> *mut u8 {
        (self.start + offset) as *mut u8
    }

    /// Makes the offsets readable and writable. The first is a multiple of the page size.
    pub fn open(&self, offsets: Range<usize>) -> Result<()> {
        assert!(offsets.end <= self.size);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the range lies within our own mapping.
        match unsafe { libc::mprotect(self.at(offsets.start).cast(), offsets.len(), access) } {
            0 => Ok(()),
            _ => Err(Error::OutOfMemory),
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and its users are gone.
        unsafe { libc::munmap(self.at(0).cast(), self.size) };
    }
}

static LARGEST_BLOCK_SIZE: AtomicU64 = AtomicU64::new(0);

/// No two bytes of one allocation, past or present, lie this far apart.
pub fn largest_block_size() -> u64 {
    LARGEST_BLOCK_SIZE.load(Relaxed)
}

/// Device and host memory, which are the same thing here.
pub struct Block {
    reservation: Reservation,
    offset: usize,
}

impl Block {
    pub fn new(size: u64) -> Result<Self> {
        let length = size as usize;
        let with_margins = length.checked_add(3 * HUGE_PAGE);
        let reservation = Reservation::new(with_margins.ok_or(Error::OutOfMemory)?)?;
        let offset = HUGE_PAGE + reservation.at(0).align_offset(HUGE_PAGE);
        reservation.open(offset..offset + length)?;
        // SAFETY: advice about our own mapping changes no contents. A refusal only costs speed.
        unsafe { libc::madvise(reservation.at(offset).cast(), length, libc::MADV_HUGEPAGE) };
        LARGEST_BLOCK_SIZE.fetch_max(size, Relaxed);
        Ok(Self {
            reservation,
            offset,
        })
    }
}

impl Memory for Block {
    fn address(&self) -> u64 {
        self.reservation.at(self.offset) as u64
    }
}
