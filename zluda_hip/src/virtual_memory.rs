//! Virtual memory. HIP does not learn of it, so kernels do its copies and fills.

use crate::{device::Device, gpu::Gpu, sys::*};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use zluda_gpu::{Allocation, Handle, Mapper};
use zluda_hal::{Access, Error, Export, Import, Result};

struct Range {
    gpu: Gpu,
    address: u64,
    size: usize,
}

pub struct Pages {
    gpu: Gpu,
    handle: hsa_amd_vmem_alloc_handle_t,
    size: usize,
    /// Some releases use the descriptor that they were given only later.
    _imported: Option<Export>,
}

pub struct Mapping {
    gpu: Gpu,
    address: u64,
    size: usize,
}

impl Mapper for Device {
    type Pages = Pages;
    type Mapping = Mapping;

    fn has_virtual_memory(&self) -> bool {
        self.gpu
            .system_has(hsa_system_info_t::AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED)
    }

    /// Some releases back a range with the host's memory. No host has this much.
    fn has_large_ranges(&self) -> bool {
        self.reserve(16 << 40).is_ok()
    }

    fn exports_pages(&self) -> bool {
        true
    }

    fn reserve(&self, size: u64) -> Result<Allocation> {
        let (gpu, size) = (self.gpu.clone(), size as usize);
        let reserve = |new| {
            // SAFETY: the pointer is to a place for the answer.
            gpu.call_below(|hsa| unsafe { hsa.hsa_amd_vmem_address_reserve(new, size, 0, 0) })
        };
        let address = Handle::made(reserve)?.get() as u64;
        Ok(Allocation {
            address,
            is_whole: false,
            owner: Box::new(Range { gpu, address, size }),
        })
    }

    fn create_pages(&self, size: u64) -> Result<Pages> {
        let (gpu, pool, size) = (self.gpu.clone(), self.agent()?.pool, size as usize);
        let (mut handle, kind) = (Default::default(), hsa_amd_memory_type_t::PINNED);
        let mut create = || {
            // SAFETY: the pointer is to a place for the answer.
            gpu.call_below(|hsa| unsafe {
                hsa.hsa_amd_vmem_handle_create(pool, size, kind, 0, &mut handle)
            })
        };
        create().or_else(|error| match error {
            Error::OutOfMemory => gpu.finish_releasing().and_then(|()| create()),
            error => Err(error),
        })?;
        Ok(Pages {
            gpu,
            handle,
            size,
            _imported: None,
        })
    }

    fn export_pages(pages: &Pages) -> Result<Export> {
        let mut descriptor = -1;
        // SAFETY: the handle is alive, and each call gives a new descriptor.
        unsafe {
            (pages.gpu).call_below(|hsa| {
                hsa.hsa_amd_vmem_export_shareable_handle(&mut descriptor, pages.handle, 0)
            })?;
            Ok(OwnedFd::from_raw_fd(descriptor).into())
        }
    }

    fn import_pages(&self, import: Import) -> Result<Pages> {
        let (descriptor, mut handle) =
            (import.export.descriptors[0].as_raw_fd(), Default::default());
        // SAFETY: the pointer is to a place for the answer.
        self.gpu.call_below(|hsa| unsafe {
            hsa.hsa_amd_vmem_import_shareable_handle(descriptor, &mut handle)
        })?;
        Ok(Pages {
            gpu: self.gpu.clone(),
            handle,
            size: import.size as usize,
            _imported: Some(import.export),
        })
    }

    fn map(&self, pages: &Pages, address: u64) -> Result<Mapping> {
        let (gpu, size) = (self.gpu.clone(), pages.size);
        // SAFETY: the addresses are reserved and vacant.
        gpu.call_below(|hsa| unsafe {
            hsa.hsa_amd_vmem_map(address as _, size, 0, pages.handle, 0)
        })?;
        Ok(Mapping { gpu, address, size })
    }

    fn allow(&self, mapping: &Mapping, access: Access) -> Result<()> {
        use hsa_access_permission_t as Permission;
        let grant = hsa_amd_memory_access_desc_t {
            permissions: match access {
                Access::None => Permission::NONE,
                Access::Read => Permission::RO,
                Access::ReadAndWrite => Permission::RW,
            },
            agent_handle: self.agent()?.handle,
        };
        // SAFETY: the addresses are one whole mapping, and there is one grant.
        self.gpu.call_below(|hsa| unsafe {
            hsa.hsa_amd_vmem_set_access(mapping.address as _, mapping.size, &grant, 1)
        })
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        // SAFETY: we reserved it, and its mappings are gone.
        self.gpu.release_below(|hsa| unsafe {
            hsa.hsa_amd_vmem_address_free(self.address as _, self.size)
        });
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and its mappings are gone.
        self.gpu
            .release_below(|hsa| unsafe { hsa.hsa_amd_vmem_handle_release(self.handle) });
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: we mapped it, and no work uses it any more.
        self.gpu
            .release_below(|hsa| unsafe { hsa.hsa_amd_vmem_unmap(self.address as _, self.size) });
    }
}
