//! Streams, and the program's functions that run in them.

use crate::abi::{Array, FromC, In, Out};
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    graph::{HostCall, Operation, capture},
    stream::{DefaultStream, Stream},
    valid,
};

pub use cuStreamDestroy_v2 as cuStreamDestroy;

pub fn cuStreamCreate(stream: Out<CUstream>, flags: c_uint) -> Result {
    cuStreamCreateWithPriority(stream, flags, 0)
}

pub fn cuStreamCreateWithPriority(stream: Out<CUstream>, flags: c_uint, priority: c_int) -> Result {
    stream.set_with(|| Stream::create(Context::current()?, flags, priority))
}

pub fn cuStreamDestroy_v2(stream: Handle) -> Result {
    Stream::destroy(stream)
}

pub fn cuStreamQuery(default: DefaultStream, stream: Handle) -> Result {
    let stream = Stream::find(default, stream)?;
    capture::refuse_unless_relaxed()?;
    stream.query()
}

pub fn cuStreamSynchronize(default: DefaultStream, stream: Handle) -> Result {
    let stream = Stream::find(default, stream)?;
    capture::refuse_unless_relaxed()?;
    stream.synchronize()
}

pub fn cuStreamGetFlags(default: DefaultStream, stream: Handle, flags: Out<c_uint>) -> Result {
    flags.set(Stream::find_any(default, stream)?.flags())
}

pub fn cuStreamGetPriority(default: DefaultStream, stream: Handle, priority: Out<c_int>) -> Result {
    priority.set(Stream::find_any(default, stream)?.priority())
}

pub fn cuStreamGetId(default: DefaultStream, stream: Handle, id: Out<c_ulonglong>) -> Result {
    id.set(Stream::find_any(default, stream)?.id)
}

pub fn cuStreamGetDevice(default: DefaultStream, stream: Handle, device: Out<CUdevice>) -> Result {
    device.set(Stream::find_any(default, stream)?.context.device.ordinal)
}

pub fn cuStreamGetCtx(default: DefaultStream, stream: Handle, context: Out<CUcontext>) -> Result {
    context.set(Stream::find_any(default, stream)?.context.handle)
}

pub fn cuStreamGetCtx_v2(
    default: DefaultStream,
    stream: Handle,
    context: Out<CUcontext>,
    green: Out<CUgreenCtx>,
) -> Result {
    context.set_if_wanted(Stream::find_any(default, stream)?.context.handle);
    green.set_if_wanted(Handle::NULL);
    Ok(())
}

pub fn cuStreamGetGreenCtx(stream: Handle, green: Out<CUgreenCtx>) -> Result {
    Stream::find_any(DefaultStream::Legacy, stream)?;
    green.set(Handle::NULL)
}

pub unsafe fn cuStreamGetAttribute(
    default: DefaultStream,
    stream: Handle,
    id: CUstreamAttrID,
    value: *mut CUstreamAttrValue,
) -> Result {
    let member = Stream::find_any(default, stream)?.attribute(id)?;
    // SAFETY: the union is at least as large as each of its members.
    unsafe { Array::from_c(value.cast::<u8>()).write(&member) }
}

pub unsafe fn cuStreamSetAttribute(
    default: DefaultStream,
    stream: Handle,
    id: CUstreamAttrID,
    value: *const CUstreamAttrValue,
) -> Result {
    // SAFETY: the union is at least as large as each of its members.
    let bytes = unsafe { In::from_c(value.cast()) };
    Stream::find_any(default, stream)?.set_attribute(id, bytes.get()?)
}

pub fn cuStreamCopyAttributes(default: DefaultStream, to: Handle, from: Handle) -> Result {
    Stream::find_any(default, to)?.copy_attributes_from(&*Stream::find_any(default, from)?)
}

/// After a fault the function is not called.
pub unsafe fn cuLaunchHostFunc(
    default: DefaultStream,
    stream: Handle,
    function: CUhostFn,
    data: u64,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    // SAFETY: the program keeps its function and data alive until the last call.
    let call = unsafe { HostCall::new(function, data as usize) }?;
    match capture::is_active(&stream)? {
        true => capture::add(&stream, Operation::Host(call)),
        false => call.run(&stream),
    }
}

pub unsafe fn cuLaunchHostFunc_v2(
    default: DefaultStream,
    stream: Handle,
    function: CUhostFn,
    data: u64,
    mode: c_uint,
) -> Result {
    valid(mode <= CUhostTaskSyncMode::SPINWAIT.0)?;
    // SAFETY: the contract is the same.
    unsafe { cuLaunchHostFunc(default, stream, function, data) }
}

/// After a fault the callback is called with the error.
pub unsafe fn cuStreamAddCallback(
    default: DefaultStream,
    handle: Handle,
    callback: CUstreamCallback,
    data: u64,
    flags: c_uint,
) -> Result {
    let stream = Stream::find(default, handle)?;
    let callback = callback
        .filter(|_| flags == 0)
        .ok_or(Error::INVALID_VALUE)?;
    stream.call_host(move |status| {
        // SAFETY: the program keeps its function and data alive until the call.
        unsafe {
            callback(
                handle.into(),
                status.err().unwrap_or(Error::SUCCESS),
                data as _,
            )
        }
    })
}
