//! Runs one dispatch packet.

use crate::{
    blit,
    events::{self, PageFault},
    give_up,
    memory::{self, Allocation},
    packets::KernelDispatch,
    queues::Queue,
};
use amdgpu_interpreter::{Cause, Counts, Dispatch, Memory, Region};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs::OpenOptions,
    io::Write,
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// The symbols of the descriptors that HIP has looked up, by address.
pub static NAMES: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());

pub struct Job<'a> {
    pub queue: &'a Queue,
    pub packet: KernelDispatch,
    /// What it has reached, which stays accessible even if the program frees it.
    reached: Mutex<BTreeMap<u64, Arc<Allocation>>>,
}

// SAFETY: allocations are whole pages, and `reached` keeps them.
unsafe impl Memory for Job<'_> {
    fn region(&self, address: u64) -> Option<Region> {
        let allocation = memory::find(self.queue.card, address)?;
        let region = allocation.region();
        self.reached.lock().insert(region.host as u64, allocation);
        Some(region)
    }

    fn cancelled(&self) -> bool {
        self.queue.destroyed.load(Relaxed)
    }
}

impl<'a> Job<'a> {
    pub fn new(queue: &'a Queue, packet: KernelDispatch) -> Self {
        Self {
            queue,
            packet,
            reached: Mutex::default(),
        }
    }

    pub fn name(&self) -> String {
        let name = NAMES.lock().get(&self.packet.descriptor).cloned();
        name.unwrap_or_else(|| "unnamed".into())
    }

    /// Says whether the kernel ran to its end.
    pub fn run(&self, packet_address: u64, id: u64) -> bool {
        match blit::run(self).unwrap_or_else(|| self.interpret(packet_address, id)) {
            Ok(()) => return true,
            Err(Cause::Fault { address, .. }) => {
                let is_present = self.region(address).is_some();
                events::report(PageFault {
                    not_present: (!is_present).into(),
                    read_only: is_present.into(),
                    address: address & !0xfff,
                    gpu: self.queue.card.id(),
                    ..PageFault::default()
                });
            }
            Err(_) => {}
        }
        false
    }

    fn interpret(&self, packet_address: u64, id: u64) -> Result<(), Cause> {
        let (Job { queue, packet, .. }, card) = (self, self.queue.card);
        let Some(gpu) = card.interpreter() else {
            give_up(format!("there is no interpreter for {}", card.name))
        };
        let dispatch = Dispatch {
            descriptor: packet.descriptor,
            kernarg: packet.kernarg,
            grid: packet.grid,
            group: packet.group,
            scratch_bytes: packet.scratch_bytes,
            lds_bytes: packet.lds_bytes,
            packet: packet_address,
            queue: queue.ring.descriptor(),
            id,
            cooperative: queue.cooperative.load(Relaxed),
        };
        let outcome = match std::env::var_os("KFD_COUNTS") {
            Some(path) => (gpu.count(&dispatch, self)).map(|counts| append(&path, self, &counts)),
            None => gpu.run(&dispatch, self),
        };
        outcome.map_err(|stop| match stop.cause {
            Cause::Fault { .. } | Cause::Cancelled => stop.cause,
            Cause::Trap(_) | Cause::Unknown(_) => give_up(stop),
        })
    }
}

/// Adds a line for the benchmark: the name, three totals, then each mnemonic's count.
fn append(path: &OsStr, job: &Job, counts: &Counts) {
    let (name, scratch) = (job.name(), job.packet.scratch_bytes);
    let mut line = format!(
        "{name} {} {} {scratch}",
        counts.instructions, counts.registers
    );
    line.extend((counts.mnemonics.iter()).map(|(mnemonic, count)| format!(" {mnemonic}={count}")));
    let file = OpenOptions::new().create(true).append(true).open(path);
    let written = file.and_then(|mut file| file.write_all((line + "\n").as_bytes()));
    written.unwrap_or_else(|error| give_up(format!("KFD_COUNTS: {error}")));
}
