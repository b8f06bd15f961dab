//! Allocations and what can be asked of a pointer.

use crate::abi::{Array, FromC, In, Out};
use cuda_types::*;
use std::collections::BTreeMap;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    memory::{self, Allocation, Kind, Location, PointerAttribute},
    stream::{DefaultStream, Stream},
    valid,
};

pub use cuMemHostRegister_v2 as cuMemHostRegister;

/// A failed allocation leaves a null pointer, which some programs test in place of the result.
fn allocate<T: Default>(pointer: Out<T>, make: impl FnOnce(Arc<Context>) -> Result<T>) -> Result {
    pointer.set_if_wanted(T::default());
    let context = Context::current()?;
    pointer.set_with(|| make(context))
}

pub fn cuMemAlloc_v2(pointer: Out<u64>, size: u64) -> Result {
    allocate(pointer, |context| memory::allocate_device(context, size))
}

pub fn cuMemAllocPitch_v2(
    pointer: Out<u64>,
    pitch: Out<usize>,
    width: u64,
    height: u64,
    element_size: c_uint,
) -> Result {
    pitch.set_if_wanted(0usize);
    allocate(pointer, |context| {
        pitch.require()?;
        let (address, row_size) = memory::allocate_pitched(context, width, height, element_size)?;
        pitch.set(row_size as usize).map(|()| address)
    })
}

pub fn cuMemAllocManaged(pointer: Out<u64>, size: u64, flags: c_uint) -> Result {
    allocate(pointer, |context| {
        memory::allocate_managed(context, size, flags)
    })
}

pub fn cuMemAllocHost_v2(pointer: Out<*mut c_void>, size: u64) -> Result {
    cuMemHostAlloc(pointer, size, 0)
}

pub fn cuMemHostAlloc(pointer: Out<*mut c_void>, size: u64, flags: c_uint) -> Result {
    allocate(pointer, |context| {
        Ok(memory::allocate_pinned(context, size, flags)? as _)
    })
}

pub fn cuMemFree_v2(address: u64) -> Result {
    memory::free(address, &[Kind::Device, Kind::Managed])
}

pub fn cuMemFreeHost(address: u64) -> Result {
    memory::free(address, &[Kind::Pinned])
}

pub fn cuMemHostRegister_v2(address: u64, size: u64, flags: c_uint) -> Result {
    memory::register(Context::current()?, address, size, flags)
}

pub fn cuMemHostUnregister(address: u64) -> Result {
    memory::unregister(address)
}

pub fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Result {
    let device = Context::current()?.device;
    free.set_if_wanted(device.free_memory() as usize);
    total.set_if_wanted(device.info.total_memory as usize);
    Ok(())
}

pub fn cuMemGetAddressRange_v2(base: Out<u64>, size: Out<usize>, address: u64) -> Result {
    Context::current()?;
    let range = memory::find(address)
        .filter(|found| found.is_accessible())
        .map(|found| found.range(address));
    base.set_if_wanted(range.map_or(0, |(start, _)| start));
    size.set_if_wanted(range.map_or(0, |(_, size)| size as usize));
    range.map(drop).ok_or(Error::NOT_FOUND)
}

fn find_where(address: u64, accept: impl Fn(&Allocation) -> bool) -> Result<Arc<Allocation>> {
    memory::find(address)
        .filter(|found| accept(found))
        .ok_or_else(|| memory::refuse_pointer(address))
}

pub fn cuMemHostGetFlags(flags: Out<c_uint>, address: u64) -> Result {
    Context::current()?;
    flags.set(find_where(address, |found| found.kind != Kind::Device)?.flags)
}

pub fn cuMemHostGetDevicePointer_v2(pointer: Out<u64>, address: u64, flags: c_uint) -> Result {
    allocate(pointer, |_| {
        valid(flags == 0)?;
        let found = find_where(address, Allocation::is_host)?;
        found.check_mapped().map(|()| found.device_address(address))
    })
}

unsafe fn write_attribute(data: *mut c_void, value: PointerAttribute) -> Result {
    // SAFETY: the program has room for the attribute that it asked for.
    unsafe {
        match value {
            PointerAttribute::Narrow(value) => Out::from_c(data.cast::<u32>()).set(value),
            PointerAttribute::Wide(value) => Out::from_c(data.cast::<u64>()).set(value),
        }
    }
}

pub unsafe fn cuPointerGetAttribute(
    data: *mut c_void,
    attribute: CUpointer_attribute,
    address: u64,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { write_attribute(data, memory::pointer_attribute(address, attribute)?) }
}

pub unsafe fn cuPointerGetAttributes(
    count: c_uint,
    mut attributes: Array<CUpointer_attribute>,
    mut data: Array<*mut c_void>,
    address: u64,
) -> Result {
    valid(count > 0)?;
    // SAFETY: the program states the arrays' length, and has room for each attribute.
    unsafe {
        for (attribute, data) in attributes
            .elements(count as usize)?
            .iter()
            .zip(data.elements(count as usize)?)
        {
            if let Some(value) = memory::pointer_attribute_or_default(address, *attribute)? {
                write_attribute(*data, value)?;
            }
        }
    }
    Ok(())
}

