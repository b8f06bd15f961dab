//! Reserved addresses, memory without an address, and mappings.

use crate::abi::{In, Out};
use cuda_types::*;
use zluda_core::{
    Handle, Result,
    memory::mapped::{self, GRANULE, Physical},
    valid,
};

pub fn cuMemGetAllocationGranularity(
    granularity: Out<usize>,
    properties: In<CUmemAllocationProp>,
    option: CUmemAllocationGranularity_flags,
) -> Result {
    valid(!properties.is_null() && option.0 <= CUmemAllocationGranularity_flags::RECOMMENDED.0)?;
    granularity.set(GRANULE as usize)
}

pub fn cuMemAddressReserve(
    start: Out<u64>,
    size: u64,
    alignment: u64,
    hint: u64,
    flags: u64,
) -> Result {
    start.set(0u64)?;
    valid(flags == 0)?;
    start.set(mapped::reserve(size, alignment, hint)?)
}

pub fn cuMemAddressFree(start: u64, size: u64) -> Result {
    mapped::free_range(start, size)
}

pub fn cuMemCreate(
    handle: Out<u64>,
    size: u64,
    properties: In<CUmemAllocationProp>,
    flags: u64,
) -> Result {
    valid(flags == 0)?;
    handle.set_with(|| Physical::create(size, &properties.get()?))
}

pub fn cuMemRelease(handle: Handle) -> Result {
    Physical::find(handle)?.release()
}

pub fn cuMemGetAllocationPropertiesFromHandle(
    properties: Out<CUmemAllocationProp>,
    handle: Handle,
) -> Result {
    properties.set(Physical::find(handle)?.properties())
}

pub fn cuMemRetainAllocationHandle(handle: Out<u64>, address: u64) -> Result {
    handle.set_with(|| mapped::retain(address))
}

pub fn cuMemMap(address: u64, size: u64, offset: u64, handle: Handle, flags: u64) -> Result {
    valid(flags == 0)?;
    mapped::map(address, size, offset, handle)
}

pub fn cuMemUnmap(address: u64, size: u64) -> Result {
    mapped::unmap(address, size)
}

pub unsafe fn cuMemSetAccess(
    address: u64,
    size: u64,
    grants: In<CUmemAccessDesc>,
    count: usize,
) -> Result {
    // SAFETY: the program states the array's length.
    mapped::set_access(address, size, unsafe { grants.slice(count) }?)
}

pub fn cuMemGetAccess(flags: Out<u64>, location: In<CUmemLocation>, address: u64) -> Result {
    flags.set(mapped::access(address, location.get()?)?.0)
}
