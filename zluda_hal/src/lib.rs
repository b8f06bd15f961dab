//! What a backend provides: devices, memory, compiled kernels and queues.
//!
//! A backend knows no CUDA handle, flag or error code. It trusts core to have checked every
//! argument, and reports only surprises. Each backend crate exports one function,
//! `open() -> Result<Vec<Arc<dyn Device>>, Unavailable>`; every call gives independent devices.

mod command;
mod error;
pub mod limits;
mod recording;
mod sharing;
mod timer;
mod virtual_memory;

pub use command::{Command, Fill, Launch, NativeWork, Place, Point, Rows, Transfer};
pub use error::{Error, Result, Unavailable};
pub use recording::{Recorder, Recording};
pub use sharing::{Export, Import, memory_file};
pub use timer::{Reading, Timer};
pub use virtual_memory::{Access, GRANULE, Grant, Mapping, Pages, VirtualMemory};
pub use zluda_ptx::ir::Fault;

use std::{any::Any, ops::Range, sync::Arc};

/// Recovers a backend's type behind one of its trait objects.
pub fn ours<T: Any>(object: &dyn Any) -> &T {
    object
        .downcast_ref()
        .expect("core gives a backend only that backend's objects")
}

/// The same for an object that is to be kept.
pub fn ours_to_keep<T: Any + Send + Sync>(object: Arc<dyn Any + Send + Sync>) -> Arc<T> {
    let own = object.downcast().ok();
    own.expect("core gives a backend only that backend's objects")
}

/// What core needs to answer attribute queries and to check launches.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub name: String,
    pub uuid: [u8; 16],
    /// Domain, bus and device.
    pub pci_address: [u32; 3],
    pub total_memory: u64,
    pub multiprocessors: u32,
    pub clock_khz: u32,
    pub l2_cache_size: u32,
    /// The most shared memory, static and dynamic together, that one block can have.
    pub max_shared_memory: u32,
    /// The host can read and write [`MemoryKind::Device`] memory at its address.
    pub host_addressable: bool,
    /// Runs on the CPU while posing as a GPU, so it is never chosen unasked.
    pub emulated: bool,
    /// Queues take launches that are [`Launch::cooperative`].
    pub cooperative_launch: bool,
}

/// How the vendor's own libraries know a device.
#[derive(Clone, Copy, Debug)]
pub struct NativeDevice {
    pub ordinal: i32,
    /// The name of its instruction set, such as `gfx1100`.
    pub target: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    Device,
    /// One address is valid on the host and in this device's kernels, coherently.
    /// Queues of every device of the backend can copy to and from it.
    Host,
}

/// The address of every [`Memory`] is a multiple of this.
pub const MEMORY_ALIGNMENT: u64 = 512;

/// A block of memory, released on drop. Core drops it only once no queued work uses it.
pub trait Memory: Any + Send + Sync {
    fn address(&self) -> u64;

    /// Exports a block from [`Device::allocate`], while work may be using it. Only the offsets in
    /// `part` have to be shared. Core asks only where the device [`Device::shares`] its kind.
    fn export(&self, _part: Range<u64>) -> Result<Export> {
        Err(Error::Unsupported("exporting this memory".into()))
    }
}

pub trait Device: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Only a device whose queues have [`Queue::submit_native`] answers.
    fn native(&self) -> Option<NativeDevice> {
        None
    }

    /// Makes a large block, from which core carves allocations. `size` is a multiple of 64 KiB.
    /// Blocks of different devices may have overlapping addresses only if the hardware insists.
    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Arc<dyn Memory>>;

    /// Kernels cannot use atomics on [`MemoryKind::Host`] memory, so managed memory has to come
    /// from [`Device::allocate_migrating`].
    fn migrates_managed_memory(&self) -> bool {
        false
    }

    /// Makes a block of any size that moves to whichever of the host and this device uses it, so
    /// only one may at a time. To queues it is device memory.
    fn allocate_migrating(&self, _size: u64) -> Result<Arc<dyn Memory>> {
        Err(Error::Unsupported("memory that migrates".into()))
    }

    /// Lets this device's queues and kernels reach `size` bytes of the program's own memory until
    /// the result is dropped. They use the result's address, which need be neither aligned nor the
    /// host's. Core does not ask a `host_addressable` device.
    fn map_host_memory(&self, _address: u64, _size: u64) -> Result<Arc<dyn Memory>> {
        Err(Error::Unsupported(
            "mapping registered host memory into this device".into(),
        ))
    }

    /// Whether [`Device::reach`] can succeed. Core does not ask `host_addressable` devices.
    fn can_reach(&self, _peer: &dyn Device) -> bool {
        false
    }

    /// From now on, this device's kernels and queues may use all memory of the peer.
    fn reach(&self, _peer: &dyn Device) -> Result<()> {
        Ok(())
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        None
    }

    /// Whether blocks of a kind can be exported and imported.
    fn shares(&self, _kind: MemoryKind) -> bool {
        false
    }

    /// Attaches to a block of another process, at any address.
    fn import(&self, _import: Import) -> Result<Arc<dyn Memory>> {
        Err(Error::Unsupported("importing memory".into()))
    }

    fn create_queue(&self) -> Result<Arc<dyn Queue>>;

    fn create_timestamp(&self) -> Result<Arc<dyn Timestamp>>;

    /// Takes a kernel. The work of compiling may wait until a launch shows the block size.
    fn create_program(&self, kernel: Arc<zluda_ptx::Kernel>) -> Result<Arc<dyn Program>>;
}

