//! The bytes that a copy or set touches, and how a stream can reach them.

use super::{
    Allocation, Kind, Lease, Mode, find, heap, map::without_alias, mapped, refuse_pointer,
};
use crate::{Error, Result, context::Context, driver, stream::Stream, unsupported, valid};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use zluda_hal::{Command, Place, Rows};

/// Where a box of bytes starts, and how far apart its rows and slices are.
#[derive(Clone, Copy)]
pub struct Surface {
    pub address: u64,
    pub pitch: u64,
    pub slice_pitch: u64,
    /// The program calls it device memory, so the driver has to know it.
    pub must_be_known: bool,
}

impl Surface {
    /// One row in memory that the driver knows.
    pub fn device(address: u64) -> Self {
        Self {
            address,
            pitch: 0,
            slice_pitch: 0,
            must_be_known: true,
        }
    }

    /// One row in any memory.
    pub fn anywhere(address: u64) -> Self {
        Self {
            must_be_known: false,
            ..Self::device(address)
        }
    }

    /// The box at an origin in an array of slices that starts here. A pitch or height of zero
    /// means just enough for the box.
    pub fn boxed(
        self,
        [x, y, z]: [u64; 3],
        pitch: u64,
        height: u64,
        extent: Extent,
    ) -> Result<Self> {
        let fit = |stated: u64, start: u64, length| {
            let needed = start.checked_add(length)?;
            if stated == 0 {
                Some(needed)
            } else {
                (needed <= stated).then_some(stated)
            }
        };
        let place = || {
            let pitch = fit(pitch, x, extent.bytes)?;
            let slice_pitch = pitch.checked_mul(fit(height, y, extent.rows)?)?;
            let offset = z.checked_mul(slice_pitch)?.checked_add(y * pitch + x)?;
            Some(Self {
                address: self.address.checked_add(offset)?,
                pitch,
                slice_pitch,
                ..self
            })
        };
        place().ok_or(Error::INVALID_VALUE)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    pub bytes: u64,
    pub rows: u64,
    pub slices: u64,
}

impl Extent {
    pub fn row(bytes: u64) -> Self {
        Self {
            bytes,
            rows: 1,
            slices: 1,
        }
    }

    pub fn is_empty(self) -> bool {
        self.bytes == 0 || self.rows == 0 || self.slices == 0
    }

    /// The same bytes in fewer, longer pieces, where no surface leaves gaps between them.
    pub(super) fn merged(mut self, surfaces: &[Surface]) -> Self {
        if surfaces.iter().all(|surface| surface.pitch == self.bytes) {
            (self.bytes, self.rows) = (self.bytes * self.rows, 1);
        }
        if self.rows == 1
            && surfaces
                .iter()
                .all(|surface| surface.slice_pitch == self.bytes)
        {
            (self.bytes, self.slices) = (self.bytes * self.slices, 1);
        }
        self
    }

    pub(super) fn slice(self) -> Rows {
        Rows {
            bytes: self.bytes,
            count: self.rows,
        }
    }

    /// From the first byte to just past the last.
    fn span(self, surface: &Surface) -> Option<u64> {
        let last_row = (self.rows - 1).checked_mul(surface.pitch)?;
        let last_slice = (self.slices - 1).checked_mul(surface.slice_pitch)?;
        last_row.checked_add(last_slice)?.checked_add(self.bytes)
    }
}

/// A surface whose bounds have been checked.
pub(super) struct Region {
    pub surface: Surface,
    pub allocation: Option<Arc<Allocation>>,
    /// If it is pageable, it stays valid after the call, as registered memory does.
    is_lasting: bool,
    /// It lies in mappings, one of which nobody may write to.
    is_read_only: bool,
    /// Where the work is done, if the memory is of no context and the stream cannot reach it.
    abroad: Option<Arc<Context>>,
}

/// Rows in a region, starting at an address.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub address: u64,
    pub pitch: u64,
}

/// Who can move a region's bytes in a stream's order.
#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    /// The stream's queue.
    Direct(&'a Lease),
    /// A queue of another device, in this context.
    Foreign(&'a Lease, &'a Arc<Context>),
    /// A host function.
    Registered,
    /// Only the calling thread, since the memory may be gone once the call returns.
    Pageable,
}

impl Region {
    /// The extent is not empty.
    pub fn new(stream: &Stream, surface: Surface, extent: Extent, mode: Mode) -> Result<Self> {
        let mut region = Self::checked(surface, extent, Some(stream))?;
        region.is_lasting = mode == Mode::Deferred;
        if let Some(found) = &region.allocation
            && found.context.is_none()
            && found.kind == Kind::Device
            && !region.is_host_addressable()
        {
            region.abroad = context_abroad(found, stream)?;
        }
        Ok(region)
    }

    /// The same, for a region that is to be written.
    pub fn target(stream: &Stream, surface: Surface, extent: Extent, mode: Mode) -> Result<Self> {
        let region = Self::new(stream, surface, extent, mode)?;
        valid(!region.is_read_only).map(|()| region)
    }

