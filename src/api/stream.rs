//! Streams, and the program's functions that run in them.

use crate::abi::{Array, FromC, In, Out};
use cuda_types::*;
use std::ptr;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    stream::{DefaultStream, Stream},
    thread, valid,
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
    Stream::find(default, stream)?.query()
}

pub fn cuStreamSynchronize(default: DefaultStream, stream: Handle) -> Result {
    Stream::find(default, stream)?.synchronize()
}

pub fn cuStreamGetFlags(default: DefaultStream, stream: Handle, flags: Out<c_uint>) -> Result {
    flags.set(Stream::find(default, stream)?.flags())
}

pub fn cuStreamGetPriority(default: DefaultStream, stream: Handle, priority: Out<c_int>) -> Result {
    priority.set(Stream::find(default, stream)?.priority())
}

pub fn cuStreamGetId(default: DefaultStream, stream: Handle, id: Out<c_ulonglong>) -> Result {
    id.set(Stream::find(default, stream)?.id)
}

pub fn cuStreamGetDevice(default: DefaultStream, stream: Handle, device: Out<CUdevice>) -> Result {
    device.set(Stream::find(default, stream)?.context.device.ordinal)
}

pub fn cuStreamGetCtx(default: DefaultStream, stream: Handle, context: Out<CUcontext>) -> Result {
    context.set(Stream::find(default, stream)?.context.handle)
}

pub fn cuStreamGetCtx_v2(
    default: DefaultStream,
    stream: Handle,
    context: Out<CUcontext>,
    green: Out<CUgreenCtx>,
) -> Result {
    context.set_if_wanted(Stream::find(default, stream)?.context.handle);
    green.set_if_wanted(Handle::NULL);
    Ok(())
}

pub fn cuStreamGetGreenCtx(stream: Handle, green: Out<CUgreenCtx>) -> Result {
    Stream::find(DefaultStream::Legacy, stream)?;
    green.set(Handle::NULL)
}

pub unsafe fn cuStreamGetAttribute(
    default: DefaultStream,
    stream: Handle,
    id: CUstreamAttrID,
    value: *mut CUstreamAttrValue,
) -> Result {
    let member = Stream::find(default, stream)?.attribute(id)?;
    // SAFETY: the union is at least as large as each of its members.
    unsafe {
        Array::from_c(value.cast::<u8>())
            .elements(member.len())?
            .copy_from_slice(&member)
    };
    Ok(())
}

pub unsafe fn cuStreamSetAttribute(
    default: DefaultStream,
    stream: Handle,
    id: CUstreamAttrID,
    value: *const CUstreamAttrValue,
) -> Result {
    // SAFETY: the union is at least as large as each of its members.
    let bytes = unsafe { In::from_c(value.cast()) };
    Stream::find(default, stream)?.set_attribute(id, bytes.get()?)
}

pub fn cuStreamCopyAttributes(default: DefaultStream, to: Handle, from: Handle) -> Result {
    Stream::find(default, to)?.copy_attributes_from(&*Stream::find(default, from)?)
}

/// After a fault the function is not called.
pub unsafe fn cuLaunchHostFunc(
    default: DefaultStream,
    stream: Handle,
    function: CUhostFn,
    data: u64,
) -> Result {
    let stream = Stream::find(default, stream)?;
    let function = function.ok_or(Error::INVALID_VALUE)?;
    // SAFETY: the program keeps its function and data alive until the call.
    stream.call_host(move |status| status.map_or((), |()| unsafe { function(data as _) }))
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

// Libraries ask whether a stream is being captured. None is, since capture cannot begin.

pub fn cuStreamIsCapturing(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
) -> Result {
    Stream::find(default, stream)?;
    status.set(CUstreamCaptureStatus::NONE)
}

pub fn cuStreamGetCaptureInfo(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    _: *mut u64,
) -> Result {
    cuStreamIsCapturing(default, stream, status)
}

pub fn cuStreamGetCaptureInfo_v2(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    _: *mut u64,
    _: *mut CUgraph,
    _: *mut *const CUgraphNode,
    _: *mut usize,
) -> Result {
    cuStreamIsCapturing(default, stream, status)
}

pub fn cuStreamGetCaptureInfo_v3(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    _: *mut u64,
    _: *mut CUgraph,
    _: *mut *const CUgraphNode,
    _: *mut *const CUgraphEdgeData,
    _: *mut usize,
) -> Result {
    cuStreamIsCapturing(default, stream, status)
}

pub fn cuStreamEndCapture(default: DefaultStream, stream: Handle, graph: Out<CUgraph>) -> Result {
    Stream::find(default, stream)?;
    graph.set_if_wanted(ptr::null_mut());
    Err(Error::ILLEGAL_STATE)
}

pub unsafe fn cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode) -> Result {
    // SAFETY: the program passes a mode to read and then to write.
    let (new, old) = unsafe { (In::from_c(mode), Out::from_c(mode)) };
    old.set(thread::exchange_capture_mode(new.get()?))
}
