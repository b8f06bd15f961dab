//! Bounds-checked reading of little-endian fields.

use crate::{Error, Result};
use std::ffi::CStr;

const TRUNCATED: Error = Error::Malformed("an offset or size points past its end");

pub fn range(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    rest(bytes, offset)?.get(..length).ok_or(TRUNCATED)
}

pub fn rest(bytes: &[u8], offset: usize) -> Result<&[u8]> {
    bytes.get(offset..).ok_or(TRUNCATED)
}

/// The unsigned integer of `WIDTH` bytes at an offset.
pub fn field<const WIDTH: usize>(bytes: &[u8], offset: usize) -> Result<usize> {
    let mut value = [0; size_of::<usize>()];
    value[..WIDTH].copy_from_slice(range(bytes, offset, WIDTH)?);
    Ok(usize::from_le_bytes(value))
}

pub fn until_nul(bytes: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}
