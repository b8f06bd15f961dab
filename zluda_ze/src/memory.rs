//! Device memory, pinned memory, and the program's own.

use crate::{device::Gpu, driver::Driver, errors::Checked, sys::*};
use parking_lot::Mutex;
use std::collections::{BTreeMap, btree_map::Entry};
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{from_ref, null, null_mut};
use std::sync::Arc;
use zluda_gpu::{Allocation, Handle};
use zluda_hal::{Error, Export, Import, MEMORY_ALIGNMENT, MemoryKind, Result};

const PAGE: u64 = 4096;
const DMA_BUF: u32 = ze_external_memory_type_flag_t::DMA_BUF.0;

pub struct Block {
    gpu: Arc<Gpu>,
    pub address: u64,
}

/// A device's blocks, and the peers whose kernels may use them. Access by a bare address makes only a
/// device's own memory resident.
#[derive(Default)]
pub struct Residency {
    sizes: BTreeMap<u64, usize>,
    guests: Vec<Handle<ze_device_handle_t>>,
}

/// The extension that a size needs, if any.
fn limits(gpu: &Gpu, size: u64) -> *const c_void {
    const RELAXED: &ze_relaxed_allocation_limits_exp_desc_t =
        &ze_relaxed_allocation_limits_exp_desc_t {
            stype: ze_structure_type_t::RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            pNext: null(),
            flags: ze_relaxed_allocation_limits_exp_flag_t::MAX_SIZE.0,
        };
    match size > gpu.largest_plain_allocation {
        true => from_ref(RELAXED).cast(),
        false => null(),
    }
}

fn host_description(extension: *const c_void) -> ze_host_mem_alloc_desc_t {
    ze_host_mem_alloc_desc_t {
        stype: ze_structure_type_t::HOST_MEM_ALLOC_DESC,
        pNext: extension,
        flags: 0,
    }
}

fn device_description(gpu: &Gpu, extension: *const c_void) -> ze_device_mem_alloc_desc_t {
    ze_device_mem_alloc_desc_t {
        stype: ze_structure_type_t::DEVICE_MEM_ALLOC_DESC,
        pNext: extension,
        flags: 0,
        ordinal: gpu.memory_ordinal,
    }
}

impl Block {
    pub fn new(gpu: &Arc<Gpu>, kind: MemoryKind, size: u64) -> Result<Self> {
        let extension = limits(gpu, size);
        match kind {
            MemoryKind::Host => Self::on_the_host(gpu, size, MEMORY_ALIGNMENT, extension),
            MemoryKind::Device if gpu.has_dma_bufs => {
                let exportable = ze_external_memory_export_desc_t {
                    stype: ze_structure_type_t::EXTERNAL_MEMORY_EXPORT_DESC,
                    pNext: extension,
                    flags: DMA_BUF,
                };
                Self::on_the_device(gpu, size as usize, from_ref(&exportable).cast())
            }
            MemoryKind::Device => Self::on_the_device(gpu, size as usize, extension),
        }
    }

    pub fn migrating(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        let on_device = device_description(gpu, limits(gpu, size));
        let on_host = host_description(null());
        let (context, device) = (gpu.context(), gpu.device.get());
        let (size, alignment) = (size as usize, MEMORY_ALIGNMENT as usize);
        // SAFETY: the descriptions and their extension are whole.
        let pointer = Handle::made(|new| unsafe {
            gpu.call(|ze| {
                ze.zeMemAllocShared(context, &on_device, &on_host, size, alignment, device, new)
            })
        })?;
        let (gpu, address) = (gpu.clone(), pointer.get() as u64);
        Ok(Self { gpu, address })
    }

    fn on_the_host(
        gpu: &Arc<Gpu>,
        size: u64,
        alignment: u64,
        extension: *const c_void,
    ) -> Result<Self> {
        let description = host_description(extension);
        let (size, alignment) = (size as usize, alignment as usize);
        // SAFETY: the description and its extension are whole.
        let pointer = Handle::made(|new| unsafe {
            gpu.call(|ze| ze.zeMemAllocHost(gpu.context(), &description, size, alignment, new))
        })?;
        let (gpu, address) = (gpu.clone(), pointer.get() as u64);
        Ok(Self { gpu, address })
    }

    fn on_the_device(gpu: &Arc<Gpu>, size: usize, extension: *const c_void) -> Result<Self> {
        let description = device_description(gpu, extension);
        let (context, device, alignment) =
            (gpu.context(), gpu.device.get(), MEMORY_ALIGNMENT as usize);
        // SAFETY: the description and its extension are whole.
        let pointer = Handle::made(|new| unsafe {
            gpu.call(|ze| ze.zeMemAllocDevice(context, &description, size, alignment, device, new))
        })?;
        let block = Self {
            gpu: gpu.clone(),
            address: pointer.get() as u64,
        };
        let mut residency = gpu.residency.lock();
        residency.sizes.insert(block.address, size);
        let mut guests = residency.guests.iter();
        let shown = guests.try_for_each(|&guest| make_resident(gpu, guest, block.address, size));
        drop(residency);
        shown.map(|()| block)
    }
}

