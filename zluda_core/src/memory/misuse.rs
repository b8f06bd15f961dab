//! Tells the log what a misused pointer is, which the error code cannot.

use super::{Kind, find, map::without_alias};
use crate::{Error, device::Device};

/// Logs why a call cannot take an address, and gives the code for that.
#[cold]
pub fn refuse_pointer(address: u64) -> Error {
    match find(address) {
        None => tracing::warn!("{address:#x} is unknown to the driver"),
        Some(found) => {
            let (start, size) = found.range(address);
            let class = match found.kind {
                Kind::Device => "device memory",
                Kind::Managed => "managed memory",
                Kind::Pinned => "not device memory, but pinned host memory",
                Kind::Registered => "not device memory, but registered host memory",
            };
            tracing::warn!("{address:#x} is {class}, in the {size} bytes at {start:#x}");
        }
    }
    Error::INVALID_VALUE
}

/// Logs a kernel's argument if it is an address that the device cannot reach. Using it is a fault,
/// but passing it is not.
pub fn note_foreign_argument(device: &Device, index: usize, address: u64) {
    if let Some(found) = find(without_alias(address))
        && found.kind == Kind::Device
        && !device.reaches(found.device)
    {
        tracing::warn!(
            "argument {index}, {address:#x}, is memory of another device: of device {}, to which \
             device {} has no peer access",
            found.device.ordinal,
            device.ordinal,
        );
    }
}
