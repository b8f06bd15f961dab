//! Contexts.

use crate::abi::{In, Out};
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    context::{Context, ContextCell, check_shared_config},
    device::{Device, STREAM_PRIORITIES},
    ensure,
    event::Event,
    graph::capture,
    unsupported, valid,
};

pub use {
    cuCtxCreate_v2 as cuCtxCreate, cuCtxDestroy_v2 as cuCtxDestroy,
    cuCtxPopCurrent_v2 as cuCtxPopCurrent, cuCtxPushCurrent_v2 as cuCtxPushCurrent,
};

/// What every context has reported since sizes became 64 bits wide.
const API_VERSION: c_uint = 3020;

pub fn cuCtxCreate_v2(context: Out<CUcontext>, flags: c_uint, device: CUdevice) -> Result {
    context.set_with(|| ContextCell::create(Device::find(device)?, flags))
}

pub fn cuCtxCreate_v3(
    context: Out<CUcontext>,
    affinities: *mut CUexecAffinityParam,
    count: c_int,
    flags: c_uint,
    device: CUdevice,
) -> Result {
    ensure(
        affinities.is_null() || count == 0,
        Error::UNSUPPORTED_EXEC_AFFINITY,
    )?;
    cuCtxCreate_v2(context, flags, device)
}

pub fn cuCtxCreate_v4(
    context: Out<CUcontext>,
    params: In<CUctxCreateParams>,
    flags: c_uint,
    device: CUdevice,
) -> Result {
    let Ok(params) = params.get() else {
        return cuCtxCreate_v2(context, flags, device);
    };
    if !params.cigParams.is_null() {
        return Err(unsupported("a context inside a graphics context"));
    }
    cuCtxCreate_v3(
        context,
        params.execAffinityParams,
        params.numExecAffinityParams,
        flags,
        device,
    )
}

pub fn cuCtxDestroy_v2(context: Handle) -> Result {
    valid(!context.is_null())?;
    ContextCell::find(context)?.destroy()
}

pub fn cuCtxAttach(context: Out<CUcontext>, flags: c_uint) -> Result {
    let current = ContextCell::find_or_current(Handle::NULL)?;
    valid(flags == 0)?;
    context.set_with(|| current.attach())
}

pub fn cuCtxDetach(context: Handle) -> Result {
    ContextCell::find(context)?.detach()
}

pub fn cuCtxPushCurrent_v2(context: Handle) -> Result {
    valid(!context.is_null())?;
    ContextCell::find_to_push(context).map(ContextCell::push)
}

pub fn cuCtxPopCurrent_v2(context: Out<CUcontext>) -> Result {
    context.set_if_wanted(ContextCell::pop().ok_or(Error::INVALID_CONTEXT)?);
    Ok(())
}

/// Replaces the top of the stack, or pops it.
pub fn cuCtxSetCurrent(context: Handle) -> Result {
    // Libraries do this before each of their calls.
    if ContextCell::with_current(|cell| Ok(cell.handle)) == Ok(context) {
        return Ok(());
    }
    let replacement = (!context.is_null())
        .then(|| ContextCell::find_to_push(context))
        .transpose()?;
    ContextCell::pop();
    if let Some(replacement) = replacement {
        replacement.push();
    }
    Ok(())
}

pub fn cuCtxGetCurrent(context: Out<CUcontext>) -> Result {
    context.set(ContextCell::with_current(|cell| Ok(cell.handle)).unwrap_or_default())
}

pub fn cuCtxGetDevice(device: Out<CUdevice>) -> Result {
    device.set_with(|| ContextCell::with_current(|cell| Ok(cell.device)))
}

pub fn cuCtxGetDevice_v2(device: Out<CUdevice>, context: Handle) -> Result {
    device.set_with(|| Ok(ContextCell::find_or_current(context)?.device))
}

pub fn cuCtxGetFlags(flags: Out<c_uint>) -> Result {
    flags.set_with(|| ContextCell::with_current(|cell| Ok(cell.flags())))
}

