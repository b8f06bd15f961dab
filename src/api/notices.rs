//! The driver's log, and notices about devices.

use crate::abi::{Array, InOut, Out, Text};
use cuda_types::*;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
use zluda_core::{Error, Handle, Result, device::Device, logs, valid};

pub fn cuLogsCurrent(position: Out<CUlogIterator>, _: c_uint) -> Result {
    position.set(logs::position())
}

pub unsafe fn cuLogsDumpToMemory(
    position: InOut<CUlogIterator>,
    mut buffer: Array<c_char>,
    size: InOut<usize>,
    _: c_uint,
) -> Result {
    let capacity = size.0.get()?.min(c_int::MAX as usize);
    size.1.set(0usize)?;
    let (text, end) = logs::read(position.0.get().ok(), capacity.saturating_sub(1))?;
    // SAFETY: the program states the capacity.
    let written = unsafe { buffer.write_text(capacity as c_int, &text) }?;
    size.1.set(written)?;
    position.1.set_if_wanted(end);
    Ok(())
}

pub fn cuLogsDumpToFile(position: InOut<CUlogIterator>, path: Text, _: c_uint) -> Result {
    let (text, end) = logs::read(position.0.get().ok(), usize::MAX)?;
    std::fs::write(OsStr::from_bytes(path.get()?.to_bytes()), text)
        .map_err(|_| Error::INVALID_VALUE)?;
    position.1.set_if_wanted(end);
    Ok(())
}

pub unsafe fn cuLogsRegisterCallback(
    callback: CUlogsCallback,
    data: u64,
    handle: Out<CUlogsCallbackHandle>,
) -> Result {
    let callback = callback.ok_or(Error::INVALID_VALUE)?;
    handle.set_if_wanted(logs::listen(Box::new(move |message| {
        let mut text = [message.as_bytes(), &[0]].concat();
        // SAFETY: the program keeps its function and data alive until it unregisters them.
        unsafe {
            callback(
                data as _,
                CUlogLevel::ERROR,
                text.as_mut_ptr().cast(),
                message.len(),
            )
        }
    })));
    Ok(())
}

pub fn cuLogsUnregisterCallback(handle: Handle) -> Result {
    logs::stop_listening(handle)
}

/// The one kind of notice is of being over a memory budget, and no device has a budget.
pub fn cuDeviceRegisterAsyncNotification(
    device: CUdevice,
    callback: CUasyncCallback,
    _: u64,
    handle: Out<CUasyncCallbackHandle>,
) -> Result {
    Device::find(device)?;
    valid(callback.is_some())?;
    handle.set(std::ptr::dangling_mut())
}

pub fn cuDeviceUnregisterAsyncNotification(device: CUdevice, handle: Handle) -> Result {
    Device::find(device)?;
    valid(!handle.is_null())
}