impl From<Block> for Allocation {
    fn from(block: Block) -> Self {
        Self {
            address: block.address,
            is_whole: true,
            owner: Box::new(block),
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let gpu = &self.gpu;
        gpu.residency.lock().sizes.remove(&self.address);
        // SAFETY: the driver gave us the address, and no work uses the memory any more.
        gpu.release(|ze| unsafe { ze.zeMemFree(gpu.context(), self.address as _) });
    }
}

pub fn has_dma_bufs(driver: &Driver, device: Handle<ze_device_handle_t>) -> bool {
    let mut types = ze_device_external_memory_properties_t {
        stype: ze_structure_type_t::DEVICE_EXTERNAL_MEMORY_PROPERTIES,
        ..Default::default()
    };
    // SAFETY: the pointer is to a place for the answer.
    let asked = unsafe {
        driver
            .ze
            .zeDeviceGetExternalMemoryProperties(device.get(), &mut types)
    };
    let both = types.memoryAllocationExportTypes & types.memoryAllocationImportTypes;
    asked.check().is_ok() && both & DMA_BUF != 0
}

pub fn export(gpu: &Gpu, address: u64) -> Result<Export> {
    let mut export = ze_external_memory_export_fd_t {
        stype: ze_structure_type_t::EXTERNAL_MEMORY_EXPORT_FD,
        pNext: null(),
        flags: DMA_BUF,
        fd: -1,
    };
    let mut properties = ze_memory_allocation_properties_t {
        stype: ze_structure_type_t::MEMORY_ALLOCATION_PROPERTIES,
        pNext: (&raw mut export).cast(),
        ..Default::default()
    };
    // SAFETY: the block was made for this. The descriptor is the driver's until it is freed.
    let descriptor = unsafe {
        gpu.call(|ze| {
            ze.zeMemGetAllocProperties(gpu.context(), address as _, &mut properties, null_mut())
        })?;
        BorrowedFd::borrow_raw(export.fd)
    };
    Ok(descriptor.try_clone_to_owned()?.into())
}

pub fn import(gpu: &Arc<Gpu>, Import { export, size, .. }: Import) -> Result<Allocation> {
    let source = ze_external_memory_import_fd_t {
        stype: ze_structure_type_t::EXTERNAL_MEMORY_IMPORT_FD,
        pNext: limits(gpu, size),
        flags: DMA_BUF,
        fd: export.descriptors[0].as_raw_fd(),
    };
    let block = Block::on_the_device(gpu, size as usize, from_ref(&source).cast())?;
    Ok(Allocation {
        address: block.address,
        is_whole: true,
        owner: Box::new((block, export)),
    })
}

pub fn make_resident(
    gpu: &Gpu,
    guest: Handle<ze_device_handle_t>,
    address: u64,
    size: usize,
) -> Result<()> {
    let (ze, context) = (gpu.driver.ze, gpu.context());
    // SAFETY: the block is alive, and the guest is of the same context.
    unsafe { ze.zeContextMakeMemoryResident(context, guest.get(), address as _, size) }.check()
}

/// Lets a peer use all of a device's memory, now and later.
pub fn admit(gpu: &Gpu, guest: Handle<ze_device_handle_t>) -> Result<()> {
    let mut residency = gpu.residency.lock();
    for (&address, &size) in &residency.sizes {
        make_resident(gpu, guest, address, size)?;
    }
    residency.guests.push(guest);
    Ok(())
}

/// The driver maps whole pages, and each only once. These are the pages that registered ranges cover in
/// part, and so may share, each with the number of such ranges.
#[derive(Default)]
pub struct SharedPages(Mutex<BTreeMap<u64, (usize, Block)>>);

struct SharedPage(&'static Driver, u64);

impl SharedPage {
    fn new(gpu: &Arc<Gpu>, page: u64) -> Result<Self> {
        match gpu.driver.shared_pages.0.lock().entry(page) {
            Entry::Occupied(mut entry) => entry.get_mut().0 += 1,
            Entry::Vacant(entry) => drop(entry.insert((1, map_pages(gpu, page..page + PAGE)?))),
        }
        Ok(Self(gpu.driver, page))
    }
}

impl Drop for SharedPage {
    fn drop(&mut self) {
        if let Entry::Occupied(mut entry) = self.0.shared_pages.0.lock().entry(self.1) {
            entry.get_mut().0 -= 1;
            if entry.get().0 == 0 {
                entry.remove();
            }
        }
    }
}

pub fn register(gpu: &Arc<Gpu>, address: u64, size: u64) -> Result<Allocation> {
    if !gpu.driver.maps_host_memory {
        return Err(Error::Unsupported(
            "this Level Zero driver is too old to map registered host memory".into(),
        ));
    }
    let end = address + size;
    let inner = address.next_multiple_of(PAGE)..end / PAGE * PAGE;
    let mut edges = vec![address / PAGE * PAGE, (end - 1) / PAGE * PAGE];
    edges.dedup();
    edges.retain(|page| !inner.contains(page));
    let edges = edges.into_iter().map(|page| SharedPage::new(gpu, page));
    let edges = edges.collect::<Result<Vec<_>>>()?;
    let inner = (!inner.is_empty())
        .then(|| map_pages(gpu, inner))
        .transpose()?;
    Ok(Allocation {
        address,
        is_whole: edges.len() + usize::from(inner.is_some()) == 1,
        owner: Box::new((edges, inner)),
    })
}

fn map_pages(gpu: &Arc<Gpu>, pages: Range<u64>) -> Result<Block> {
    let size = pages.end - pages.start;
    let mapping = ze_external_memmap_sysmem_ext_desc_t {
        stype: ze_structure_type_t::EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
        pNext: null(),
        pSystemMemory: pages.start as _,
        size,
    };
    let block = Block::on_the_host(gpu, size, PAGE, from_ref(&mapping).cast())?;
    if block.address != pages.start {
        return Err(Error::Unsupported(
            "this Level Zero driver does not map registered host memory in place".into(),
        ));
    }
    Ok(block)
}
