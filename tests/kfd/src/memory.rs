//! Allocations, and what each GPU sees of them.
//!
//! Device memory is a range of one sparse file. The stand-in maps it at an address of its own, so
//! a host access at the device's address crashes, as it would on a card with a small BAR.

use crate::cards::{Card, MEMORY_SIZE};
use amdgpu_interpreter::Region;
use parking_lot::RwLock;
use std::{
    collections::BTreeMap,
    fs::File,
    os::fd::{AsRawFd, FromRawFd},
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    sync::{Arc, LazyLock},
};

/// Every descriptor of a device is a copy of this one, so that `mmap` needs no hook.
pub static FILE: LazyLock<File> = LazyLock::new(|| {
    // SAFETY: the descriptor is new. If the call failed, so does `set_len`.
    let file = unsafe { File::from_raw_fd(libc::memfd_create(c"kfd".as_ptr(), libc::MFD_CLOEXEC)) };
    file.set_len(1 << 56).expect("a sparse file can be made");
    file
});

/// A range of [`FILE`] that no other ever overlaps, and our mapping of it.
pub struct Pages {
    pub offset: u64,
    pub host: usize,
    size: u64,
}

impl Pages {
    pub fn new(size: u64) -> Option<Self> {
        const ALIGNMENT: u64 = 1 << 16;
        static NEXT: AtomicU64 = AtomicU64::new(ALIGNMENT);
        let offset = NEXT.fetch_add(size.next_multiple_of(ALIGNMENT), Relaxed);
        let (access, file) = (libc::PROT_READ | libc::PROT_WRITE, FILE.as_raw_fd());
        // SAFETY: the kernel chooses the address.
        let host = unsafe {
            let anywhere = std::ptr::null_mut();
            libc::mmap(
                anywhere,
                size as _,
                access,
                libc::MAP_SHARED,
                file,
                offset as _,
            )
        };
        (host != libc::MAP_FAILED).then(|| Self {
            offset,
            host: host as usize,
            size,
        })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and whoever uses it holds on to `self`.
        unsafe {
            libc::madvise(self.host as _, self.size as _, libc::MADV_REMOVE);
            libc::munmap(self.host as _, self.size as _);
        }
    }
}

pub enum Backing {
    Device(&'static Card, Pages),
    /// Host memory that the driver provides.
    System(Pages),
    /// The process's own pages, at this address.
    User(usize),
}

pub struct Allocation {
    pub address: u64,
    pub size: u64,
    pub backing: Backing,
    pub writable: bool,
    /// A bit for each GPU that has it in its page tables.
    pub mapped: AtomicU32,
}

/// By handle, which is the address: the runtime gives each allocation its own.
static ALLOCATIONS: RwLock<BTreeMap<u64, Arc<Allocation>>> = RwLock::new(BTreeMap::new());

impl Allocation {
    pub fn region(&self) -> Region {
        let host = match &self.backing {
            Backing::Device(_, pages) | Backing::System(pages) => pages.host,
            Backing::User(address) => *address,
        };
        Region {
            start: self.address,
            bytes: self.size,
            host: host as *mut u8,
            writable: self.writable,
        }
    }
}

pub fn add(allocation: Allocation) {
    let (address, allocation) = (allocation.address, Arc::new(allocation));
    if ALLOCATIONS.write().insert(address, allocation).is_some() {
        crate::give_up(format!("two allocations at {address:#x}"));
    }
}

pub fn free(handle: u64) {
    ALLOCATIONS.write().remove(&handle);
}

pub fn set_mapped(handle: u64, card: &Card, mapped: bool) {
    let (bits, bit) = (&ALLOCATIONS.read()[&handle].mapped, 1 << card.index);
    match mapped {
        true => bits.fetch_or(bit, Relaxed),
        false => bits.fetch_and(!bit, Relaxed),
    };
}

pub fn available(card: &Card) -> u64 {
    let allocations = ALLOCATIONS.read();
    let own = allocations
        .values()
        .filter(|it| matches!(it.backing, Backing::Device(owner, _) if owner.index == card.index));
    MEMORY_SIZE.saturating_sub(own.map(|it| it.size).sum())
}

/// The allocation that the GPU reaches at this address.
pub fn find(card: &Card, address: u64) -> Option<Arc<Allocation>> {
    let allocations = ALLOCATIONS.read();
    let (_, found) = allocations.range(..=address).next_back()?;
    let is_mapped = found.mapped.load(Relaxed) & 1 << card.index != 0;
    (is_mapped && address - found.address < found.size).then(|| found.clone())
}
