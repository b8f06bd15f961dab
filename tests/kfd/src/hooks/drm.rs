//! The part of libdrm that the runtime uses to describe a GPU.

use super::files::device_descriptor;
use crate::cards::{CARDS, Card};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_void};

/// The GPU that each descriptor was last opened for.
static OPENED: Mutex<BTreeMap<c_int, &Card>> = Mutex::new(BTreeMap::new());

pub fn descriptor_for(card: &'static Card) -> c_int {
    let descriptor = device_descriptor();
    OPENED.lock().insert(descriptor, card);
    descriptor
}

pub fn card_of(device: usize) -> &'static Card {
    OPENED.lock()[&(device as c_int)]
}

#[unsafe(no_mangle)]
extern "C" fn drmOpenRender(minor: u32) -> c_int {
    let card = CARDS.iter().find(|card| card.render_minor() == minor);
    card.map_or(-1, descriptor_for)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn drmClose(descriptor: c_int) -> c_int {
    // SAFETY: the caller owns the descriptor.
    unsafe { libc::close(descriptor) }
}

/// A device's handle is a descriptor of its own, since the caller closes this one.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_initialize(
    descriptor: c_int,
    major: &mut u32,
    minor: &mut u32,
    device: &mut usize,
) -> c_int {
    let own = descriptor_for(card_of(descriptor as usize));
    (*major, *minor, *device) = (3, 57, own as usize);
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
