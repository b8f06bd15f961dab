//! Finds the variant of a function that a given CUDA version means.

use crate::entry::VARIANTS;
use cuda_types::{CUdriverProcAddressQueryResult as Miss, c_int, c_void, find_variant};

pub fn find(name: &[u8], version: c_int, per_thread: bool) -> Result<*mut c_void, Miss> {
    let variant = find_variant(
        VARIANTS,
        |variant| (variant.name, variant.version, variant.is_per_thread),
        name,
        version,
        per_thread,
    )?;
    Ok(variant.address.cast_mut().cast())
}
