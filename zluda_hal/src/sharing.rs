//! Memory that other processes can attach to.

use crate::{Error, MemoryKind, Result};
use std::{
    fs::File,
    os::fd::{FromRawFd, OwnedFd},
};

/// Keeps memory alive, and gives it to any process that has the descriptors.
pub struct Export {
    /// What each means is the backend's business. There is at least one.
    pub descriptors: Vec<OwnedFd>,
    /// Where the memory starts in them.
    pub offset: u64,
}

/// What a device of the same backend has exported, in this process or another.
pub struct Import {
    pub export: Export,
    pub kind: MemoryKind,
    pub size: u64,
    /// The UUID of that device, as the backend gives it.
    pub device: [u8; 16],
}

impl From<OwnedFd> for Export {
    fn from(descriptor: OwnedFd) -> Self {
        Self {
            descriptors: vec![descriptor],
            offset: 0,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Backend(format!("the system reports: {error}")),
        }
    }
}

/// A file of zeros that has no name, and so goes with its last descriptor or mapping.
pub fn memory_file(size: u64) -> Result<File> {
    // SAFETY: the label is a string, and a new descriptor has no other owner.
    let file = match unsafe { libc::memfd_create(c"zluda".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(std::io::Error::last_os_error().into()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    file.set_len(size)?;
    Ok(file)
}