/// A kernel that queues of its device can launch. Queues keep it alive while they need it.
pub trait Program: Any + Send + Sync {
    /// How many blocks of so many threads, in any shape, each multiprocessor surely holds at once
    /// in a cooperative launch; at least 1.
    ///
    /// Core asks only where the device has `cooperative_launch`, and only about kernels whose
    /// blocks may wait for each other. It asks at each such launch, and about 32 sizes in a row
    /// to find the best, so a safe bound that needs no compiling beats an exact one that does.
    fn resident_blocks(&self, threads: u32, dynamic_shared_size: u32) -> Result<u32>;

    /// Compiles what a launch with this block would, which fills the disk cache. Unless the block
    /// `is_certain`, a backend may compile code for any size instead.
    fn prepare(&self, block: [u32; 3], is_certain: bool) -> Result<()>;

    /// Does the compiling that submitting this launch would. If there is any, calls `announce` first.
    fn prepare_launch(&self, launch: &Launch, announce: &mut dyn FnMut()) -> Result<()>;
}

/// Holds the time at which a queue last passed a [`Command::Timestamp`].
pub trait Timestamp: Any + Send + Sync {
    /// The time since a timestamp of the same device, which may be later or the very same. Core asks
    /// only when both commands have completed, and has at most one pending per timestamp.
    fn nanoseconds_since(&self, start: &dyn Timestamp) -> Result<i64>;
}

/// A timeline: runs commands in order, asynchronously, and counts them from 1.
///
/// Work starts without any further call. A queue that is held up by a wait or a host function
/// delays no other queue. After a fault the queue skips launches, copies and fills but still
/// counts them, so that no waiter hangs. Core drops a queue only when it is idle, and never from
/// one of its host functions. Any thread may call any method at any time.
pub trait Queue: Any + Send + Sync {
    /// Enqueues a command, never waiting for a held-up queue, and returns its count.
    ///
    /// A launch whose program has run with that block size before makes no heap allocation,
    /// once the queue has been as deep before.
    fn submit(&self, command: Command<'_>) -> Result<u64>;

    /// Enqueues a launch that is independent of the launch just before it, and of those which that
    /// one is beside, so the queue may run them together. None of them is cooperative.
    fn submit_beside(&self, launch: Launch<'_>) -> Result<u64> {
        self.submit(Command::Launch(launch))
    }

    /// Only a queue that can replay commands faster than it takes them has one.
    fn recorder(&self) -> Option<Box<dyn Recorder>> {
        None
    }

    /// Enqueues the commands of one of this queue's recordings. They count as one.
    fn replay(&self, _recording: &Arc<dyn Recording>) -> Result<u64> {
        Err(Error::Unsupported("recordings".into()))
    }

    /// Enqueues work of a vendor's library. After a fault it is dropped instead.
    fn submit_native(&self, _work: NativeWork) -> Result<u64> {
        Err(Error::Unsupported("work of a vendor's library".into()))
    }

    /// The count of the last command submitted. It is reached without waiting for later work,
    /// except for what a queue that batches commands knows to be brief.
    fn submitted(&self) -> u64;

    /// The same count, for a caller in no hurry: it may be reached only together with later work.
    fn submitted_so_far(&self) -> u64 {
        self.submitted()
    }

    /// Whether the commands up to `count` have finished, or the fault that stopped the queue.
    /// Polling this alone eventually sees `true`.
    fn reached(&self, count: u64) -> Result<bool>;

    /// Blocks until the commands up to `count` have finished or been skipped, then reports any
    /// fault. Their writes to [`MemoryKind::Host`] memory are then visible.
    fn wait(&self, count: u64) -> Result<()>;
}
