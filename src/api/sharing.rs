//! Memory, pools and events that processes share.

use crate::abi::{FromC, In, Out};
use cuda_types::{CUmemAllocationHandleType as Type, *};
use std::os::fd::{IntoRawFd, OwnedFd};
use zluda_core::{
    Handle, Result,
    context::Context,
    event::Event,
    ipc::Ticket,
    memory::{Pool, mapped::Physical, shared},
    unsupported, valid,
};

fn characters(ticket: Ticket) -> [c_char; 64] {
    ticket.to_bytes().map(u8::cast_signed)
}

fn ticket(characters: [c_char; 64]) -> Ticket {
    Ticket::from_bytes(characters.map(c_char::cast_unsigned))
}

pub fn cuIpcGetMemHandle(handle: Out<CUipcMemHandle>, address: u64) -> Result {
    Context::current()?;
    handle.set_with(|| {
        let reserved = characters(shared::export(address)?);
        Ok(CUipcMemHandle { reserved })
    })
}

pub fn cuIpcOpenMemHandle(address: Out<u64>, handle: CUipcMemHandle, flags: c_uint) -> Result {
    open(address, handle, flags, false)
}

pub fn cuIpcOpenMemHandle_v2(address: Out<u64>, handle: CUipcMemHandle, flags: c_uint) -> Result {
    open(address, handle, flags, true)
}

fn open(address: Out<u64>, handle: CUipcMemHandle, flags: c_uint, may_be_open: bool) -> Result {
    const LAZY_ENABLE_PEER_ACCESS: c_uint = 1;
    let context = Context::current()?;
    valid(flags == LAZY_ENABLE_PEER_ACCESS)?;
    address.set_with(|| shared::open(&context, ticket(handle.reserved), may_be_open))
}

pub fn cuIpcCloseMemHandle(address: u64) -> Result {
    Context::current()?;
    shared::close(address)
}

pub fn cuIpcGetEventHandle(handle: Out<CUipcEventHandle>, event: Handle) -> Result {
    valid(!event.is_null())?;
    // Warp tells a refusal by these zeros.
    handle.set(CUipcEventHandle { reserved: [0; _] })?;
    let reserved = characters(Event::find(event)?.export()?);
    handle.set(CUipcEventHandle { reserved })
}

pub fn cuIpcOpenEventHandle(event: Out<CUevent>, handle: CUipcEventHandle) -> Result {
    let context = Context::current()?;
    event.set_with(|| Event::import(context, ticket(handle.reserved)))
}

/// # Safety
/// `place` is null, or has room for what the type asks for.
unsafe fn give_descriptor(
    place: *mut c_void,
    kind: Type,
    flags: u64,
    export: impl FnOnce() -> Result<OwnedFd>,
) -> Result {
    valid(kind == Type::POSIX_FILE_DESCRIPTOR && flags == 0)?;
    // SAFETY: by the caller's promise.
    unsafe { Out::from_c(place.cast::<c_int>()) }.set_with(|| Ok(export()?.into_raw_fd()))
}

/// A descriptor comes in place of a pointer, and stays the program's.
fn take_descriptor(handle: u64, kind: Type) -> Result<c_int> {
    match kind {
        Type::POSIX_FILE_DESCRIPTOR => Ok(handle as c_int),
        Type::NONE => Err(CUresult::INVALID_VALUE),
        _ => Err(unsupported(
            "a shareable handle that is not a file descriptor",
        )),
    }
}

pub unsafe fn cuMemExportToShareableHandle(
    place: *mut c_void,
    handle: Handle,
    kind: Type,
    flags: u64,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { give_descriptor(place, kind, flags, || Physical::find(handle)?.export()) }
}

pub fn cuMemImportFromShareableHandle(handle: Out<u64>, shared: u64, kind: Type) -> Result {
    handle.set_with(|| Physical::import(take_descriptor(shared, kind)?))
}

pub unsafe fn cuMemPoolExportToShareableHandle(
    place: *mut c_void,
    pool: Handle,
    kind: Type,
    flags: u64,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { give_descriptor(place, kind, flags, || Pool::find(pool)?.export()) }
}

pub fn cuMemPoolImportFromShareableHandle(
    pool: Out<CUmemoryPool>,
    shared: u64,
    kind: Type,
    flags: u64,
) -> Result {
    valid(flags == 0)?;
    pool.set_with(|| Pool::import(take_descriptor(shared, kind)?))
}

pub fn cuMemPoolExportPointer(data: Out<CUmemPoolPtrExportData>, address: u64) -> Result {
    data.set_with(|| {
        let reserved = shared::export_from_pool(address)?.to_bytes();
        Ok(CUmemPoolPtrExportData { reserved })
    })
}

pub fn cuMemPoolImportPointer(
    address: Out<u64>,
    pool: Handle,
    data: In<CUmemPoolPtrExportData>,
) -> Result {
    let ticket = Ticket::from_bytes(data.get()?.reserved);
    address.set_with(|| shared::import_into_pool(&Pool::find(pool)?, ticket))
}