    fn checked(mut surface: Surface, extent: Extent, user: Option<&Stream>) -> Result<Self> {
        let visit = |part: &Allocation| user.map_or((), |user| part.note_use_by(&user.context));
        surface.address = without_alias(surface.address);
        let start = surface.address;
        let span = extent.span(&surface).ok_or(Error::INVALID_VALUE)?;
        let end = start.checked_add(span).ok_or(Error::INVALID_VALUE)?;
        let allocation = user.map_or_else(|| find(start), |user| user.find_memory(start));
        let mut is_read_only = false;
        let is_valid = match &allocation {
            Some(found) if found.mapping().is_some() => {
                let parts = mapped::span(start..end)?;
                parts.iter().for_each(|part| visit(part));
                let allow = |access| {
                    let mut mappings = parts.iter().filter_map(|part| part.mapping());
                    mappings.all(|mapping| mapping.allows_anyone(access))
                };
                is_read_only = !allow(zluda_hal::Access::ReadAndWrite);
                allow(zluda_hal::Access::Read)
            }
            Some(found) => {
                visit(found);
                found.holds(start, span)
            }
            None => !surface.must_be_known && start != 0 && !heap::overlaps_a_block(start, end),
        };
        if !is_valid {
            return Err(refuse_pointer(start));
        }
        Ok(Self {
            surface,
            allocation,
            is_lasting: false,
            is_read_only,
            abroad: None,
        })
    }

    /// The region without its first bytes.
    pub fn advanced(&self, bytes: u64) -> Self {
        let surface = Surface {
            address: self.surface.address + bytes,
            ..self.surface
        };
        Self {
            surface,
            allocation: self.allocation.clone(),
            abroad: self.abroad.clone(),
            ..*self
        }
    }

    /// `None` for pageable memory.
    pub fn kind(&self) -> Option<Kind> {
        let known = self.allocation.as_ref().map(|allocation| allocation.kind);
        known.or(self.is_lasting.then_some(Kind::Registered))
    }

    /// Whether a synchronous copy or set of it waits for its stream.
    pub fn is_waited_for(&self, stream: &Stream) -> bool {
        let is_plain = |it: &Allocation| it.kind == Kind::Device && !it.sync_memops.load(Relaxed);
        !self.allocation.as_deref().is_some_and(is_plain)
            || stream.context.syncs_memory_operations()
    }

    pub fn owner_of_device_memory(&self) -> Option<&Arc<Context>> {
        self.allocation
            .as_ref()
            .filter(|found| found.kind == Kind::Device)?
            .context
            .as_ref()
    }

    pub fn is_host(&self) -> bool {
        self.allocation
            .as_ref()
            .is_none_or(|allocation| allocation.is_host())
    }

    pub fn is_host_addressable(&self) -> bool {
        let hidden = |found: &Allocation| match found.kind {
            Kind::Device => !found.device.info.host_addressable,
            Kind::Managed => found.device.backend.migrates_managed_memory(),
            _ => false,
        };
        !self.allocation.as_deref().is_some_and(hidden)
    }

    pub fn access(&self, stream: &Stream) -> Access<'_> {
        let Some(allocation) = &self.allocation else {
            return if self.is_lasting {
                Access::Registered
            } else {
                Access::Pageable
            };
        };
        let Some(lease) = &allocation.lease else {
            return Access::Registered;
        };
        let device = stream.context.device;
        match &allocation.context {
            // The mapping is one device's.
            _ if allocation.kind == Kind::Registered && allocation.device != device => {
                Access::Registered
            }
            Some(owner) if !self.is_host_addressable() && !device.reaches(owner.device) => {
                tracing::debug!(
                    "{:#x} is memory of another device, which will do that part of the work",
                    self.surface.address
                );
                Access::Foreign(lease, owner)
            }
            _ if let Some(context) = &self.abroad => Access::Foreign(lease, context),
            _ => Access::Direct(lease),
        }
    }

    pub fn cursor(&self, slice: u64, row: u64, byte: u64) -> Cursor {
        let Surface {
            address,
            pitch,
            slice_pitch,
            ..
        } = self.surface;
        Cursor {
            address: address + slice * slice_pitch + row * pitch + byte,
            pitch,
        }
    }
}

/// A context that can reach device memory, unless the stream can.
fn context_abroad(memory: &Allocation, stream: &Stream) -> Result<Option<Arc<Context>>> {
    let can_reach = |device| match memory.mapping() {
        Some(mapping) => mapping.access(Some(device)) != zluda_hal::Access::None,
        None => device.reaches(memory.device),
    };
    if can_reach(stream.context.device) {
        return Ok(None);
    }
    let mut able = driver::devices().iter().filter(|&device| can_reach(device));
    let context = able.find_map(|device| device.active_primary());
    context.map(Some).ok_or_else(|| {
        unsupported(
            "copying or setting memory of another device whose primary context is not active",
        )
    })
}

/// Checks an extent that is not empty, and gives the kind of its memory unless that is pageable.
pub fn check_surface(surface: Surface, extent: Extent) -> Result<Option<Kind>> {
    Ok(Region::checked(surface, extent, None)?.kind())
}

impl Cursor {
    pub fn place(self, lease: &Lease, rows: Rows) -> Place<'_> {
        let pitch = if rows.count == 1 {
            rows.bytes
        } else {
            self.pitch
        };
        Place {
            memory: &lease.block.memory,
            offset: self.address - lease.block.start,
            pitch,
        }
    }

    pub fn row(self, index: u64) -> *mut u8 {
        (self.address + index * self.pitch) as *mut u8
    }
}

/// Has another device run a command as if it were the stream's next.
pub(super) fn submit_abroad(stream: &Stream, host: &Arc<Context>, command: Command) -> Result {
    let helper = Stream::internal(host)?;
    helper.wait_for(stream.mark()?)?;
    let count = helper.submit(command)?;
    stream.wait_for(helper.point(count))
}
