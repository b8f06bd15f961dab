//! The sorted map that classifies any pointer.

use super::{Lease, Reservation, hints::Hints, mapped::Mapping, pool::Charge};
use crate::{Error, Result, context::Context, device::Device, ensure, ipc};
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
    sync::{Arc, Weak, atomic::AtomicBool},
};

static ALLOCATIONS: RwLock<Allocations> = RwLock::new(Allocations {
    by_address: BTreeMap::new(),
    by_owner: FxHashMap::with_hasher(FxBuildHasher),
});

struct Allocations {
    by_address: BTreeMap<u64, Arc<Allocation>>,
    /// The addresses of those that go with a context, by its id.
    by_owner: FxHashMap<u64, FxHashSet<u64>>,
}

/// Where kernels see registered memory elsewhere than the host does: the host's address and the
/// size, by the address in kernels.
static ALIASES: RwLock<BTreeMap<u64, (u64, u64)>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device,
    Managed,
    Pinned,
    /// The program's own memory, given to `cuMemHostRegister`.
    Registered,
}

impl From<zluda_hal::MemoryKind> for Kind {
    fn from(kind: zluda_hal::MemoryKind) -> Self {
        match kind {
            zluda_hal::MemoryKind::Device => Self::Device,
            zluda_hal::MemoryKind::Host => Self::Pinned,
        }
    }
}

pub struct Allocation {
    pub address: u64,
    pub size: u64,
    pub kind: Kind,
    pub device: &'static Device,
    /// The flags of host memory.
    pub flags: u32,
    pub sync_memops: AtomicBool,
    /// A library's managed variables belong to no context.
    pub(super) context: Option<Arc<Context>>,
    /// If this is a module's segment, which the program cannot free: the address and size of
    /// each variable that the program has looked up.
    pub(super) variables: Option<Mutex<BTreeMap<u64, u64>>>,
    pub(super) id: u64,
    pub(super) origin: Origin,
    /// Other processes may open it.
    pub(super) is_exported: AtomicBool,
    pub(super) hints: Mutex<Hints>,
    pub(super) lease: Option<Arc<Lease>>,
    /// Other contexts that have been given copies or sets of this memory.
    pub(super) guests: Mutex<Vec<Arc<Context>>>,
}

/// Memory from a pool, a graph or a mapping outlives its context.
pub(super) enum Origin {
    Context,
    Pool(Charge),
    Graph(Weak<Reservation>),
    Mapping(Box<Mapping>),
    /// From the handle of another process, in which it has this id.
    Opened(ipc::Name, u64),
}

impl Allocation {
    pub(super) fn reservation(&self) -> Option<Arc<Reservation>> {
        match &self.origin {
            Origin::Graph(reservation) => reservation.upgrade(),
            _ => None,
        }
    }

    /// The context that it goes with.
    pub(super) fn owner(&self) -> Option<&Arc<Context>> {
        (self.context.as_ref())
            .filter(|_| matches!(self.origin, Origin::Context | Origin::Opened(..)))
    }

    pub fn is_host(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered)
    }

    /// The start and size of what the program sees as one object, around an address inside.
    pub fn range(&self, address: u64) -> (u64, u64) {
        let variable = self.variables.as_ref().and_then(|variables| {
            let (&start, &size) = variables.lock().range(..=address).next_back()?;
            (address < start + size).then_some((start, size))
        });
        variable.unwrap_or((self.address, self.size))
    }

    /// Whether `size` bytes from an address inside stay in that object.
    pub(super) fn holds(&self, address: u64, size: u64) -> bool {
        let (start, whole) = self.range(address);
        size <= start + whole - address
    }

    pub(super) fn belongs_to(&self, context: &Context) -> bool {
        self.context
            .as_ref()
            .is_some_and(|owner| owner.id == context.id)
    }

    pub(super) fn note_use_by(&self, context: &Arc<Context>) {
        if !self.belongs_to(context) {
            let mut guests = self.guests.lock();
            guests.retain(|guest| guest.id != context.id && !guest.is_destroyed());
            guests.push(context.clone());
        }
    }

    /// Waits for the work of other contexts that may use the memory. Their faults are their own.
    pub(super) fn wait_for_guests(&self) {
        let guests = std::mem::take(&mut *self.guests.lock());
        for guest in guests {
            let _ = guest.synchronize();
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let alias = self.device_address(self.address);
        if alias != self.address {
            ALIASES.write().remove(&alias);
        }
    }
}

/// Turns a kernel's address of registered memory into the host's, and leaves any other alone.
pub(super) fn without_alias(address: u64) -> u64 {
    match ALIASES.read().range(..=address).next_back() {
        Some((&alias, &(host, size))) if address - alias < size => host + (address - alias),
        _ => address,
    }
}

pub(super) fn check_vacant(start: u64, end: u64) -> Result {
    let is_vacant = last_overlapping(&ALLOCATIONS.read().by_address, start, end).is_none();
    ensure(is_vacant, Error::HOST_MEMORY_ALREADY_REGISTERED)
}

pub fn find(address: u64) -> Option<Arc<Allocation>> {
    last_overlapping(
        &ALLOCATIONS.read().by_address,
        address,
        address.checked_add(1)?,
    )
    .cloned()
}

/// Whether the allocation with this `id` is still at `address`.
pub(super) fn contains(address: u64, id: u64) -> bool {
    find(address).is_some_and(|found| found.id == id)
}

/// The highest comes first.
pub(super) fn overlapping(addresses: Range<u64>) -> Vec<Arc<Allocation>> {
    let all = ALLOCATIONS.read();
    let below = all
        .by_address
        .range(..addresses.end)
        .rev()
        .map(|(_, found)| found);
    let inside = below.take_while(|found| found.address + found.size > addresses.start);
    inside.cloned().collect()
}

fn last_overlapping(
    all: &BTreeMap<u64, Arc<Allocation>>,
    start: u64,
    end: u64,
) -> Option<&Arc<Allocation>> {
    let (_, last) = all.range(..end).next_back()?;
    (last.address + last.size > start).then_some(last)
}

pub(super) fn insert(allocation: Allocation) -> Result<u64> {
    let Allocation { address, size, .. } = allocation;
    let mut all = ALLOCATIONS.write();
    let is_free = last_overlapping(&all.by_address, address, address + size).is_none();
    ensure(is_free, Error::HOST_MEMORY_ALREADY_REGISTERED)?;
    let alias = allocation.device_address(address);
    if alias != address {
        ALIASES.write().insert(alias, (address, size));
    }
    if let Some(owner) = allocation.owner() {
        all.by_owner.entry(owner.id).or_default().insert(address);
    }
    all.by_address.insert(address, Arc::new(allocation));
    Ok(address)
}

/// Fails if another thread has been quicker.
pub(super) fn remove(allocation: &Allocation) -> Result {
    let mut all = ALLOCATIONS.write();
    let Entry::Occupied(entry) = all.by_address.entry(allocation.address) else {
        return Err(Error::INVALID_VALUE);
    };
    crate::valid(entry.get().id == allocation.id)?;
    entry.remove();
    if let Some(owner) = allocation.owner()
        && let Some(addresses) = all.by_owner.get_mut(&owner.id)
    {
        addresses.remove(&allocation.address);
    }
    Ok(())
}

pub(super) fn remove_all(context: &Context) -> Vec<Arc<Allocation>> {
    let mut all = ALLOCATIONS.write();
    let own = all.by_owner.remove(&context.id).into_iter().flatten();
    own.filter_map(|address| all.by_address.remove(&address))
        .collect()
}
