//! Virtual memory.
//!
//! Intel's driver keeps one address with each piece of memory, so a second mapping would silently
//! move the first. It keeps access for a whole reservation, and does not enforce it.

use crate::{
    device::{Device, Gpu},
    memory::make_resident,
    sys::*,
};
use std::ptr::null;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use zluda_gpu::{Allocation, Handle, Mapper};
use zluda_hal::{Access, Error, Export, GRANULE, Import, Result};

struct Range {
    gpu: Arc<Gpu>,
    address: u64,
    size: usize,
}

pub struct Pages {
    gpu: Arc<Gpu>,
    handle: Handle<ze_physical_mem_handle_t>,
    size: usize,
    is_mapped: Arc<AtomicBool>,
}

pub struct Mapping {
    gpu: Arc<Gpu>,
    address: u64,
    size: usize,
    is_mapped: Arc<AtomicBool>,
}

fn no_sharing<T>() -> Result<T> {
    Err(Error::Unsupported(
        "sharing virtual memory through Level Zero".into(),
    ))
}

impl Mapper for Device {
    type Pages = Pages;
    type Mapping = Mapping;

    fn has_virtual_memory(&self) -> bool {
        let (gpu, mut page) = (&self.gpu, 0);
        let (device, largest) = (gpu.device.get(), gpu.largest_plain_allocation as usize);
        // SAFETY: the pointer is to a place for the answer.
        let asked = gpu.call(|ze| unsafe {
            ze.zeVirtualMemQueryPageSize(gpu.context(), device, largest, &mut page)
        });
        asked.is_ok() && GRANULE.is_multiple_of(page as u64)
    }

    fn has_large_ranges(&self) -> bool {
        true
    }

    fn exports_pages(&self) -> bool {
        false
    }

    fn reserve(&self, size: u64) -> Result<Allocation> {
        let (gpu, size) = (self.gpu.clone(), size as usize);
        let reserve = |new| {
            // SAFETY: the pointer is to a place for the answer.
            gpu.call(|ze| unsafe { ze.zeVirtualMemReserve(gpu.context(), null(), size, new) })
        };
        let address = Handle::made(reserve)?.get() as u64;
        Ok(Allocation {
            address,
            is_whole: false,
            owner: Box::new(Range { gpu, address, size }),
        })
    }

    fn create_pages(&self, size: u64) -> Result<Pages> {
        let (gpu, size) = (self.gpu.clone(), size as usize);
        let mut description = ze_physical_mem_desc_t {
            stype: ze_structure_type_t::PHYSICAL_MEM_DESC,
            size,
            ..Default::default()
        };
        // SAFETY: the description is whole.
        let handle = Handle::made(|new| unsafe {
            gpu.call(|ze| {
                ze.zePhysicalMemCreate(gpu.context(), gpu.device.get(), &mut description, new)
            })
        })?;
        Ok(Pages {
            gpu,
            handle,
            size,
            is_mapped: Arc::default(),
        })
    }

    fn export_pages(_: &Pages) -> Result<Export> {
        no_sharing()
    }

    fn import_pages(&self, _: Import) -> Result<Pages> {
        no_sharing()
    }

    fn map(&self, pages: &Pages, address: u64) -> Result<Mapping> {
        let (gpu, size, is_mapped) = (self.gpu.clone(), pages.size, pages.is_mapped.clone());
        if is_mapped.load(SeqCst) {
            return Err(Error::Unsupported(
                "mapping memory at two addresses through Level Zero".into(),
            ));
        }
        let (handle, access) = (pages.handle.get(), ze_memory_access_attribute_t::READWRITE);
        // SAFETY: the addresses are reserved and vacant.
        gpu.call(|ze| unsafe {
            ze.zeVirtualMemMap(gpu.context(), address as _, size, handle, 0, access)
        })?;
        is_mapped.store(true, SeqCst);
        Ok(Mapping {
            gpu,
            address,
            size,
            is_mapped,
        })
    }

    fn allow(&self, mapping: &Mapping, access: Access) -> Result<()> {
        match access {
            Access::None => Ok(()),
            _ => make_resident(&mapping.gpu, self.gpu.device, mapping.address, mapping.size),
        }
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        // SAFETY: we reserved it, and its mappings are gone.
        gpu.release(|ze| unsafe {
            ze.zeVirtualMemFree(gpu.context(), self.address as _, self.size)
        });
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        // SAFETY: the handle is ours, and its mapping is gone.
        gpu.release(|ze| unsafe { ze.zePhysicalMemDestroy(gpu.context(), self.handle.get()) });
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        // SAFETY: we mapped it, and no work uses it any more.
        gpu.release(|ze| unsafe {
            ze.zeVirtualMemUnmap(gpu.context(), self.address as _, self.size)
        });
        self.is_mapped.store(false, SeqCst);
    }
}
