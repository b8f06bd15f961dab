//! Arrays that are made without memory, and later given a part of a pool of tiles.

use super::{Array, Mipmap, Resource};
use crate::{
    Error, Handle, Result,
    memory::mapped::{Physical, Use},
    stream::Stream,
    timeline::drop_after,
    valid,
};
use parking_lot::Mutex;
use std::sync::Arc;

/// Such an array's size and offset are multiples of this.
pub const TILE_SIZE: u64 = 64 << 10;

/// The memory of an array, or of all levels of a mipmap.
pub struct Deferred {
    pub size: u64,
    /// Where it starts, and the pool.
    place: Mutex<Option<(u64, Use)>>,
}

/// A change that has been checked.
pub struct Remapping {
    memory: Arc<Deferred>,
    place: Option<(u64, Use)>,
}

impl Deferred {
    pub(super) fn new(bytes: u64) -> Arc<Self> {
        Arc::new(Self {
            size: bytes.next_multiple_of(TILE_SIZE),
            place: Mutex::default(),
        })
    }

    /// Zero while it has no memory, so that a kernel faults.
    pub(super) fn start(&self) -> u64 {
        self.place.lock().as_ref().map_or(0, |place| place.0)
    }

    /// A mipmap's level does not count.
    pub fn of(resource: Resource) -> Result<Arc<Self>> {
        if let Resource::Array(handle) = resource {
            valid(!Array::find(handle)?.is_level)?;
        }
        Self::behind(resource)?.ok_or(Error::INVALID_VALUE)
    }

    pub(super) fn behind(resource: Resource) -> Result<Option<Arc<Self>>> {
        Ok(match resource {
            Resource::Array(handle) => Array::find(handle)?.deferred.clone(),
            Resource::Mipmap(handle) => Mipmap::find(handle)?.base().deferred.clone(),
            _ => None,
        })
    }
}

impl Remapping {
    /// Without a pool and an offset in it, the memory is taken away.
    pub fn new(stream: &Stream, resource: Resource, to: Option<(Handle, u64)>) -> Result<Self> {
        let memory = Deferred::of(resource)?;
        resource.image(&stream.context)?;
        let place = to.map(|(pool, offset)| {
            let pool = Physical::find(pool)?;
            valid(pool.device == stream.context.device && offset.is_multiple_of(TILE_SIZE))?;
            valid(offset.saturating_add(memory.size) <= pool.size)?;
            Ok((pool.tiles()? + offset, pool.used()?))
        });
        let place = place.transpose()?;
        Ok(Self { memory, place })
    }

    /// Later copies go by the new address, and the objects that exist follow in the stream's order.
    pub fn apply(self, stream: &Stream) -> Result {
        let Self { memory, place } = self;
        let before = memory.start();
        let old = std::mem::replace(&mut *memory.place.lock(), place);
        let is_affected = |resource| {
            Deferred::behind(resource)
                .is_ok_and(|found| found.is_some_and(|it| Arc::ptr_eq(&it, &memory)))
        };
        let table = &stream.context.textures.table;
        table.shift(stream, is_affected, memory.start().wrapping_sub(before))?;
        stream.mark().map(|point| drop_after(point, old))
    }
}
