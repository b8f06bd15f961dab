//! Who may read and write a mapping. At first, nobody.

use super::{Mapping, granules, wait_for_users, whole_mappings};
use crate::{
    Error, Result,
    context::Context,
    device::Device,
    error::from_backend,
    memory::{Allocation, Home, find, refuse_pointer},
    unsupported, valid,
};
use cuda_types::{CUmemAccess_flags as Flags, CUmemAccessDesc, CUmemLocation};
use std::{ops::Range, sync::Arc};
use zluda_hal::{Access, Grant};

/// A device, or the host.
type Grantee = Option<&'static Device>;

impl Mapping {
    pub fn access(&self, grantee: Grantee) -> Access {
        let grants = self.grants.read();
        let own = grants.iter().find(|grant| grant.0 == grantee);
        own.map_or(Access::None, |grant| grant.1)
    }

    pub fn flags(&self, grantee: Grantee) -> Flags {
        match self.access(grantee) {
            Access::None => Flags::NONE,
            Access::Read => Flags::READ,
            Access::ReadAndWrite => Flags::READWRITE,
        }
    }

    /// What the device of the calling thread's context may do.
    pub fn current_flags(&self) -> Flags {
        Context::current().map_or(Flags::NONE, |context| self.flags(Some(context.device)))
    }

    pub fn allows_anyone(&self, access: Access) -> bool {
        self.grants.read().iter().any(|grant| grant.1 >= access)
    }

    fn allow(&self, changes: &[(Grantee, Access)]) -> Result {
        let backend = self.backend.lock();
        let mut grants = self.grants.read().clone();
        for change in changes {
            grants.retain(|grant| grant.0 != change.0);
            grants.push(*change);
        }
        let for_backend = grants.iter().map(|&(device, access)| Grant {
            device: device.map(|device| &*device.backend),
            access,
        });
        let backend = backend.as_ref().ok_or(Error::INVALID_VALUE)?;
        backend
            .allow(&for_backend.collect::<Vec<_>>())
            .map_err(from_backend)?;
        *self.grants.write() = grants;
        Ok(())
    }
}

/// The mappings that hold some bytes, if they leave no gap.
pub(in crate::memory) fn span(bytes: Range<u64>) -> Result<Vec<Arc<Allocation>>> {
    let (mut mappings, mut next) = (Vec::new(), bytes.start);
    while next < bytes.end {
        let found = find(next).filter(|found| found.mapping().is_some());
        let found = found.ok_or_else(|| refuse_pointer(next))?;
        next = found.address + found.size;
        mappings.push(found);
    }
    Ok(mappings)
}

fn read(description: &CUmemAccessDesc) -> Result<(Grantee, Access)> {
    let access = match description.flags {
        Flags::NONE => Access::None,
        Flags::READ => Access::Read,
        Flags::READWRITE => Access::ReadAndWrite,
        _ => return Err(Error::INVALID_VALUE),
    };
    let device = Home::grantee(description.location).map_err(|_| Error::INVALID_VALUE)?;
    Ok((device, access))
}

pub fn set_access(address: u64, size: u64, descriptions: &[CUmemAccessDesc]) -> Result {
    let changes = descriptions.iter().map(read).collect::<Result<Vec<_>>>()?;
    let allocations = whole_mappings(granules(address, size)?)?;
    valid(!changes.is_empty() && allocations.iter().map(|it| it.size).sum::<u64>() == size)?;
    let mut takes_away = false;
    for allocation in &allocations {
        for &(grantee, access) in &changes {
            check_possible(allocation, grantee, access)?;
            takes_away |= allocation
                .mapping()
                .is_some_and(|it| it.access(grantee) > access);
        }
    }
    if takes_away {
        wait_for_users(&allocations);
    }
    let mut mappings = allocations.iter().filter_map(|it| it.mapping());
    mappings.try_for_each(|mapping| mapping.allow(&changes))
}

fn check_possible(allocation: &Allocation, grantee: Grantee, access: Access) -> Result {
    let owner = allocation.device;
    match grantee {
        _ if allocation.is_host() => Ok(()),
        None => Err(unsupported(
            "the host's access to a mapping of device memory",
        )),
        Some(device) if device == owner || access == Access::None => Ok(()),
        Some(device) => crate::ensure(device.can_access_peer(owner), Error::INVALID_DEVICE),
    }
}

/// Other allocations count as mappings that nobody has been given access to.
pub fn access(address: u64, location: CUmemLocation) -> Result<Flags> {
    let grantee = Home::grantee(location).map_err(|_| Error::INVALID_DEVICE)?;
    let found = find(address).ok_or_else(|| refuse_pointer(address))?;
    Ok(found
        .mapping()
        .map_or(Flags::NONE, |mapping| mapping.flags(grantee)))
}
