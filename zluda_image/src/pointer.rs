//! The driver gets images by address alone, so their sizes come from their own headers.

use crate::{Error, Format, Image, MAX_SIZE, Result, cubin, fatbin};
use std::{ffi::CStr, slice};

const WRAPPER_MAGIC: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();
const RELOCATABLE_VERSION: u32 = 2;

/// What nvcc puts in the host program to point to a fatbin.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    fatbin: *const u8,
    /// With `-rdc`, a list of fatbins that ends in null.
    units: *const *const u8,
}

impl<'a> Image<'a> {
    /// # Safety
    /// `start` points to a string that ends in NUL, or to a wrapper, fatbin or cubin that is as
    /// long as its headers say. The memory stays unchanged for `'a`.
    pub unsafe fn from_pointer(start: *const u8) -> Result<Self> {
        // SAFETY: the comparison stops at the first byte that differs, so at a string's end.
        let starts_with = |magic: [u8; 4]| (0..4).all(|at| unsafe { *start.add(at) } == magic[at]);
        // SAFETY: each format is read as far as the caller promises for it.
        unsafe {
            if starts_with(WRAPPER_MAGIC) {
                unwrap(start.cast::<Wrapper>().read_unaligned())
            } else if starts_with(fatbin::MAGIC) {
                Self::new(whole_fatbin(start)?)
            } else if starts_with(cubin::MAGIC) {
                let header = prefix(start, cubin::HEADER_SIZE)?;
                cubin::check_header(header)?;
                let (offset, length) = cubin::section_table(header)?;
                let headers = prefix(start, offset.saturating_add(length))?;
                Self::new(prefix(start, cubin::extent(headers)?)?)
            } else {
                Self::new(CStr::from_ptr(start.cast()).to_bytes())
            }
        }
    }
}

unsafe fn unwrap<'a>(wrapper: Wrapper) -> Result<Image<'a>> {
    let mut units = Vec::new();
    // SAFETY: the caller vouches for the wrapper's pointers.
    unsafe {
        if wrapper.version == RELOCATABLE_VERSION && !wrapper.units.is_null() {
            let pointers = (0..).map(|index| *wrapper.units.add(index));
            for unit in pointers.take_while(|unit| !unit.is_null()) {
                units.push(whole_fatbin(unit)?);
            }
        }
        Ok(Image(Format::Fatbin {
            main: whole_fatbin(wrapper.fatbin)?,
            units,
        }))
    }
}

unsafe fn whole_fatbin<'a>(start: *const u8) -> Result<&'a [u8]> {
    // SAFETY: the caller vouches for the header, and for the size that it states.
    unsafe { prefix(start, fatbin::size(prefix(start, fatbin::HEADER_SIZE)?)?) }
}

unsafe fn prefix<'a>(start: *const u8, length: usize) -> Result<&'a [u8]> {
    if start.is_null() {
        return Err(Error::Malformed("the wrapper holds a null pointer"));
    }
    if length > MAX_SIZE {
        return Err(Error::TooLarge);
    }
    // SAFETY: the caller vouches for `length` bytes.
    Ok(unsafe { slice::from_raw_parts(start, length) })
}
