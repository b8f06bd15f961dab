//! Ranges of the host's address space.

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_NORESERVE, PROT_NONE, PROT_READ, PROT_WRITE, c_void};
use std::{
    ops::Range,
    os::fd::{AsRawFd, OwnedFd},
};
use zluda_hal::Error;

/// Unmapped on drop.
pub struct Mapping {
    pub address: u64,
    pub size: u64,
    /// What it shows, if that has a descriptor.
    pub file: Option<OwnedFd>,
}

impl Mapping {
    /// Fresh pages, which can be mapped a second time.
    pub fn pages(size: u64) -> Option<Self> {
        Self::map(0, size, PROT_READ | PROT_WRITE, libc::MAP_SHARED, None)
    }

    pub fn of_file(file: OwnedFd, size: u64) -> Result<Self, Error> {
        let mapping = Self::map(
            0,
            size,
            PROT_READ | PROT_WRITE,
            libc::MAP_SHARED,
            Some(file),
        );
        mapping.ok_or(Error::OutOfMemory)
    }

    /// Keeps the host from using the range, unless it already does.
    pub fn reserve(address: u64, size: u64) -> Option<Self> {
        let flags = libc::MAP_PRIVATE | MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
        // Old kernels take the address as a hint.
        Self::map(address, size, PROT_NONE, flags, None)
            .filter(|mapping| mapping.address == address)
    }

    fn map(
        address: u64,
        size: u64,
        protection: i32,
        flags: i32,
        file: Option<OwnedFd>,
    ) -> Option<Self> {
        let (source, descriptor) = file
            .as_ref()
            .map_or((MAP_ANONYMOUS, -1), |file| (0, file.as_raw_fd()));
        let (hint, flags) = (address as *mut c_void, flags | source);
        // SAFETY: without `MAP_FIXED` this replaces nothing.
        let mapped = unsafe { libc::mmap(hint, size as usize, protection, flags, descriptor, 0) };
        (mapped != MAP_FAILED).then(|| Mapping {
            address: mapped as u64,
            size,
            file,
        })
    }

    /// Makes this range, which has their size, show those pages too.
    pub fn mirror(self, pages: &Mapping) -> Option<Self> {
        let (from, to) = (pages.address as *mut c_void, self.address as *mut c_void);
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: this replaces only our own range. An old size of 0 leaves `pages` mapped.
        let mapped = unsafe { libc::mremap(from, 0, self.size as usize, flags, to) };
        (mapped != MAP_FAILED).then_some(self)
    }

    /// A range that holds all mappings, and not the small numbers that bad pointers tend to be.
    pub fn likely_addresses() -> Option<Range<u64>> {
        let top = Self::pages(1)?.address.next_power_of_two();
        Some(top / 16..top)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is ours.
        unsafe { libc::munmap(self.address as *mut c_void, self.size as usize) };
    }
}
