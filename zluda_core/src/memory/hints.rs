//! Hints about where managed memory should live. It never moves, so they are only checked.

use super::{Allocation, Kind, find};
use crate::{Error, Result, device::Device, stream::Stream, valid};
use cuda_types::{CUdevice, CUmem_advise as Advice, CUmemAttach_flags as Attach};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Location {
    Host,
    Device(CUdevice),
    Invalid,
}

impl Location {
    fn check(self) -> Result {
        match self {
            Self::Host => Ok(()),
            Self::Device(ordinal) => Device::find(ordinal).map(drop),
            Self::Invalid => Err(Error::INVALID_VALUE),
        }
    }
}

fn managed(address: u64, size: u64) -> Result<Arc<Allocation>> {
    let found =
        find(address).filter(|found| found.kind == Kind::Managed && found.holds(address, size));
    found.ok_or(Error::INVALID_VALUE)
}

pub fn prefetch(address: u64, size: u64, location: Location) -> Result {
    valid(size > 0)?;
    managed(address, size)?;
    location.check()
}

pub fn advise(address: u64, size: u64, advice: Advice, location: Location) -> Result {
    valid(size > 0)?;
    managed(address, size)?;
    match advice {
        Advice::SET_READ_MOSTLY | Advice::UNSET_READ_MOSTLY | Advice::UNSET_PREFERRED_LOCATION => {
            Ok(())
        }
        Advice::SET_PREFERRED_LOCATION | Advice::SET_ACCESSED_BY | Advice::UNSET_ACCESSED_BY => {
            location.check()
        }
        _ => Err(Error::INVALID_VALUE),
    }
}

pub fn attach(stream: &Stream, address: u64, size: u64, flags: u32) -> Result {
    let (start, whole) = managed(address, size)?.range(address);
    valid(address == start && (size == 0 || size == whole))?;
    match Attach(flags) {
        Attach::GLOBAL | Attach::HOST => Ok(()),
        Attach::SINGLE => valid(!stream.is_legacy()),
        _ => Err(Error::INVALID_VALUE),
    }
}
