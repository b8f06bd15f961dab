//! Finds the variant of a function that a given CUDA version means.

use crate::entry::VARIANTS;
use cuda_types::{CUdriverProcAddressQueryResult as Miss, c_int, c_void};

pub fn find(name: &[u8], version: c_int, per_thread: bool) -> Result<*mut c_void, Miss> {
    let first = VARIANTS.partition_point(|variant| variant.name.as_bytes() < name);
    let named = VARIANTS[first..]
        .iter()
        .take_while(|variant| variant.name.as_bytes() == name);
    named.clone().next().ok_or(Miss::SYMBOL_NOT_FOUND)?;
    let per_thread = per_thread && named.clone().any(|variant| variant.is_per_thread);
    named
        .filter(|variant| variant.version <= version && variant.is_per_thread == per_thread)
        .max_by_key(|variant| variant.version)
        .map(|variant| variant.address.cast_mut().cast())
        .ok_or(Miss::VERSION_NOT_SUFFICIENT)
}
