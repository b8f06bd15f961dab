//! The functions from which the tracer learns more than their arguments.
//!
//! A hook has its symbol's name and parameters. It runs before the driver's function, until it asks
//! the [`Call`] for the result. Pointers are as CUDA's manual asks, and outputs are read only after
//! success.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod allocations;
mod code;
mod launches;

pub use allocations::*;
pub use code::*;
pub use launches::*;

use crate::{call::Call, entry::VARIANTS};
use cuda_types::*;
use std::ffi::CStr;

/// Gives the program our function in place of the driver's. One from a later CUDA may have other
/// parameters than ours, so it goes untraced.
pub unsafe fn cuGetProcAddress(
    call: &Call,
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
) {
    let per_thread = flags & u64::from(CUdriverProcAddress_flags::PER_THREAD_DEFAULT_STREAM.0) != 0;
    // SAFETY: the driver has read the name and written the function.
    unsafe {
        if call.succeeds()
            && version <= CUDA_VERSION
            && function.as_ref().is_some_and(|found| !found.is_null())
            && let Ok(variant) = find_variant(
                VARIANTS,
                |variant| (variant.name, variant.version, variant.is_per_thread),
                CStr::from_ptr(name).to_bytes(),
                version,
                per_thread,
            )
            && call.tracer.driver.has(variant.symbol)
        {
            *function = variant.address.cast_mut().cast();
        }
    }
}

pub unsafe fn cuGetProcAddress_v2(
    call: &Call,
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
    _status: *mut CUdriverProcAddressQueryResult,
) {
    // SAFETY: the parameters mean the same.
    unsafe { cuGetProcAddress(call, name, function, version, flags) }
}