pub unsafe fn cuPointerSetAttribute(
    value: *const c_void,
    attribute: CUpointer_attribute,
    address: u64,
) -> Result {
    valid(attribute == CUpointer_attribute::SYNC_MEMOPS)?;
    // SAFETY: this attribute is a boolean of at least one byte.
    let value = unsafe { In::from_c(value.cast::<u8>()) }.get()?;
    find_where(address, |_| true)?
        .sync_memops
        .store(value != 0, Relaxed);
    Ok(())
}

fn device_location(device: CUdevice) -> Location {
    if device == CU_DEVICE_CPU {
        Location::Host
    } else {
        Location::Device(device)
    }
}

pub(super) fn location(location: CUmemLocation) -> Location {
    use CUmemLocationType as Type;
    match location.type_ {
        // SAFETY: this type uses the `id` member.
        Type::DEVICE => Location::Device(unsafe { location.__bindgen_anon_1.id }),
        // SAFETY: as above.
        Type::HOST_NUMA => Location::Node(unsafe { location.__bindgen_anon_1.id }),
        Type::HOST_NUMA_CURRENT => Location::Node(0),
        Type::HOST => Location::Host,
        _ => Location::Invalid,
    }
}

pub fn cuMemPrefetchAsync(
    default: DefaultStream,
    address: u64,
    size: u64,
    device: CUdevice,
    stream: Handle,
) -> Result {
    Stream::find(default, stream)?;
    memory::prefetch(address, size, device_location(device))
}

pub fn cuMemPrefetchAsync_v2(
    default: DefaultStream,
    address: u64,
    size: u64,
    to: CUmemLocation,
    flags: c_uint,
    stream: Handle,
) -> Result {
    Stream::find(default, stream)?;
    valid(flags == 0)?;
    memory::prefetch(address, size, location(to))
}

pub fn cuMemAdvise(address: u64, size: u64, advice: CUmem_advise, device: CUdevice) -> Result {
    memory::advise(address, size, advice, device_location(device))
}

pub fn cuMemAdvise_v2(
    address: u64,
    size: u64,
    advice: CUmem_advise,
    about: CUmemLocation,
) -> Result {
    memory::advise(address, size, advice, location(about))
}

pub unsafe fn cuMemRangeGetAttribute(
    data: *mut c_void,
    data_size: usize,
    attribute: CUmem_range_attribute,
    address: u64,
    size: u64,
) -> Result {
    valid(data_size.is_multiple_of(size_of::<i32>()))?;
    // SAFETY: the program states the size of its array.
    unsafe {
        let mut data = Array::from_c(data.cast::<i32>());
        memory::range_attribute(
            address,
            size,
            attribute,
            data.elements(data_size / size_of::<i32>())?,
        )
    }
}

pub unsafe fn cuMemRangeGetAttributes(
    data: In<*mut c_void>,
    sizes: In<usize>,
    attributes: In<CUmem_range_attribute>,
    count: usize,
    address: u64,
    size: u64,
) -> Result {
    valid(count > 0)?;
    // SAFETY: the program states the arrays' length, and the size of each answer.
    unsafe {
        let (data, sizes, attributes) = (
            data.slice(count)?,
            sizes.slice(count)?,
            attributes.slice(count)?,
        );
        (0..count).try_for_each(|index| {
            cuMemRangeGetAttribute(data[index], sizes[index], attributes[index], address, size)
        })
    }
}

/// Each summary is the location that most of its samples have.
pub unsafe fn cuMemGetLocationInfo(
    address: u64,
    size: u64,
    summary: u64,
    sampling: u64,
    mut locations: Array<CUmemLocation>,
) -> Result {
    const PAGE: u64 = 4096;
    const USUAL_SAMPLING: u64 = 2 << 20;
    valid((1..=size).contains(&summary) && sampling <= summary)?;
    memory::location_of(address, size)?;
    let step = if sampling == 0 {
        USUAL_SAMPLING
    } else {
        sampling.max(PAGE)
    };
    // SAFETY: the program has room for each summary.
    let locations = unsafe { locations.elements(size.div_ceil(summary) as usize) }?;
    for (location, start) in locations
        .iter_mut()
        .zip((0..size).step_by(summary as usize))
    {
        let mut votes = BTreeMap::<_, u64>::new();
        for sample in (start..size.min(start + summary)).step_by(step as usize) {
            let (place, id) = memory::location_of(address + sample, 1)?;
            *votes.entry((place.0, id)).or_default() += 1;
        }
        let ((place, id), _) = votes
            .into_iter()
            .max_by_key(|vote| vote.1)
            .unwrap_or_default();
        (location.type_, location.__bindgen_anon_1.id) = (CUmemLocationType(place), id);
    }
    Ok(())
}

pub fn cuStreamAttachMemAsync(
    default: DefaultStream,
    stream: Handle,
    address: u64,
    size: u64,
    flags: c_uint,
) -> Result {
    memory::attach(&*Stream::find(default, stream)?, address, size, flags)
}
