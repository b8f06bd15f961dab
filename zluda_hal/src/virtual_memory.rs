//! Addresses and memory that are made apart, and joined later.

use crate::{Device, Export, Import, Memory, MemoryKind, Result};
use std::{any::Any, sync::Arc};

/// The sizes of ranges and pages, and the addresses of mappings, are multiples of this.
pub const GRANULE: u64 = 2 << 20;

pub trait VirtualMemory: Send + Sync {
    /// Ranges can be far larger than any memory. Programs that are told of virtual memory count
    /// on that, and give up without it.
    fn has_large_ranges(&self) -> bool {
        true
    }

    /// Pages can be of [`MemoryKind::Host`].
    fn has_host_pages(&self) -> bool {
        false
    }

    /// [`Pages::export`] works.
    fn exports_pages(&self) -> bool;

    /// Sets addresses aside, for the host as well. Queues may be given the parts that are mapped.
    fn reserve(&self, size: u64) -> Result<Arc<dyn Memory>>;

    /// The same at an address, if that is free. Mappings, copies and fills may run on from such a
    /// range into the next.
    fn reserve_at(&self, _address: u64, _size: u64) -> Option<Arc<dyn Memory>> {
        None
    }

    fn create(&self, kind: MemoryKind, size: u64) -> Result<Arc<dyn Pages>>;

    fn import_pages(&self, import: Import) -> Result<Arc<dyn Pages>>;

    /// Shows all of this device's pages at a vacant address, in a range that any device of the
    /// backend has reserved. The same pages may be shown at other addresses too.
    fn map(
        &self,
        pages: &Arc<dyn Pages>,
        range: &Arc<dyn Memory>,
        address: u64,
    ) -> Result<Box<dyn Mapping>>;
}

/// Memory without an address, released on drop.
pub trait Pages: Any + Send + Sync {
    /// Core does not ask pages that were imported.
    fn export(&self) -> Result<Export>;
}

/// Keeps its pages and its range alive. Core drops it only once no queued work uses it.
pub trait Mapping: Send + Sync {
    /// Takes all who have ever been given access. A backend need not prevent what is not allowed.
    fn allow(&self, grants: &[Grant]) -> Result<()>;
}

pub struct Grant<'a> {
    /// The pages' device, one that can reach it, or `None` for the host.
    pub device: Option<&'a dyn Device>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    None,
    Read,
    ReadAndWrite,
}

impl Access {
    pub fn widest(grants: &[Grant]) -> Self {
        let all = grants.iter().map(|grant| grant.access);
        all.max().unwrap_or_default()
    }
}
