//! Dma-bufs, and the mappings that the runtime makes of them through libdrm.
//!
//! Each allocation of device memory is a file, and its dma-buf is a descriptor of that.

use crate::{
    cards::{CARDS, Card},
    memory::{self, Allocation, Backing, Pages},
};
use std::{
    ffi::{c_int, c_void},
    fs,
    os::fd::{BorrowedFd, IntoRawFd},
    sync::Arc,
};

#[repr(C)]
pub struct Export {
    handle: u64,
    flags: u32,
    descriptor: c_int,
}

#[repr(C)]
pub struct Describe {
    size: u64,
    metadata: u64,
    metadata_size: u32,
    gpu: u32,
    flags: u32,
    descriptor: c_int,
}

#[repr(C)]
pub struct Import {
    address: u64,
    handle: u64,
    gpu: u32,
    descriptor: c_int,
}

pub fn export(request: &mut Export) {
    let allocation = memory::with_handle(request.handle);
    let (Backing::Device(_, pages) | Backing::Shared(pages)) = &allocation.backing else {
        crate::give_up("only device memory is exported");
    };
    let file = pages.file.as_ref().expect("device memory has a file");
    request.descriptor = file.try_clone().unwrap().into_raw_fd();
}

fn attach(descriptor: c_int) -> Arc<Pages> {
    // SAFETY: the caller has it open.
    let file = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned();
    Arc::new(Pages::of_file(file.unwrap().into()).expect("a dma-buf can be mapped"))
}

pub fn describe(request: &mut Describe) {
    const DEVICE: u32 = 1;
    let path = format!("/proc/self/fd/{}", request.descriptor);
    let name = fs::read_link(&path).unwrap().to_string_lossy().into_owned();
    let owner = CARDS.iter().find(|card| name.contains(&card.file_name()));
    request.gpu = owner
        .unwrap_or_else(|| crate::give_up(format!("{name} is no dma-buf")))
        .id();
    (request.size, request.flags) = (fs::metadata(&path).unwrap().len(), DEVICE);
    request.metadata_size = 0;
}

pub fn import(request: &mut Import) {
    let pages = attach(request.descriptor);
    request.handle = memory::add(Allocation {
        address: request.address,
        size: pages.size,
        backing: Backing::Shared(pages),
        writable: true,
        mapped: 0.into(),
    });
}

pub struct Buffer {
    card: &'static Card,
    pages: Arc<Pages>,
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_import(
    device: usize,
    _kind: u32,
    descriptor: c_int,
    result: &mut [u64; 2],
) -> c_int {
    let (card, pages) = (crate::hooks::card_of(device), attach(descriptor));
    let size = pages.size;
    *result = [Box::into_raw(Box::new(Buffer { card, pages })) as u64, size];
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_free(_buffer: Option<Box<Buffer>>) -> c_int {
    0
}

/// The runtime asks for a handle and an offset that only the host's access would use.
#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_export(_buffer: &Buffer, _kind: u32, handle: &mut u32) -> c_int {
    *handle = 1;
    0
}

#[unsafe(no_mangle)]
extern "C" fn drmCommandWriteRead(
    _descriptor: c_int,
    _command: u64,
    _data: *mut c_void,
    _size: u64,
) -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_bo_va_op(
    buffer: &Buffer,
    offset: u64,
    size: u64,
    address: u64,
    _rights: u64,
    operation: u32,
) -> c_int {
    const MAP: u32 = 1;
    const UNMAP: u32 = 2;
    assert!(offset == 0 && size == buffer.pages.size);
    match operation {
        MAP => memory::map_shared(buffer.card, address, &buffer.pages),
        UNMAP => memory::unmap_shared(buffer.card, address),
        _ => crate::give_up(format!("operation {operation} is not modelled")),
    }
    0
}
