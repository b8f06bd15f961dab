//! Where the memory is that a recorded launch may use.

use crate::{call::Call, snapshot};
use cuda_types::*;

pub unsafe fn cuMemAlloc_v2(call: &Call, address: *mut CUdeviceptr, size: usize) {
    // SAFETY: the driver has written it.
    snapshot::allocate(call, || (unsafe { *address }, size));
}

/// Hooks for functions that start as `cuMemAlloc` does.
macro_rules! allocators {
    ($($symbol:ident($address:ty $(, $rest:ty)*);)*) => {$(
        pub unsafe fn $symbol(call: &Call, address: *mut $address, size: usize $(, _: $rest)*) {
            // SAFETY: a pointer is an address too.
            unsafe { cuMemAlloc_v2(call, address.cast(), size) }
        }
    )*};
}

allocators! {
    cuMemAllocAsync(CUdeviceptr, CUstream);
    cuMemAllocFromPoolAsync(CUdeviceptr, CUmemoryPool, CUstream);
    cuMemAllocHost_v2(*mut c_void);
    cuMemAllocManaged(CUdeviceptr, c_uint);
    cuMemHostAlloc(*mut c_void, c_uint);
}

pub unsafe fn cuMemAllocPitch_v2(
    call: &Call,
    address: *mut CUdeviceptr,
    pitch: *mut usize,
    _width: usize,
    height: usize,
    _element_size: c_uint,
) {
    // SAFETY: the driver has written both.
    snapshot::allocate(call, || unsafe { (*address, *pitch * height) });
}

pub fn cuMemHostRegister_v2(call: &Call, pointer: *mut c_void, size: usize, _flags: c_uint) {
    snapshot::allocate(call, || (pointer as u64, size));
}

pub fn cuMemMap(
    call: &Call,
    address: CUdeviceptr,
    size: usize,
    _offset: usize,
    _memory: CUmemGenericAllocationHandle,
    _flags: u64,
) {
    snapshot::allocate(call, || (address, size));
}

pub fn cuMemUnmap(call: &Call, address: CUdeviceptr, size: usize) {
    snapshot::free(call, address, size);
}

pub fn cuMemFree_v2(call: &Call, address: CUdeviceptr) {
    snapshot::free(call, address, 1);
}

pub fn cuMemFreeAsync(call: &Call, address: CUdeviceptr, _: CUstream) {
    cuMemFree_v2(call, address);
}

pub fn cuMemFreeHost(call: &Call, pointer: *mut c_void) {
    cuMemFree_v2(call, pointer as u64);
}

pub use cuMemFreeHost as cuMemHostUnregister;
