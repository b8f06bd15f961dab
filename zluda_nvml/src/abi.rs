//! The C interface, as in `nvml.h`.

use std::{
    ffi::{CStr, c_char},
    ptr::NonNull,
};

pub type Result<T = ()> = std::result::Result<T, Status>;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Status {
    Success = 0,
    Uninitialized = 1,
    InvalidArgument = 2,
    NotSupported = 3,
    NotFound = 6,
    InsufficientSize = 7,
    DriverNotLoaded = 9,
    VersionMismatch = 25,
}

pub fn describe(status: u32) -> &'static CStr {
    match status {
        0 => c"Success",
        1 => c"Uninitialized",
        2 => c"Invalid Argument",
        3 => c"Not Supported",
        6 => c"Not Found",
        7 => c"Insufficient Size",
        9 => c"Driver Not Loaded",
        25 => c"Argument version mismatch",
        _ => c"Unknown Error",
    }
}

/// Where a result goes. Only a program makes these, and it vouches for them.
#[repr(transparent)]
pub struct Out<T>(Option<NonNull<T>>);

impl<T> Out<T> {
    pub fn set(&self, value: T) -> Result {
        // SAFETY: see the type.
        unsafe { self.0.ok_or(Status::InvalidArgument)?.write(value) };
        Ok(())
    }

    /// For a structure that starts with its version.
    pub fn version(&self) -> Result<u32> {
        // SAFETY: see the type.
        Ok(unsafe { self.0.ok_or(Status::InvalidArgument)?.cast().read() })
    }
}

impl Out<u8> {
    pub fn set_text(&self, capacity: u32, text: &str) -> Result {
        let start = self.0.ok_or(Status::InvalidArgument)?;
        if text.len() >= capacity as usize {
            return Err(Status::InsufficientSize);
        }
        let bytes = [text.as_bytes(), &[0]].concat();
        // SAFETY: the program states the capacity.
        unsafe { start.as_ptr().copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}

/// A string of the program's.
#[repr(transparent)]
pub struct Text(Option<NonNull<c_char>>);

impl Text {
    pub fn get(&self) -> Result<String> {
        // SAFETY: only a program makes these, and it vouches for them.
        let text = unsafe { CStr::from_ptr(self.0.ok_or(Status::InvalidArgument)?.as_ptr()) };
        Ok(text.to_string_lossy().trim().into())
    }
}

#[repr(C)]
pub struct Memory {
    pub total: u64,
    pub free: u64,
    pub used: u64,
}

#[repr(C)]
pub struct MemoryV2 {
    pub version: u32,
    pub total: u64,
    pub reserved: u64,
    pub free: u64,
    pub used: u64,
}

#[repr(C)]
pub struct PciInfo {
    pub short_id: [u8; 16],
    pub address: [u32; 3],
    /// Those of the product and of its subsystem.
    pub product_ids: [u32; 2],
    pub id: [u8; 32],
}
