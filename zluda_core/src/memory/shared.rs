//! Allocations that other processes open: those of `cuMemAlloc`, and those of shareable pools.
//!
//! An importer attaches to the whole block around an allocation, as a rule once.

use super::{
    Kind, Lease, Pool,
    heap::Block,
    map::{self, Allocation, Origin},
    refuse_pointer,
};
use crate::{
    Error, Result,
    context::Context,
    device::Device,
    ensure,
    error::from_backend,
    ipc::{self, Label, Name, Parcel, Subject, Ticket},
    unsupported, valid,
};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    sync::{Arc, Weak, atomic::Ordering::Relaxed},
};
use zluda_hal::MemoryKind;

static IMPORTS: Mutex<Imports> = Mutex::new(Imports {
    blocks: BTreeMap::new(),
    allocations: BTreeMap::new(),
    survivors: 0,
});

/// Both go by the exporter, its id for the object, and the device here.
struct Imports {
    blocks: BTreeMap<(Name, u64, i32), Weak<Block>>,
    /// With the number of times that each is open.
    allocations: BTreeMap<(Name, u64, i32), (Weak<Allocation>, u64)>,
    /// The number of both that the last sweep left.
    survivors: usize,
}

impl Allocation {
    fn memory_kind(&self) -> MemoryKind {
        match self.kind {
            Kind::Device => MemoryKind::Device,
            _ => MemoryKind::Host,
        }
    }

    /// Whether it is what `cuMemAlloc` makes.
    fn is_plain(&self) -> bool {
        self.kind == Kind::Device
            && matches!(self.origin, Origin::Context)
            && self.variables.is_none()
    }

    /// Whether it is another process's, from a pool.
    pub(super) fn is_imported(&self) -> bool {
        matches!(&self.origin, Origin::Pool(charge) if charge.pool.check_own().is_err())
    }

    pub(super) fn can_have_ipc_handle(&self) -> bool {
        self.is_plain() && self.device.backend.shares(MemoryKind::Device)
    }

    fn parcel(&self) -> Result<Parcel> {
        let block = &self.lease.as_ref().ok_or(Error::INVALID_VALUE)?.block;
        let offset = self.address - block.start;
        let mut label = Label::new(Subject::MEMORY, self.device, self.memory_kind());
        (label.id, label.size, label.part) = (block.id, block.size, [offset, self.size]);
        let export = block.memory.export(offset..offset + self.size);
        Ok(Parcel::new(label, export.map_err(from_backend)?))
    }

    fn ticket(&self, pool: u64) -> Result<Ticket> {
        if !self.device.backend.shares(self.memory_kind()) {
            return Err(unsupported(
                "sharing such memory of this device with another process",
            ));
        }
        let mut ticket = Ticket::new(Subject::MEMORY, self.address)?;
        (ticket.id, ticket.pool) = (self.id, pool);
        // The first export may take long, or fail, and that is for the exporter to see.
        if !self.is_exported.load(Relaxed) {
            self.parcel()?;
            self.is_exported.store(true, Relaxed);
        }
        Ok(ticket)
    }
}

/// What another process gets for a ticket, unless the allocation has been freed.
pub(crate) fn redeem(ticket: &Ticket) -> Result<Parcel> {
    let is_meant =
        |found: &Arc<Allocation>| found.id == ticket.id && found.is_exported.load(Relaxed);
    let found = map::find(ticket.place).filter(is_meant);
    found.ok_or(Error::INVALID_HANDLE)?.parcel()
}

/// Any address inside an allocation gives the ticket for all of it.
pub fn export(address: u64) -> Result<Ticket> {
    let found = map::find(address).filter(|found| found.is_plain());
    found.ok_or_else(|| refuse_pointer(address))?.ticket(0)
}

pub fn export_from_pool(address: u64) -> Result<Ticket> {
    match map::find(address)
        .filter(|found| found.address == address)
        .as_deref()
    {
        Some(
            found @ Allocation {
                origin: Origin::Pool(charge),
                ..
            },
        ) => found.ticket(charge.pool.exported_id()?),
        _ => Err(refuse_pointer(address)),
    }
}

impl Imports {
    /// Finds the allocation if it is open already. `finish` says how a new one is held.
    fn open(
        &mut self,
        ticket: &Ticket,
        device: &'static Device,
        finish: impl FnOnce(&mut Allocation) -> Result,
    ) -> Result<(Arc<Allocation>, &mut u64)> {
        let key = (ticket.exporter, ticket.id, device.ordinal);
        let known = self.allocations.get(&key).and_then(|it| it.0.upgrade());
        let allocation = match known.filter(|known| map::contains(known.address, known.id)) {
            Some(known) => known,
            None => {
                let mut allocation = self.attach(ipc::fetch(ticket)?, device)?;
                finish(&mut allocation)?;
                let allocation = map::find(map::insert(allocation)?).ok_or(Error::MAP_FAILED)?;
                self.forget_the_dead();
                self.allocations
                    .insert(key, (Arc::downgrade(&allocation), 0));
                allocation
            }
        };
        Ok((allocation, &mut self.allocations.entry(key).or_default().1))
    }

