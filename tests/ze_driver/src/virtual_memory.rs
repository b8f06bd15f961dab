//! Reserved addresses, and memory that is mapped there. As in Intel's driver, a piece of memory has
//! one address at a time, and a mapping is an allocation.

use crate::boundary::{Outcome, require, typed};
use crate::devices::{Context, Device};
use crate::handles::{self, Object};
use crate::memory::{self, file_of, show};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;
use zluda_ze_sys::*;

const PAGE: usize = 2 << 20;

/// The size of each, by its start.
static RESERVATIONS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
static MAPPINGS: Mutex<BTreeMap<usize, Arc<Physical>>> = Mutex::new(BTreeMap::new());

pub struct Physical {
    /// The handle of its device.
    device: usize,
    file: File,
    size: usize,
}

impl Object for Physical {
    type Opaque = _ze_physical_mem_handle_t;
}

fn whole_pages(number: usize) -> Outcome {
    require(
        number > 0 && number.is_multiple_of(PAGE),
        "a size or an address is not whole pages",
    )
}

/// With no address, it finds one.
fn vacate(address: usize, size: usize) -> *mut c_void {
    let fixed = if address == 0 { 0 } else { libc::MAP_FIXED };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | fixed;
    // SAFETY: the addresses are new, or a reservation's.
    unsafe { libc::mmap(address as _, size, libc::PROT_NONE, flags, -1, 0) }
}

pub fn zeVirtualMemQueryPageSize(
    context: Arc<Context>,
    device: Arc<Device>,
    _size: usize,
    page: &mut usize,
) -> Outcome {
    *page = PAGE;
    context.admits(&device)
}

pub fn zeVirtualMemReserve(
    _: Arc<Context>,
    _hint: *const c_void,
    size: usize,
    out: &mut *mut c_void,
) -> Outcome {
    whole_pages(size)?;
    *out = vacate(0, size);
    if *out == libc::MAP_FAILED {
        return Err(ze_result_t::ERROR_OUT_OF_HOST_MEMORY.into());
    }
    RESERVATIONS.lock().insert(*out as usize, size);
    Ok(())
}

pub fn zeVirtualMemFree(_: Arc<Context>, start: *const c_void, size: usize) -> Outcome {
    let start = start as usize;
    require(
        RESERVATIONS.lock().remove(&start) == Some(size),
        "that is no reservation",
    )?;
    require(
        MAPPINGS.lock().range(start..start + size).next().is_none(),
        "the reservation has mappings",
    )?;
    // SAFETY: the addresses were the reservation's.
    unsafe { libc::munmap(start as _, size) };
    Ok(())
}

pub fn zePhysicalMemCreate(
    context: Arc<Context>,
    device: ze_device_handle_t,
    desc: &mut ze_physical_mem_desc_t,
    out: &mut ze_physical_mem_handle_t,
) -> Outcome {
    context.admits(&*handles::get::<Device>(device)?)?;
    typed(desc.stype, ze_structure_type_t::PHYSICAL_MEM_DESC)?;
    whole_pages(desc.size)?;
    *out = handles::add(Physical {
        device: device as usize,
        file: file_of(desc.size),
        size: desc.size,
    });
    Ok(())
}

pub fn zePhysicalMemDestroy(_: Arc<Context>, handle: ze_physical_mem_handle_t) -> Outcome {
    handles::destroy::<Physical>(handle)
}

pub fn zeVirtualMemMap(
    context: Arc<Context>,
    start: *const c_void,
    size: usize,
    physical: Arc<Physical>,
    offset: usize,
    _: ze_memory_access_attribute_t,
) -> Outcome {
    let (start, mut mappings) = (start as usize, MAPPINGS.lock());
    whole_pages(start)?;
    require(
        offset == 0 && size == physical.size,
        "only all of the memory can be mapped",
    )?;
    let reservation = RESERVATIONS
        .lock()
        .range(..=start)
        .next_back()
        .map(|(start, size)| start + size);
    require(
        reservation.is_some_and(|end| start + size <= end),
        "the addresses are not reserved",
    )?;
    let below = mappings.range(..start + size).next_back();
    require(
        below.is_none_or(|(at, other)| at + other.size <= start),
        "the addresses are mapped",
    )?;
    require(
        !mappings.values().any(|other| Arc::ptr_eq(other, &physical)),
        "the memory is mapped already",
    )?;
    show(&physical.file, start..start + size);
    memory::add_mapping(context, physical.device, start..start + size)?;
    mappings.insert(start, physical);
    Ok(())
}

pub fn zeVirtualMemUnmap(context: Arc<Context>, start: *const c_void, size: usize) -> Outcome {
    let physical = MAPPINGS.lock().remove(&(start as usize));
    require(
        physical.is_some_and(|it| it.size == size),
        "that is no mapping",
    )?;
    memory::zeMemFree(context, start.cast_mut())?;
    vacate(start as usize, size);
    Ok(())
}
