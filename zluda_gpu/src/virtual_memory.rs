//! Virtual memory, over a vendor's calls for it.

use crate::{Allocation, Vendor, device::Device};
use std::{any::Any, sync::Arc};
use zluda_hal::{self as hal, Access, Export, Grant, Import, Memory, MemoryKind, Result, ours};

/// What [`hal::VirtualMemory`] needs. A device's runtime has one address space for all devices.
pub trait Mapper: Send + Sync + 'static {
    /// Released on drop.
    type Pages: Send + Sync + 'static;
    /// Unmapped on drop.
    type Mapping: Send + Sync + 'static;

    fn has_virtual_memory(&self) -> bool;

    fn has_large_ranges(&self) -> bool;

    fn exports_pages(&self) -> bool;

    /// The result is not `is_whole`.
    fn reserve(&self, size: u64) -> Result<Allocation>;

    fn create_pages(&self, size: u64) -> Result<Self::Pages>;

    fn export_pages(pages: &Self::Pages) -> Result<Export>;

    fn import_pages(&self, import: Import) -> Result<Self::Pages>;

    fn map(&self, pages: &Self::Pages, address: u64) -> Result<Self::Mapping>;

    /// Sets what this device may do.
    fn allow(&self, mapping: &Self::Mapping, access: Access) -> Result<()>;
}

struct Pages<V: Vendor>(V::Pages);

struct Mapping<V: Vendor> {
    /// Goes first.
    own: V::Mapping,
    _kept: [Arc<dyn Any + Send + Sync>; 2],
}

impl<V: Vendor> hal::VirtualMemory for Device<V> {
    fn has_large_ranges(&self) -> bool {
        *self
            .has_large_ranges
            .get_or_init(|| self.vendor().has_large_ranges())
    }

    fn exports_pages(&self) -> bool {
        self.vendor().exports_pages()
    }

    fn reserve(&self, size: u64) -> Result<Arc<dyn Memory>> {
        Ok(self
            .gpu
            .block(MemoryKind::Device, self.vendor().reserve(size)?))
    }

    fn create(&self, _: MemoryKind, size: u64) -> Result<Arc<dyn hal::Pages>> {
        Ok(Arc::new(Pages::<V>(self.vendor().create_pages(size)?)))
    }

    fn import_pages(&self, import: Import) -> Result<Arc<dyn hal::Pages>> {
        Ok(Arc::new(Pages::<V>(self.vendor().import_pages(import)?)))
    }

    fn map(
        &self,
        pages: &Arc<dyn hal::Pages>,
        range: &Arc<dyn Memory>,
        address: u64,
    ) -> Result<Box<dyn hal::Mapping>> {
        Ok(Box::new(Mapping::<V> {
            own: self.vendor().map(&ours::<Pages<V>>(&**pages).0, address)?,
            _kept: [pages.clone(), range.clone()],
        }))
    }
}

impl<V: Vendor> hal::Pages for Pages<V> {
    fn export(&self) -> Result<Export> {
        V::export_pages(&self.0)
    }
}

impl<V: Vendor> hal::Mapping for Mapping<V> {
    fn allow(&self, grants: &[Grant]) -> Result<()> {
        let allow = |grant: &Grant| {
            Some(
                ours::<Device<V>>(grant.device?)
                    .vendor()
                    .allow(&self.own, grant.access),
            )
        };
        grants.iter().filter_map(allow).collect()
    }
}
