//! What `cuPointerGetAttribute` and `cuPointerGetAttributes` answer.

use super::{Allocation, Kind, find, map::Origin, map::without_alias, mapped, refuse_pointer};
use crate::{Error, Handle, Result, context::Context};
use cuda_types::{
    CU_DEVICE_INVALID, CUmemAccess_flags as Access, CUmemorytype, CUpointer_attribute as A,
};
use std::sync::atomic::Ordering::Relaxed;

/// Attributes differ in width.
pub enum PointerAttribute {
    Narrow(u32),
    Wide(u64),
}

use PointerAttribute::{Narrow, Wide};

pub fn pointer_attribute(address: u64, attribute: A) -> Result<PointerAttribute> {
    let address = without_alias(address);
    let allocation = find(address).ok_or_else(|| refuse_pointer(address))?;
    match attribute {
        A::DEVICE_POINTER => {
            Context::current()?;
            allocation.check_mapped()?;
            crate::valid(allocation.is_accessible())?;
        }
        A::HOST_POINTER => crate::valid(allocation.is_on_the_host_too())?,
        _ => {}
    }
    describe(Some(&allocation), address, attribute)
}

/// Also answers for memory that the driver does not know, except about its range.
pub fn pointer_attribute_or_default(
    address: u64,
    attribute: A,
) -> Result<Option<PointerAttribute>> {
    let address = without_alias(address);
    match (find(address), attribute) {
        (None, A::RANGE_START_ADDR) => Ok(mapped::range_around(address).map(|it| Wide(it.start))),
        (None, A::RANGE_SIZE) => Ok(mapped::range_around(address).map(|it| Wide(it.size))),
        (allocation, _) => describe(allocation.as_deref(), address, attribute).map(Some),
    }
}

impl Allocation {
    fn is_on_the_host_too(&self) -> bool {
        let is_allowed = |mapping: &mapped::Mapping| mapping.flags(None) != Access::NONE;
        self.kind != Kind::Device && self.mapping().is_none_or(is_allowed)
    }
}

/// `None` where a mapping is as any other allocation.
fn describe_mapping(allocation: &Allocation, attribute: A) -> Option<PointerAttribute> {
    let mapping = allocation.mapping()?;
    Some(match attribute {
        A::RANGE_START_ADDR => Wide(mapping.range.start),
        A::RANGE_SIZE => Wide(mapping.range.size),
        A::MAPPING_BASE_ADDR => Wide(allocation.address),
        A::MAPPING_SIZE => Wide(allocation.size),
        A::MEMORY_BLOCK_ID => Wide(mapping.physical().id),
        A::ACCESS_FLAGS => Narrow(mapping.current_flags().0),
        A::ALLOWED_HANDLE_TYPES => Wide(mapping.physical().types.0.into()),
        _ => return None,
    })
}

fn describe(
    allocation: Option<&Allocation>,
    address: u64,
    attribute: A,
) -> Result<PointerAttribute> {
    if let Some(answer) = allocation.and_then(|found| describe_mapping(found, attribute)) {
        return Ok(answer);
    }
    let narrow = |read: &dyn Fn(&Allocation) -> u32| Narrow(allocation.map_or(0, read));
    let wide = |read: &dyn Fn(&Allocation) -> u64| Wide(allocation.map_or(0, read));
    let block = allocation.and_then(|found| Some(&found.lease.as_ref()?.block));
    Ok(match attribute {
        A::CONTEXT => {
            wide(&|found| found.owner().map_or(Handle::NULL, |owner| owner.handle).0 as u64)
        }
        A::MEMORY_TYPE => narrow(&|found| match found.is_host() {
            true => CUmemorytype::HOST.0,
            false => CUmemorytype::DEVICE.0,
        }),
        A::DEVICE_POINTER => wide(&|found| match found.is_mapped() && found.is_accessible() {
            true => found.device_address(address),
            false => 0,
        }),
        A::HOST_POINTER => match allocation {
            Some(found) if !found.is_on_the_host_too() => Wide(0),
            _ => Wide(address),
        },
        A::SYNC_MEMOPS => narrow(&|found| found.sync_memops.load(Relaxed).into()),
        A::BUFFER_ID => wide(&|found| found.id),
        A::IS_MANAGED => narrow(&|found| (found.kind == Kind::Managed).into()),
        A::DEVICE_ORDINAL => {
            Narrow(allocation.map_or(CU_DEVICE_INVALID, |found| found.device.ordinal) as u32)
        }
        A::RANGE_START_ADDR => wide(&|found| found.range(address).0),
        A::RANGE_SIZE => wide(&|found| found.range(address).1),
        A::MAPPED => narrow(&|_| 1),
        A::ACCESS_FLAGS => narrow(&|found| {
            if found.is_mapped() {
                Access::READWRITE.0
            } else {
                0
            }
        }),
        A::MAPPING_BASE_ADDR => wide(&|found| block.map_or(found.address, |block| block.start)),
        A::MAPPING_SIZE => wide(&|found| block.map_or(found.size, |block| block.size)),
        A::MEMORY_BLOCK_ID => wide(&|found| block.map_or(found.id, |block| block.id)),
        A::IS_LEGACY_CUDA_IPC_CAPABLE => narrow(&|found| found.can_have_ipc_handle().into()),
        A::IS_GPU_DIRECT_RDMA_CAPABLE | A::IS_HW_DECOMPRESS_CAPABLE => Narrow(0),
        A::ALLOWED_HANDLE_TYPES => wide(&|found| match &found.origin {
            Origin::Pool(charge) => charge.pool.export_types().0.into(),
            _ => 0,
        }),
        A::MEMPOOL_HANDLE => wide(&|found| match &found.origin {
            Origin::Pool(charge) => charge.pool.handle.0 as u64,
            _ => 0,
        }),
        _ => return Err(Error::INVALID_VALUE),
    })
}
