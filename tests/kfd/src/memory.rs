//! Allocations, and what each GPU sees of them.
//!
//! Device memory is a sparse file. The stand-in maps it at an address of its own, so
//! a host access at the device's address crashes, as it would on a card with a small BAR.

use crate::cards::{Card, MEMORY_SIZE};
use amdgpu_interpreter::Region;
use parking_lot::RwLock;
use std::{
    collections::BTreeMap,
    ffi::CString,
    fs::File,
    os::fd::{AsRawFd, FromRawFd},
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    sync::{Arc, LazyLock},
};

/// Every descriptor of a device is a copy of this one, so that `mmap` needs no hook.
pub static FILE: LazyLock<File> = LazyLock::new(|| new_file("kfd", 1 << 56));

fn new_file(name: &str, size: u64) -> File {
    let name = CString::new(name).unwrap();
    // SAFETY: the descriptor is new. If the call failed, so does `set_len`.
    let file = unsafe { File::from_raw_fd(libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC)) };
    file.set_len(size).expect("a sparse file can be made");
    file
}

/// A range of [`FILE`] that no other ever overlaps, or a file of its own, and our mapping of it.
pub struct Pages {
    pub file: Option<File>,
    pub offset: u64,
    pub host: usize,
    pub size: u64,
}

impl Pages {
    pub fn new(size: u64) -> Option<Self> {
        const ALIGNMENT: u64 = 1 << 16;
        static NEXT: AtomicU64 = AtomicU64::new(ALIGNMENT);
        Self::map(
            None,
            NEXT.fetch_add(size.next_multiple_of(ALIGNMENT), Relaxed),
            size,
        )
    }

    pub fn on(card: &Card, size: u64) -> Option<Self> {
        Self::of_file(new_file(&card.file_name(), size))
    }

    pub fn of_file(file: File) -> Option<Self> {
        let size = file.metadata().ok()?.len();
        Self::map(Some(file), 0, size)
    }

    fn map(file: Option<File>, offset: u64, size: u64) -> Option<Self> {
        let descriptor = file.as_ref().unwrap_or(&FILE).as_raw_fd();
        let (anywhere, access) = (std::ptr::null_mut(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the kernel chooses the address.
        let host = unsafe {
            libc::mmap(
                anywhere,
                size as _,
                access,
                libc::MAP_SHARED,
                descriptor,
                offset as _,
            )
        };
        (host != libc::MAP_FAILED).then(|| Self {
            file,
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
            if self.file.is_none() {
                libc::madvise(self.host as _, self.size as _, libc::MADV_REMOVE);
            }
            libc::munmap(self.host as _, self.size as _);
        }
    }
}

pub enum Backing {
    Device(&'static Card, Arc<Pages>),
    /// Device memory that another allocation has made, in any process.
    Shared(Arc<Pages>),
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

/// What libdrm has put in the page tables, by GPU and address.
static MAPPINGS: RwLock<BTreeMap<(u32, u64), Arc<Allocation>>> = RwLock::new(BTreeMap::new());

impl Allocation {
    pub fn region(&self) -> Region {
        let host = match &self.backing {
            Backing::Device(_, pages) | Backing::Shared(pages) => pages.host,
            Backing::System(pages) => pages.host,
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

/// Gives the handle. One that has no address gets one beyond any that a GPU uses.
pub fn add(mut allocation: Allocation) -> u64 {
    static NOWHERE: AtomicU64 = AtomicU64::new(1 << 62);
    if allocation.address == 0 {
        allocation.address = NOWHERE.fetch_add(allocation.size, Relaxed);
    }
    let (address, allocation) = (allocation.address, Arc::new(allocation));
    if ALLOCATIONS.write().insert(address, allocation).is_some() {
        crate::give_up(format!("two allocations at {address:#x}"));
    }
    address
}

pub fn with_handle(handle: u64) -> Arc<Allocation> {
    ALLOCATIONS.read()[&handle].clone()
}

pub fn map_shared(card: &Card, address: u64, pages: &Arc<Pages>) {
    let mapping = Arc::new(Allocation {
        address,
        size: pages.size,
        backing: Backing::Shared(pages.clone()),
        writable: true,
        mapped: 0.into(),
    });
    if MAPPINGS
        .write()
        .insert((card.index, address), mapping)
        .is_some()
    {
        crate::give_up(format!("two mappings at {address:#x}"));
    }
}

pub fn unmap_shared(card: &Card, address: u64) {
    MAPPINGS
        .write()
        .remove(&(card.index, address))
        .expect("it is mapped");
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
    if let Some((_, found)) = MAPPINGS
        .read()
        .range((card.index, 0)..=(card.index, address))
        .next_back()
        && address - found.address < found.size
    {
        return Some(found.clone());
    }
    let allocations = ALLOCATIONS.read();
    let (_, found) = allocations.range(..=address).next_back()?;
    let is_mapped = found.mapped.load(Relaxed) & 1 << card.index != 0;
    (is_mapped && address - found.address < found.size).then(|| found.clone())
}
