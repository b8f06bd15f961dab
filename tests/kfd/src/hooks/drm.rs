//! The part of libdrm that the runtime uses to describe a GPU.

use super::files::device_descriptor;
use std::ffi::{c_char, c_int, c_void};

#[unsafe(no_mangle)]
extern "C" fn drmOpenRender(_minor: c_int) -> c_int {
    device_descriptor()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn drmClose(descriptor: c_int) -> c_int {
    // SAFETY: the caller owns the descriptor.
    unsafe { libc::close(descriptor) }
}

/// A device's handle is a descriptor of its own, since the caller closes this one.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_initialize(
    _descriptor: c_int,
    major: &mut u32,
    minor: &mut u32,
    device: &mut usize,
) -> c_int {
    (*major, *minor, *device) = (3, 57, device_descriptor() as usize);
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_deinitialize(device: usize) -> c_int {
    // SAFETY: the handle owns the descriptor.
    unsafe { libc::close(device as c_int) }
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_get_fd(device: usize) -> c_int {
    device as c_int
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_get_marketing_name(_device: usize) -> *const c_char {
    c"AMD stand-in".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_query_gpu_info(_device: *mut c_void, info: &mut [u32; 104]) -> c_int {
    const COUNTER_KILOHERTZ: usize = 18;
    info.fill(0);
    info[COUNTER_KILOHERTZ] = 100_000;
    0
}