    fn attach(&mut self, parcel: Parcel, device: &'static Device) -> Result<Allocation> {
        let label = parcel.label;
        let key = (label.exporter, label.id, device.ordinal);
        // The exporter may have used the addresses again while an earlier allocation is open here.
        let is_vacant = |block: &Arc<Block>| {
            let start = block.start + label.part[0];
            map::overlapping(start..start + label.part[1]).is_empty()
        };
        let known = self.blocks.get(&key).and_then(Weak::upgrade);
        let block = match known.filter(is_vacant) {
            Some(block) => block,
            None => {
                let memory = device.backend.import(parcel.into_import()?);
                let block = Block::claim(&memory.map_err(from_backend)?, label.size);
                Arc::new(block.ok_or(Error::ALREADY_MAPPED)?)
            }
        };
        self.blocks.insert(key, Arc::downgrade(&block));
        let (address, size) = (block.start + label.part[0], label.part[1]);
        let kind = label.kind().into();
        let lease = Arc::new(Lease::within(block, address, size));
        Ok(Allocation::new(
            device,
            None,
            kind,
            address,
            size,
            Some(lease),
        ))
    }

    /// Takes time in proportion to their number, so it is done each time that has doubled.
    fn forget_the_dead(&mut self) {
        if self.allocations.len() + self.blocks.len() > 2 * self.survivors {
            self.allocations.retain(|_, it| it.0.strong_count() > 0);
            self.blocks.retain(|_, it| it.strong_count() > 0);
            self.survivors = self.allocations.len() + self.blocks.len();
        }
    }
}

/// It stays until it has been closed as often as it was opened, or the context ends.
pub fn open(context: &Arc<Context>, ticket: Ticket, may_be_open: bool) -> Result<u64> {
    valid(ticket.subject == Subject::MEMORY && ticket.pool == 0)?;
    ticket.check_foreign()?;
    let mut imports = IMPORTS.lock();
    let opened = imports.open(&ticket, context.device, |allocation| {
        allocation.context = Some(context.clone());
        allocation.origin = Origin::Opened(ticket.exporter, ticket.id);
        Ok(())
    });
    let (allocation, count) = opened.map_err(|error| match error {
        Error::NOT_SUPPORTED => Error::PEER_ACCESS_UNSUPPORTED,
        other => other,
    })?;
    ensure(allocation.belongs_to(context), Error::INVALID_HANDLE)?;
    ensure(may_be_open || *count == 0, Error::ALREADY_MAPPED)?;
    *count += 1;
    Ok(allocation.address)
}

pub fn close(address: u64) -> Result {
    let allocation = map::find(address).filter(|found| found.address == address);
    let allocation = allocation.ok_or_else(|| refuse_pointer(address))?;
    let Origin::Opened(exporter, id) = allocation.origin else {
        return Err(refuse_pointer(address));
    };
    let (key, mut imports) = ((exporter, id, allocation.device.ordinal), IMPORTS.lock());
    let count = &mut imports
        .allocations
        .get_mut(&key)
        .ok_or(Error::INVALID_VALUE)?
        .1;
    if *count > 1 {
        *count -= 1;
        return Ok(());
    }
    imports.allocations.remove(&key);
    drop(imports);
    let finished = allocation
        .owner()
        .map_or(Ok(()), |owner| owner.synchronize());
    allocation.wait_for_guests();
    map::remove(&allocation).and(finished)
}

/// However often it is imported, it is freed once, as any allocation of a pool is.
pub fn import_into_pool(pool: &Arc<Pool>, ticket: Ticket) -> Result<u64> {
    valid(
        ticket.subject == Subject::MEMORY && pool.is_imported_from(ticket.exporter, ticket.pool),
    )?;
    let current = Context::current().ok();
    let device = pool.source().1.map_or_else(Device::likely, Ok)?;
    let mut imports = IMPORTS.lock();
    let opened = imports.open(&ticket, device, |allocation| {
        allocation.context = current
            .filter(|it| it.device == device)
            .or_else(|| device.active_primary());
        allocation.origin = Origin::Pool(pool.charge(allocation.size)?);
        Ok(())
    });
    Ok(opened?.0.address)
}
