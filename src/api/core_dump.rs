//! Settings and callbacks for core dumps.

use crate::abi::{Array, FromC, In, InOut, Out};
use cuda_types::{CUcoredumpSettings as Setting, *};
use zluda_core::{
    Handle, Result,
    context::{Context, CoreDumps, GLOBAL_CORE_DUMPS},
    valid,
};

/// Without a value, both functions give the size that it takes.
unsafe fn get(
    dumps: &CoreDumps,
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    if value.is_null() {
        return size.1.set(dumps.size(setting)?);
    }
    // SAFETY: the program states the size.
    unsafe {
        dumps.get(
            setting,
            Array::from_c(value.cast()).elements(size.0.get()?)?,
        )
    }
}

unsafe fn set(
    dumps: &mut CoreDumps,
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    if value.is_null() {
        return size.1.set(dumps.size(setting)?);
    }
    // SAFETY: the program states the size.
    unsafe {
        dumps.set(
            setting,
            In::<u8>::from_c(value.cast::<u8>()).slice(size.0.get()?)?,
        )
    }
}

pub unsafe fn cuCoredumpGetAttribute(
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { get(&Context::current()?.core_dumps.lock(), setting, value, size) }
}

pub unsafe fn cuCoredumpGetAttributeGlobal(
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { get(&GLOBAL_CORE_DUMPS.lock(), setting, value, size) }
}

pub unsafe fn cuCoredumpSetAttribute(
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe {
        set(
            &mut Context::current()?.core_dumps.lock(),
            setting,
            value,
            size,
        )
    }
}

pub unsafe fn cuCoredumpSetAttributeGlobal(
    setting: Setting,
    value: *mut c_void,
    size: InOut<usize>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { set(&mut GLOBAL_CORE_DUMPS.lock(), setting, value, size) }
}

pub fn cuCoredumpRegisterStartCallback(
    callback: CUcoredumpStatusCallback,
    _: u64,
    handle: Out<CUcoredumpCallbackHandle>,
) -> Result {
    valid(callback.is_some()).map(|()| handle.set_if_wanted(CoreDumps::add_callback(true)))
}

pub fn cuCoredumpRegisterCompleteCallback(
    callback: CUcoredumpStatusCallback,
    _: u64,
    handle: Out<CUcoredumpCallbackHandle>,
) -> Result {
    valid(callback.is_some()).map(|()| handle.set_if_wanted(CoreDumps::add_callback(false)))
}

pub fn cuCoredumpDeregisterStartCallback(handle: Handle) -> Result {
    CoreDumps::remove_callback(handle, true)
}

pub fn cuCoredumpDeregisterCompleteCallback(handle: Handle) -> Result {
    CoreDumps::remove_callback(handle, false)
}
