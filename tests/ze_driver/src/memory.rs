//! Allocations. All are the process's own memory, which the OpenCL runtime's kernels can reach.

use crate::boundary::{Array, Outcome, extension, require, typed};
use crate::devices::{Context, Device, MEMORY, are_peers, same_context};
use crate::handles;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, atomic::Ordering};
use zluda_ze_sys::{ze_structure_type_t as Stype, *};

/// Each allocation has at least this much inaccessible memory on either side.
const GUARD: usize = 64 << 10;

pub struct Allocation {
    context: Arc<Context>,
    range: Range<usize>,
    /// `None` for memory that the program brought.
    mapping: Option<Range<usize>>,
    /// The device and its handle; `None` for host memory.
    owner: Option<(Arc<Device>, usize)>,
}

static ALLOCATIONS: Mutex<BTreeMap<usize, Arc<Allocation>>> = Mutex::new(BTreeMap::new());

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some((device, _)) = &self.owner {
            device
                .allocated
                .fetch_sub(self.range.len() as u64, Ordering::Relaxed);
        }
        if let Some(mapping) = &self.mapping {
            // SAFETY: the mapping is this allocation's alone.
            unsafe { libc::munmap(mapping.start as _, mapping.len()) };
        }
    }
}

fn containing(address: usize) -> Option<Arc<Allocation>> {
    let allocations = ALLOCATIONS.lock();
    let (_, below) = allocations.range(..=address).next_back()?;
    below.range.contains(&address).then(|| below.clone())
}

/// Checks a range that a command of this device will touch. `None` is pageable memory.
pub fn reach(
    context: &Arc<Context>,
    device: &Device,
    start: usize,
    size: usize,
) -> Outcome<Option<Arc<Allocation>>> {
    let Some(allocation) = containing(start) else {
        return Ok(None);
    };
    require(
        start + size <= allocation.range.end,
        "the range leaves its allocation",
    )?;
    match &allocation.owner {
        // To another context, host memory is as good as pageable.
        None => {}
        Some((owner, _)) => {
            same_context(context, &allocation.context)?;
            require(
                are_peers(device, owner),
                "the memory is on a device that is no peer",
            )?;
        }
    }
    Ok(Some(allocation))
}

/// Gives the usable range and the whole mapping.
fn map(size: usize, alignment: usize) -> Option<(Range<usize>, Range<usize>)> {
    let alignment = alignment.max(GUARD);
    let length = size.checked_add(alignment + 2 * GUARD)?;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: this makes a new mapping, and opens a part of it.
    unsafe {
        let mapping = libc::mmap(std::ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0);
        let mapping = (mapping != libc::MAP_FAILED).then_some(mapping as usize)?;
        let start = (mapping + GUARD).next_multiple_of(alignment);
        libc::mprotect(start as _, size, libc::PROT_READ | libc::PROT_WRITE);
        // New memory is not cleared on a GPU.
        (start as *mut u8).write_bytes(0xa5, size.min(4096));
        Some((start..start + size, mapping..mapping + length))
    }
}

fn register(allocation: Allocation) -> *mut c_void {
    let start = allocation.range.start;
    ALLOCATIONS.lock().insert(start, Arc::new(allocation));
    start as _
}

pub fn zeMemAllocDevice(
    context: Arc<Context>,
    desc: &ze_device_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    handle: ze_device_handle_t,
    out: &mut *mut c_void,
) -> Outcome {
    let device = handles::get::<Device>(handle)?;
    context.admits(&device)?;
    require(
        desc.ordinal == 0,
        "the device has no memory of that ordinal",
    )?;
    let relaxed = extension::<()>(desc.pNext, Stype::RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    if size as u64 > relaxed.map_or(device.family.max_allocation, |_| MEMORY) {
        return Err(ze_result_t::ERROR_UNSUPPORTED_SIZE.into());
    }
    let (range, mapping) = map(size, alignment).ok_or(ze_result_t::ERROR_OUT_OF_HOST_MEMORY)?;
    let allocated = device.allocated.fetch_add(size as u64, Ordering::Relaxed);
    let allocation = Allocation {
        context,
        range,
        mapping: Some(mapping),
        owner: Some((device, handle as usize)),
    };
    if allocated + size as u64 > MEMORY {
        return Err(ze_result_t::ERROR_OUT_OF_DEVICE_MEMORY.into());
    }
    *out = register(allocation);
    Ok(())
}

/// The host can touch all memory here, so there is nothing to migrate.
pub fn zeMemAllocShared(
    context: Arc<Context>,
    desc: &ze_device_mem_alloc_desc_t,
    _: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    handle: ze_device_handle_t,
    out: &mut *mut c_void,
) -> Outcome {
    zeMemAllocDevice(context, desc, size, alignment, handle, out)
}

pub fn zeMemAllocHost(
    context: Arc<Context>,
    desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    out: &mut *mut c_void,
) -> Outcome {
    let brought = extension::<ze_external_memmap_sysmem_ext_desc_t>(
        desc.pNext,
        Stype::EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
    );
    let (range, mapping) = if let Some(brought) = brought {
        // SAFETY: it has that type.
        let (start, size) =
            unsafe { ((*brought).pSystemMemory as usize, (*brought).size as usize) };
        require(
            (start | size) % 4096 == 0,
            "imported memory is not whole pages",
        )?;
        require(containing(start).is_none(), "the memory is already known")?;
        (start..start + size, None)
    } else if size as u64 > MEMORY {
        return Err(ze_result_t::ERROR_UNSUPPORTED_SIZE.into());
    } else {
        let (range, mapping) = map(size, alignment).ok_or(ze_result_t::ERROR_OUT_OF_HOST_MEMORY)?;
        (range, Some(mapping))
    };
    *out = register(Allocation {
        context,
        range,
        mapping,
        owner: None,
    });
    Ok(())
}

pub fn zeMemFree(context: Arc<Context>, start: *mut c_void) -> Outcome {
    let allocation = ALLOCATIONS.lock().remove(&(start as usize));
    require(allocation.is_some(), "no allocation starts there")?;
    allocation.map_or(Ok(()), |allocation| {
        require(
            Arc::strong_count(&allocation) == 1,
            "a queued command uses the memory",
        )?;
        same_context(&context, &allocation.context)
    })
}

pub fn zeMemGetAllocProperties(
    context: Arc<Context>,
    address: *const c_void,
    out: &mut ze_memory_allocation_properties_t,
    mut device: Array<ze_device_handle_t>,
) -> Outcome {
    let found = containing(address as usize).filter(|found| Arc::ptr_eq(&found.context, &context));
    let (kind, handle) = match found.as_ref().map(|found| &found.owner) {
        None => (ze_memory_type_t::UNKNOWN, 0),
        Some(None) => (ze_memory_type_t::HOST, 0),
        Some(Some((_, handle))) => (ze_memory_type_t::DEVICE, *handle),
    };
    (out.type_, out.pageSize) = (kind, GUARD as u64);
    out.id = found.map_or(0, |found| found.range.start as u64);
    device.slots(1).fill(handle as _);
    typed(out.stype, Stype::MEMORY_ALLOCATION_PROPERTIES)
}

pub fn zeContextMakeMemoryResident(
    context: Arc<Context>,
    device: Arc<Device>,
    start: *mut c_void,
    size: usize,
) -> Outcome {
    context.admits(&device)?;
    let allocation = reach(&context, &device, start as usize, size)?;
    require(allocation.is_some(), "the memory is not Level Zero's")
}
