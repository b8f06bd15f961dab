//! What `cuPointerGetAttribute` and `cuPointerGetAttributes` answer.

use super::{Allocation, Kind, find, map::Origin, map::without_alias, refuse_pointer};
use crate::{Error, Handle, Result, context::Context};
use cuda_types::{CU_DEVICE_INVALID, CUmemorytype, CUpointer_attribute as A};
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
        }
        A::HOST_POINTER => crate::valid(allocation.kind != Kind::Device)?,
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
        (None, A::RANGE_START_ADDR | A::RANGE_SIZE) => Ok(None),
        (allocation, _) => describe(allocation.as_deref(), address, attribute).map(Some),
    }
}

fn describe(
    allocation: Option<&Allocation>,
    address: u64,
    attribute: A,
) -> Result<PointerAttribute> {
    const READ_AND_WRITE: u32 = 3;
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
        A::DEVICE_POINTER => wide(&|found| match found.is_mapped() {
            true => found.device_address(address),
            false => 0,
        }),
        A::HOST_POINTER => match allocation {
            Some(Allocation {
                kind: Kind::Device, ..
            }) => Wide(0),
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
        A::ACCESS_FLAGS => narrow(&|found| if found.is_mapped() { READ_AND_WRITE } else { 0 }),
        A::MAPPING_BASE_ADDR => wide(&|found| block.map_or(found.address, |block| block.start)),
        A::MAPPING_SIZE => wide(&|found| block.map_or(found.size, |block| block.size)),
        A::MEMORY_BLOCK_ID => wide(&|found| block.map_or(found.id, |block| block.id)),
        A::IS_LEGACY_CUDA_IPC_CAPABLE
        | A::IS_GPU_DIRECT_RDMA_CAPABLE
        | A::IS_HW_DECOMPRESS_CAPABLE => Narrow(0),
        A::ALLOWED_HANDLE_TYPES => Wide(0),
        A::MEMPOOL_HANDLE => wide(&|found| match &found.origin {
            Origin::Pool(charge) => charge.pool.handle.0 as u64,
            _ => 0,
        }),
        _ => return Err(Error::INVALID_VALUE),
    })
}
