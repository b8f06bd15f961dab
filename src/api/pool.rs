//! Memory pools, and allocation in a stream's order.

use crate::abi::{Array, FromC, In, Out};
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    device::Device,
    memory::{self, Home, Pool},
    stream::{DefaultStream, Stream},
};

pub fn cuMemAllocAsync(
    default: DefaultStream,
    pointer: Out<u64>,
    size: u64,
    stream: Handle,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    pointer.set_with(|| memory::allocate_in_order(&stream, size, None))
}

pub fn cuMemAllocFromPoolAsync(
    default: DefaultStream,
    pointer: Out<u64>,
    size: u64,
    pool: Handle,
    stream: Handle,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    pointer.set_with(|| memory::allocate_in_order(&stream, size, Some(Pool::find(pool)?)))
}

pub fn cuMemFreeAsync(default: DefaultStream, address: u64, stream: Handle) -> Result {
    memory::free_in_order(&*Stream::find_any(default, stream)?, address)
}

pub fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: In<CUmemPoolProps>) -> Result {
    pool.set_with(|| Pool::create(&properties.get()?))
}

pub fn cuMemPoolDestroy(pool: Handle) -> Result {
    Pool::find(pool)?.destroy()
}

pub fn cuMemPoolTrimTo(pool: Handle, bytes_to_keep: u64) -> Result {
    Pool::find(pool)?.trim(bytes_to_keep)
}

pub unsafe fn cuMemPoolGetAttribute(
    pool: Handle,
    attribute: CUmemPool_attribute,
    value: *mut c_void,
) -> Result {
    let bytes = Pool::find(pool)?.attribute(attribute)?;
    // SAFETY: the program has room for the attribute that it asked for.
    unsafe { Array::from_c(value.cast::<u8>()).write(&bytes) }
}

pub unsafe fn cuMemPoolSetAttribute(
    pool: Handle,
    attribute: CUmemPool_attribute,
    value: *mut c_void,
) -> Result {
    // SAFETY: the program passes a value of the attribute's type.
    Pool::find(pool)?.set_attribute(attribute, |size| unsafe {
        match size {
            4 => In::from_c(value.cast::<u32>()).get().map(u64::from),
            _ => In::from_c(value.cast::<u64>()).get(),
        }
    })
}

pub fn cuMemPoolGetAccess(
    access: Out<CUmemAccess_flags>,
    pool: Handle,
    location: In<CUmemLocation>,
) -> Result {
    access.set(Pool::find(pool)?.access(location.get()?)?)
}

pub unsafe fn cuMemPoolSetAccess(
    pool: Handle,
    grants: In<CUmemAccessDesc>,
    count: usize,
) -> Result {
    let pool = Pool::find(pool)?;
    // SAFETY: the program states the array's length.
    let mut grants = unsafe { grants.slice(count) }?.iter();
    grants.try_for_each(|grant| pool.set_access(grant.location, grant.flags))
}

pub fn cuDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(Home::of(Device::find(device)?).default_pool()?.handle)
}

pub fn cuDeviceGetMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(Home::of(Device::find(device)?).current_pool()?.handle)
}

pub fn cuDeviceSetMemPool(device: CUdevice, pool: Handle) -> Result {
    let device = Device::find(device).map_err(|_| Error::INVALID_VALUE)?;
    Home::of(device).choose(Pool::find(pool)?)
}

pub fn cuMemGetDefaultMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(Home::new(location.get()?, kind)?.default_pool()?.handle)
}

pub fn cuMemGetMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(Home::new(location.get()?, kind)?.current_pool()?.handle)
}

pub fn cuMemSetMemPool(
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
    pool: Handle,
) -> Result {
    Home::new(location.get()?, kind)?.choose(Pool::find(pool)?)
}
