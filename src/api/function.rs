//! Functions and their occupancy.

use crate::abi::Out;
use cuda_types::*;
use std::sync::Arc;
use zluda_core::{
    Error, Handle, Result,
    context::{Context, check_cache_config, check_shared_config},
    module::{Description, Function},
    valid,
};

/// The newer queries call a null function an invalid value, not an invalid handle.
fn find_non_null(function: Handle) -> Result<Arc<Function>> {
    valid(!function.is_null())?;
    Function::find(function)
}

pub fn cuFuncGetAttribute(
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    function: Handle,
) -> Result {
    value.set(Function::find(function)?.attribute(attribute)?)
}

pub fn cuFuncSetAttribute(
    function: Handle,
    attribute: CUfunction_attribute,
    value: c_int,
) -> Result {
    Function::find(function)?.set_attribute(attribute, value)
}

pub fn cuFuncSetCacheConfig(function: Handle, config: CUfunc_cache) -> Result {
    Function::find(function)?;
    check_cache_config(config)
}

pub fn cuFuncSetSharedMemConfig(function: Handle, config: CUsharedconfig) -> Result {
    Function::find(function)?;
    check_shared_config(config)
}

pub fn cuFuncGetModule(module: Out<CUmodule>, function: Handle) -> Result {
    module.set(find_non_null(function)?.module.handle)
}

/// The name lives as long as the module.
pub fn cuFuncGetName(name: Out<*const c_char>, function: Handle) -> Result {
    name.set(find_non_null(function)?.describe().name().as_ptr())
}

pub fn cuFuncGetParamCount(function: Handle, count: Out<usize>) -> Result {
    count.set(find_non_null(function)?.describe().signature().params.len())
}

pub fn cuFuncGetParamInfo(
    function: Handle,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    give_param(find_non_null(function)?.describe(), index, offset, size)
}

pub(super) fn give_param(
    kernel: Description,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    let param = kernel
        .signature()
        .params
        .get(index)
        .ok_or(Error::INVALID_VALUE)?;
    offset.set(param.offset as usize)?;
    size.set_if_wanted(param.size as usize);
    Ok(())
}

pub fn cuFuncIsLoaded(state: Out<CUfunctionLoadingState>, function: Handle) -> Result {
    state.set(match Function::find(function)?.is_loaded() {
        true => CUfunctionLoadingState::LOADED,
        false => CUfunctionLoadingState::UNLOADED,
    })
}

pub fn cuFuncLoad(function: Handle) -> Result {
    Function::find(function)?.load()
}

/// The one flag is about caching, which does not bear on our answers.
fn find_for_occupancy(function: Handle, flags: c_uint) -> Result<Arc<Function>> {
    let function = Function::find_in(&Context::current()?, function)?;
    valid(flags <= CUoccupancy_flags::DISABLE_CACHING_OVERRIDE.0).map(|()| function)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<c_int>,
    function: Handle,
    block_size: c_int,
    shared: usize,
) -> Result {
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size, shared, 0)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<c_int>,
    function: Handle,
    block_size: c_int,
    shared: usize,
    flags: c_uint,
) -> Result {
    blocks.set(find_for_occupancy(function, flags)?.active_blocks(block_size, shared)? as c_int)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSize(
    grid_size: Out<c_int>,
    block_size: Out<c_int>,
    function: Handle,
    shared_for: CUoccupancyB2DSize,
    shared: usize,
    limit: c_int,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe {
        cuOccupancyMaxPotentialBlockSizeWithFlags(
            grid_size, block_size, function, shared_for, shared, limit, 0,
        )
    }
}

pub unsafe fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    grid_size: Out<c_int>,
    block_size: Out<c_int>,
    function: Handle,
    shared_for: CUoccupancyB2DSize,
    shared: usize,
    limit: c_int,
    flags: c_uint,
) -> Result {
    // SAFETY: the program's function takes any block size.
    let shared = |size| shared_for.map_or(shared, |shared_for| unsafe { shared_for(size) });
    let (grid, block) = find_for_occupancy(function, flags)?.best_block_size(limit, shared)?;
    block_size.require()?;
    grid_size.set(grid as c_int)?;
    block_size.set(block as c_int)
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    size: Out<usize>,
    function: Handle,
    blocks: c_int,
    block_size: c_int,
) -> Result {
    size.set(
        find_for_occupancy(function, 0)?.available_dynamic_shared_memory(blocks, block_size)?
            as usize,
    )
}
