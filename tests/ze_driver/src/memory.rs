//! Allocations. All are the process's own memory, which the OpenCL runtime's kernels can reach.

use crate::boundary::{Array, Outcome, extension, require, typed};
use crate::devices::{Context, Device, MEMORY, are_peers, same_context};
use crate::handles;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::{Arc, atomic::Ordering};
use zluda_ze_sys::{ze_structure_type_t as Stype, *};

/// Each allocation has at least this much inaccessible memory on either side.
const GUARD: usize = 64 << 10;
const DMA_BUF: u32 = ze_external_memory_type_flag_t::DMA_BUF.0;

pub struct Allocation {
    context: Arc<Context>,
    range: Range<usize>,
    /// `None` for memory that the program brought.
    mapping: Option<Range<usize>>,
    /// The device and its handle; `None` for host memory.
    owner: Option<(Arc<Device>, usize)>,
    /// If it can be exported. As in Intel's driver, the descriptor stays ours.
    file: Option<File>,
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
        soil(&(start..start + size));
        Some((start..start + size, mapping..mapping + length))
    }
}

pub fn file_of(size: usize) -> File {
    // SAFETY: the descriptor is new. If the call failed, so does `set_len`.
    let file = unsafe { File::from_raw_fd(libc::memfd_create(c"ze".as_ptr(), libc::MFD_CLOEXEC)) };
    file.set_len(size as u64)
        .expect("a sparse file can be made");
    file
}

/// Makes some of the driver's own addresses show a file.
pub fn show(file: &impl AsRawFd, range: Range<usize>) {
    let (access, flags) = (
        libc::PROT_READ | libc::PROT_WRITE,
        libc::MAP_SHARED | libc::MAP_FIXED,
    );
    // SAFETY: the addresses are ours, and nothing uses them yet.
    let shown = unsafe {
        libc::mmap(
            range.start as _,
            range.len(),
            access,
            flags,
            file.as_raw_fd(),
            0,
        )
    };
    assert_ne!(shown, libc::MAP_FAILED);
}

pub fn add_mapping(context: Arc<Context>, handle: usize, range: Range<usize>) -> Outcome {
    let device = handles::get::<Device>(handle as _)?;
    device
        .allocated
        .fetch_add(range.len() as u64, Ordering::Relaxed);
    register(Allocation {
        context,
        range,
        mapping: None,
        owner: Some((device, handle)),
        file: None,
    });
    Ok(())
}

pub fn zeDeviceGetExternalMemoryProperties(
    _: Arc<Device>,
    out: &mut ze_device_external_memory_properties_t,
) -> Outcome {
    (
        out.memoryAllocationExportTypes,
        out.memoryAllocationImportTypes,
    ) = (DMA_BUF, DMA_BUF);
    typed(out.stype, Stype::DEVICE_EXTERNAL_MEMORY_PROPERTIES)
}

/// Gives new device memory a file or another's, if its description asks for that.
fn share(extensions: *const c_void, range: Range<usize>) -> Outcome<Option<File>> {
    let export = extension::<ze_external_memory_export_desc_t>(
        extensions,
        Stype::EXTERNAL_MEMORY_EXPORT_DESC,
    );
    let import =
        extension::<ze_external_memory_import_fd_t>(extensions, Stype::EXTERNAL_MEMORY_IMPORT_FD);
    // SAFETY: each has its type.
    let (export, import) = unsafe { (export.map(|it| *it), import.map(|it| *it)) };
    let flags = export.map(|it| it.flags).or(import.map(|it| it.flags));
    require(
        flags.is_none_or(|flags| flags == DMA_BUF),
        "the device has no such external memory",
    )?;
    import.inspect(|import| show(&import.fd, range.clone()));
    Ok(export.map(|_| {
        let file = file_of(range.len());
        show(&file, range.clone());
        soil(&range);
        file
    }))
}

/// New memory is not cleared on a GPU.
fn soil(range: &Range<usize>) {
    // SAFETY: the memory is new, and open.
    unsafe { (range.start as *mut u8).write_bytes(0xa5, range.len().min(4096)) };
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
        file: share(desc.pNext, range.clone())?,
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
        file: None,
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
    if let Some(export) =
        extension::<ze_external_memory_export_fd_t>(out.pNext, Stype::EXTERNAL_MEMORY_EXPORT_FD)
    {
        let file = found.as_ref().and_then(|found| found.file.as_ref());
        require(file.is_some(), "the memory was not made for export")?;
        // SAFETY: it has that type.
        unsafe { (*export).fd = file.map_or(-1, File::as_raw_fd) };
    }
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
