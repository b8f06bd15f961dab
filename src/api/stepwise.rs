//! The launches of CUDA 3, whose settings are given to a function one call at a time.

use super::launch::launch_on;
use crate::abi::{FromC, In};
use cuda_types::*;
use zluda_core::{
    Handle, Result,
    launch::{Arguments, Shape},
    module::Function,
    stream::{DefaultStream, Stream},
};

pub fn cuFuncSetBlockShape(function: Handle, x: c_int, y: c_int, z: c_int) -> Result {
    Function::find(function)?
        .stepwise
        .lock()
        .set_block([x, y, z].map(|size| size as u32))
}

pub fn cuFuncSetSharedSize(function: Handle, size: c_uint) -> Result {
    Function::find(function)?
        .stepwise
        .lock()
        .dynamic_shared_size = size;
    Ok(())
}

pub fn cuParamSetSize(function: Handle, size: c_uint) -> Result {
    Function::find(function)?
        .stepwise
        .lock()
        .set_size(size as usize)
}

fn write(function: Handle, offset: c_int, bytes: &[u8]) -> Result {
    Function::find(function)?
        .stepwise
        .lock()
        .write(offset as u32 as usize, bytes)
}

pub fn cuParamSeti(function: Handle, offset: c_int, value: c_uint) -> Result {
    write(function, offset, &value.to_le_bytes())
}

pub fn cuParamSetf(function: Handle, offset: c_int, value: f32) -> Result {
    write(function, offset, &value.to_le_bytes())
}

pub unsafe fn cuParamSetv(
    function: Handle,
    offset: c_int,
    value: *mut c_void,
    size: c_uint,
) -> Result {
    // SAFETY: the program states the size.
    unsafe {
        write(
            function,
            offset,
            In::from_c(value.cast::<u8>()).slice(size as usize)?,
        )
    }
}

pub fn cuLaunch(function: Handle) -> Result {
    cuLaunchGrid(function, 1, 1)
}

pub fn cuLaunchGrid(function: Handle, width: c_int, height: c_int) -> Result {
    cuLaunchGridAsync(function, width, height, Handle::NULL)
}

pub fn cuLaunchGridAsync(function: Handle, width: c_int, height: c_int, stream: Handle) -> Result {
    let stream = Stream::find_any(DefaultStream::Legacy, stream)?;
    let settings = Function::find(function)?.stepwise.lock().clone();
    let shape = Shape {
        grid: [width as u32, height as u32, 1],
        block: settings.block,
        dynamic_shared_size: settings.dynamic_shared_size,
        cooperative: false,
    };
    launch_on(
        &stream,
        function,
        shape,
        Arguments::Packed(settings.arguments()),
    )
}
