//! One GPU, as the shared queues need it.

use crate::adapter::{Adapter, QueueGroup};
use crate::events::{Event, Events, Timer};
use crate::memory::{self, Block, Residency};
use crate::{code::Code, driver::Driver, errors::Checked, list::List, sys::*};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use zluda_gpu::{Allocation, Handle, Health, Outcome, Request, Vendor};
use zluda_hal::{DeviceInfo, Error, MemoryKind, Result};
use zluda_ptx::Kernel;
use zluda_spirv::kernel::{Features, SHARED_OVERHEAD};

/// A core has at least this many barriers.
const MOST_RESIDENT_BLOCKS: u32 = 16;

/// What all objects of a device share.
pub struct Gpu {
    pub driver: &'static Driver,
    pub device: Handle<ze_device_handle_t>,
    health: Health,
    pub memory_ordinal: u32,
    pub largest_plain_allocation: u64,
    pub largest_grid: [u32; 3],
    pub shared_memory: u32,
    pub timer: Timer,
    pub residency: Mutex<Residency>,
}

impl Gpu {
    pub fn context(&self) -> ze_context_handle_t {
        self.driver.context.get()
    }

    pub fn call(&self, call: impl FnOnce(&Functions) -> Outcome<ze_result_t>) -> Result<()> {
        self.health.observe(call(self.driver.ze).check())
    }

    pub fn release(&self, destroy: impl FnOnce(&Functions) -> Outcome<ze_result_t>) {
        self.health.release(|| self.call(destroy));
    }
}

pub struct Device {
    gpu: Arc<Gpu>,
    info: DeviceInfo,
    features: Features,
    events: Arc<Mutex<Events>>,
    queue_group: QueueGroup,
    lists_made: AtomicU32,
    /// How many of a kernel's threads a core holds, whatever the driver's compiler decides.
    threads_per_core: u32,
}

impl Device {
    /// An error is one line, with the cause and the remedy.
    pub fn open(adapter: Adapter) -> std::result::Result<Self, String> {
        let (info, core, compute) = (adapter.info(), &adapter.core, &adapter.compute);
        let refuse = |cause| format!("{} cannot be used: {cause}", info.name);
        if let Some(cause) = adapter.shortcoming() {
            return Err(refuse(cause));
        }
        let (Some((memory_ordinal, _)), Some(queue_group)) = (adapter.memory, adapter.queue_group)
        else {
            return Err(refuse(
                "its driver offers no memory or no compute queue; install a recent one",
            ));
        };
        let gpu = Gpu {
            driver: adapter.driver,
            device: adapter.device,
            health: Health::default(),
            memory_ordinal,
            largest_plain_allocation: core.maxMemAllocSize,
            largest_grid: [
                compute.maxGroupCountX,
                compute.maxGroupCountY,
                compute.maxGroupCountZ,
            ],
            shared_memory: compute.maxSharedLocalMemory,
            timer: Timer {
                ticks_per_second: core.timerResolution,
                bits: core.timestampValidBits,
            },
            residency: Mutex::default(),
        };
        // A kernel that needs many registers gets half of the hardware threads, with the fewest lanes.
        let lanes = adapter.subgroup_sizes().min().unwrap_or(1);
        Ok(Self {
            gpu: Arc::new(gpu),
            features: adapter.features(info.clock_khz),
            events: Arc::default(),
            queue_group,
            lists_made: 0.into(),
            threads_per_core: core.numEUsPerSubslice * core.numThreadsPerEU / 2 * lanes,
            info,
        })
    }
}

impl Vendor for Device {
    type Code = Code;
    type Marker = Event;
    type Stream = List;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn health(&self) -> &Health {
        &self.gpu.health
    }

    fn family(&self) -> usize {
        self.gpu.context().addr()
    }

    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Allocation> {
        Block::new(&self.gpu, kind, size).map(Allocation::from)
    }

    fn map_host_memory(&self, address: u64, size: u64) -> Result<Allocation> {
        memory::register(&self.gpu, address, size)
    }

    fn can_reach(&self, peer: &Self) -> bool {
        let (own, other, mut can) = (self.gpu.device.get(), peer.gpu.device.get(), 0);
        // SAFETY: both are of one driver, and the pointer is to a place for the answer.
        let ask = |ze: &Functions| unsafe { ze.zeDeviceCanAccessPeer(own, other, &mut can) };
        own == other || self.family() == peer.family() && self.gpu.call(ask).is_ok() && can != 0
    }

    fn reach(&self, peer: &Self) -> Result<()> {
        memory::admit(&peer.gpu, self.gpu.device)
    }

    fn create_stream(&self) -> Result<List> {
        let index = self.lists_made.fetch_add(1, Relaxed) % self.queue_group.queues;
        List::new(&self.gpu, &self.events, self.queue_group.ordinal, index)
    }

    fn create_marker(&self, timed: bool) -> Result<Event> {
        Event::new(&self.gpu, &self.events, timed)
    }

    fn compile(&self, kernel: &Kernel, request: Request) -> Result<Code> {
        let block = request.shape.block;
        let compiled = zluda_spirv::kernel::compile(kernel, &self.features, block);
        let compiled = compiled.map_err(|error| Error::Unsupported(error.to_string()))?;
        Code::build(&self.gpu, &kernel.name, compiled, block)
    }

    fn resident_blocks(&self, kernel: &Kernel, threads: u32, dynamic_shared_size: u32) -> u32 {
        // The hardware hands out shared memory in powers of two.
        let shared = kernel.function.memory.shared + dynamic_shared_size + SHARED_OVERHEAD;
        let by_shared = self.gpu.shared_memory / shared.next_power_of_two();
        let by_threads = self.threads_per_core / threads.next_multiple_of(32);
        by_shared.min(by_threads).clamp(1, MOST_RESIDENT_BLOCKS)
    }
}
