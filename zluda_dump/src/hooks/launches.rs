//! The functions that start kernels.

use crate::{
    call::Call,
    launch::{self, Arguments},
};
use cuda_types::*;
use std::ptr;
use zluda_loader::Symbol;
use zluda_trace::Shape;

type List = *mut *mut c_void;

#[rustfmt::skip]
pub unsafe fn cuLaunchKernel(
    call: &Call, function: CUfunction,
    grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
    block_x: c_uint, block_y: c_uint, block_z: c_uint,
    shared_size: c_uint, stream: CUstream, pointers: List, extra: List,
) {
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        shared_size,
        is_cooperative: matches!(
            call.function.symbol,
            Symbol::cuLaunchCooperativeKernel | Symbol::cuLaunchCooperativeKernel_ptsz
        ),
    };
    // SAFETY: these are the program's arguments.
    unsafe { launch::kernel(call, function, shape, stream, Arguments { pointers, extra }) }
}

#[rustfmt::skip]
pub unsafe fn cuLaunchCooperativeKernel(
    call: &Call, function: CUfunction,
    grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
    block_x: c_uint, block_y: c_uint, block_z: c_uint,
    shared_size: c_uint, stream: CUstream, pointers: List,
) {
    // SAFETY: the parameters mean the same.
    unsafe {
        cuLaunchKernel(
            call, function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
            shared_size, stream, pointers, ptr::null_mut(),
        )
    }
}

pub unsafe fn cuLaunchKernelEx(
    call: &Call,
    config: *const CUlaunchConfig,
    function: CUfunction,
    pointers: List,
    extra: List,
) {
    // SAFETY: these are the program's arguments, and an attribute's ID says what its value is.
    unsafe {
        let Some(config) = config.as_ref() else {
            return;
        };
        let count = if config.attrs.is_null() {
            0
        } else {
            config.numAttrs
        };
        let mut attributes = (0..count).map(|index| &*config.attrs.add(index as usize));
        let shape = Shape {
            grid: [config.gridDimX, config.gridDimY, config.gridDimZ],
            block: [config.blockDimX, config.blockDimY, config.blockDimZ],
            shared_size: config.sharedMemBytes,
            is_cooperative: attributes
                .any(|it| it.id == CUlaunchAttributeID::COOPERATIVE && it.value.cooperative != 0),
        };
        launch::kernel(
            call,
            function,
            shape,
            config.hStream,
            Arguments { pointers, extra },
        );
    }
}

pub fn cuGraphLaunch(call: &Call, _: CUgraphExec, stream: CUstream) {
    launch::graph(call, stream);
}
