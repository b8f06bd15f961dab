//! Where memory is, and of which type, as programs state it.

use crate::{Error, Result, device::Device, valid};
use cuda_types::{CUmemAllocationType as Type, CUmemLocation, CUmemLocationType as Place};
use std::path::Path;
use zluda_hal::MemoryKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home {
    pub(super) place: Place,
    pub(super) id: i32,
    pub(super) kind: Type,
}

/// A device has one locality domain, which is all of it.
fn plain(location: CUmemLocation) -> Result<(Place, i32)> {
    let union = location.__bindgen_anon_1;
    // SAFETY: the union holds integers.
    let (id, local) = unsafe { (union.id, union.localized) };
    match location.type_ {
        Place::DEVICE_LOCALITY_DOMAIN => {
            valid(local.localityDomainId == 0).map(|()| (Place::DEVICE, local.deviceId.into()))
        }
        place => Ok((place, id)),
    }
}

impl Home {
    pub fn new(location: CUmemLocation, kind: Type) -> Result<Self> {
        let (place, id) = plain(location)?;
        let is_node =
            || id == 0 || Path::new(&format!("/sys/devices/system/node/node{id}")).exists();
        let id = match (place, kind) {
            (Place::DEVICE, _) => valid(Device::find(id).is_ok()).map(|()| id)?,
            (Place::HOST_NUMA, _) => valid(is_node()).map(|()| id)?,
            (Place::HOST, _) | (Place::NONE, Type::MANAGED) => 0,
            _ => return Err(Error::INVALID_VALUE),
        };
        valid(matches!(kind, Type::PINNED | Type::MANAGED)).map(|()| Self { place, id, kind })
    }

    /// The device at a location, or `None` for any part of the host.
    pub(super) fn grantee(location: CUmemLocation) -> Result<Option<&'static Device>> {
        match plain(location)? {
            (Place::DEVICE, id) => Device::find(id).map(Some),
            (Place::HOST | Place::HOST_NUMA, _) => Ok(None),
            _ => Err(Error::INVALID_VALUE),
        }
    }

    pub fn of(device: &Device) -> Self {
        Self::of_kind(device, MemoryKind::Device)
    }

    pub(super) fn of_kind(device: &Device, kind: MemoryKind) -> Self {
        let (place, id) = match kind {
            MemoryKind::Device => (Place::DEVICE, device.ordinal),
            MemoryKind::Host => (Place::HOST_NUMA, 0),
        };
        let kind = Type::PINNED;
        Self { place, id, kind }
    }

    /// The device, if this is its own memory.
    pub fn device(self) -> Option<&'static Device> {
        let is_on_device = self.place == Place::DEVICE && self.kind == Type::PINNED;
        Device::find(self.id).ok().filter(|_| is_on_device)
    }

    pub(super) fn memory_kind(self) -> MemoryKind {
        self.device()
            .map_or(MemoryKind::Host, |_| MemoryKind::Device)
    }

    /// Memory that could be anywhere on the host is said to be on its first node.
    pub(super) fn location(self) -> CUmemLocation {
        CUmemLocation {
            type_: if self.place == Place::HOST {
                Place::HOST_NUMA
            } else {
                self.place
            },
            __bindgen_anon_1: cuda_types::CUmemLocation_st__bindgen_ty_1 { id: self.id },
        }
    }
}