pub fn cuCtxSetFlags(flags: c_uint) -> Result {
    ContextCell::with_current(|cell| cell.context().and_then(|_| cell.set_flags(flags)))
}

pub fn cuCtxGetId(context: Handle, id: Out<c_ulonglong>) -> Result {
    id.set_with(|| match context {
        Handle::NULL => Ok(Context::current()?.id),
        _ => ContextCell::find(context)?.peek(|context| context.id),
    })
}

pub fn cuCtxGetApiVersion(context: Handle, version: Out<c_uint>) -> Result {
    let found = ContextCell::find_or_current(context).and_then(|cell| cell.peek(|_| API_VERSION));
    // A context that is gone is "destroyed" when it is current, and "invalid" when it is named.
    version.set(found.map_err(|error| {
        if context.is_null() {
            error
        } else {
            Error::INVALID_CONTEXT
        }
    })?)
}

pub fn cuCtxSynchronize() -> Result {
    cuCtxSynchronize_v2(Handle::NULL)
}

pub fn cuCtxSynchronize_v2(context: Handle) -> Result {
    let context = Context::find_or_current(context)?;
    capture::refuse_in(&context)?;
    context.synchronize()
}

pub fn cuCtxGetLimit(value: Out<usize>, limit: CUlimit) -> Result {
    value.set(Context::current()?.limit(limit)?)
}

pub fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    Context::current()?.set_limit(limit, value)
}

pub fn cuCtxGetCacheConfig(config: Out<CUfunc_cache>) -> Result {
    config.set(Context::current()?.cache_config())
}

pub fn cuCtxSetCacheConfig(config: CUfunc_cache) -> Result {
    Context::current()?.set_cache_config(config)
}

pub fn cuCtxGetSharedMemConfig(config: Out<CUsharedconfig>) -> Result {
    Context::current()?;
    config.set(CUsharedconfig::FOUR_BYTE_BANK_SIZE)
}

pub fn cuCtxSetSharedMemConfig(config: CUsharedconfig) -> Result {
    Context::current()?;
    check_shared_config(config)
}

pub fn cuCtxGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) -> Result {
    Context::current()?;
    least.set_if_wanted(STREAM_PRIORITIES.0);
    greatest.set_if_wanted(STREAM_PRIORITIES.1);
    Ok(())
}

/// No cache lines persist, so there are none to reset.
pub fn cuCtxResetPersistingL2Cache() -> Result {
    Context::current().map(drop)
}

pub fn cuCtxGetExecAffinity(
    affinity: Out<CUexecAffinityParam>,
    kind: CUexecAffinityType,
) -> Result {
    let smCount = CUexecAffinitySmCount {
        val: Context::current()?.device.info.multiprocessors,
    };
    ensure(
        kind == CUexecAffinityType::SM_COUNT,
        Error::UNSUPPORTED_EXEC_AFFINITY,
    )?;
    affinity.set(CUexecAffinityParam {
        type_: kind,
        param: CUexecAffinityParam_st__bindgen_ty_1 { smCount },
    })
}

pub fn cuCtxRecordEvent(context: Handle, event: Handle) -> Result {
    let context = ContextCell::find(context)?.context()?;
    capture::refuse_in(&context)?;
    Event::find(event)?.record_context(&context)
}

pub fn cuCtxWaitEvent(context: Handle, event: Handle) -> Result {
    let context = ContextCell::find(context)?.context()?;
    capture::refuse_in(&context)?;
    Event::find(event)?.hold_context(&context)
}

pub fn cuCtxEnablePeerAccess(peer: Handle, flags: c_uint) -> Result {
    let context = Context::current()?;
    valid(flags == 0)?;
    context.enable_peer_access(&*ContextCell::find(peer)?.context()?)
}

pub fn cuCtxDisablePeerAccess(peer: Handle) -> Result {
    Context::current()?.disable_peer_access(&*ContextCell::find(peer)?.context()?)
}

/// These mark a region for a profiler, and succeed when there is none.
pub fn cuProfilerStart() -> Result {
    Context::current().map(drop)
}

pub use cuProfilerStart as cuProfilerStop;
