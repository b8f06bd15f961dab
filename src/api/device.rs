//! Devices and their primary contexts.

use crate::abi::{Array, In, Out, Text};
use cuda_types::*;
use zluda_core::{
    Error, Result,
    device::{Device, SM},
    driver, ensure, valid,
};

pub use cuDeviceGetUuid_v2 as cuDeviceGetUuid;

pub fn cuDeviceGetCount(count: Out<c_int>) -> Result {
    count.set(driver::devices().len() as c_int)
}

pub fn cuDeviceGet(device: Out<CUdevice>, ordinal: c_int) -> Result {
    device.set_with(|| Ok(Device::find(ordinal)?.ordinal))
}

pub unsafe fn cuDeviceGetName(
    mut name: Array<c_char>,
    capacity: c_int,
    device: CUdevice,
) -> Result {
    // SAFETY: the program states the capacity.
    unsafe { name.write_text(capacity, &Device::find(device)?.name()) }.map(drop)
}

pub fn cuDeviceGetUuid_v2(uuid: Out<CUuuid>, device: CUdevice) -> Result {
    uuid.set_with(|| {
        Ok(CUuuid {
            bytes: Device::find(device)?.info.uuid.map(|byte| byte as c_char),
        })
    })
}

pub fn cuDeviceTotalMem(bytes: Out<c_uint>, device: CUdevice) -> Result {
    bytes.set_with(|| {
        Ok(Device::find(device)?
            .info
            .total_memory
            .try_into()
            .unwrap_or(c_uint::MAX))
    })
}

pub fn cuDeviceTotalMem_v2(bytes: Out<usize>, device: CUdevice) -> Result {
    bytes.set_with(|| Ok(Device::find(device)?.info.total_memory as usize))
}

pub fn cuDeviceGetAttribute(
    value: Out<c_int>,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Result {
    value.set_with(|| Device::find(device)?.attribute(attribute))
}

pub fn cuDeviceComputeCapability(major: Out<c_int>, minor: Out<c_int>, device: CUdevice) -> Result {
    minor.require()?;
    major.set_with(|| Device::find(device).map(|_| SM as c_int / 10))?;
    minor.set(SM as c_int % 10)
}

pub fn cuDeviceGetProperties(properties: Out<CUdevprop>, device: CUdevice) -> Result {
    use CUdevice_attribute as A;
    let get = |attribute| Device::find(device)?.attribute(attribute);
    properties.set_with(|| {
        Ok(CUdevprop {
            maxThreadsPerBlock: get(A::MAX_THREADS_PER_BLOCK)?,
            maxThreadsDim: [
                get(A::MAX_BLOCK_DIM_X)?,
                get(A::MAX_BLOCK_DIM_Y)?,
                get(A::MAX_BLOCK_DIM_Z)?,
            ],
            maxGridSize: [
                get(A::MAX_GRID_DIM_X)?,
                get(A::MAX_GRID_DIM_Y)?,
                get(A::MAX_GRID_DIM_Z)?,
            ],
            sharedMemPerBlock: get(A::MAX_SHARED_MEMORY_PER_BLOCK)?,
            totalConstantMemory: get(A::TOTAL_CONSTANT_MEMORY)?,
            SIMDWidth: get(A::WARP_SIZE)?,
            memPitch: get(A::MAX_PITCH)?,
            regsPerBlock: get(A::MAX_REGISTERS_PER_BLOCK)?,
            clockRate: get(A::CLOCK_RATE)?,
            textureAlign: get(A::TEXTURE_ALIGNMENT)?,
        })
    })
}

pub unsafe fn cuDeviceGetPCIBusId(
    mut text: Array<c_char>,
    capacity: c_int,
    device: CUdevice,
) -> Result {
    let address = Device::find(device)?.pci_address();
    // SAFETY: the program states the capacity.
    valid(unsafe { text.write_text(capacity, &address) }? == address.len())
}

pub fn cuDeviceGetByPCIBusId(device: Out<CUdevice>, address: Text) -> Result {
    device.set_with(|| Ok(Device::find_by_pci_address(&address.get()?.to_string_lossy())?.ordinal))
}

pub fn cuDeviceGetExecAffinitySupport(
    supported: Out<c_int>,
    _: CUexecAffinityType,
    device: CUdevice,
) -> Result {
    supported.set_with(|| Device::find(device).map(|_| false))
}

pub fn cuDeviceCanAccessPeer(can: Out<c_int>, device: CUdevice, peer: CUdevice) -> Result {
    can.set_with(|| Ok(Device::find(device)?.can_access_peer(Device::find(peer)?)))
}

pub fn cuDeviceGetP2PAttribute(
    value: Out<c_int>,
    attribute: CUdevice_P2PAttribute,
    source: CUdevice,
    destination: CUdevice,
) -> Result {
    value.set_with(|| Device::find(source)?.peer_attribute(Device::find(destination)?, attribute))
}

pub fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) -> Result {
    context.set_with(|| Device::find(device)?.retain_primary())
}

/// Unlike its successor, it forgives a release too many.
pub fn cuDevicePrimaryCtxRelease(device: CUdevice) -> Result {
    Device::find(device)?.release_primary().or(Ok(()))
}

pub fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> Result {
    Device::find(device)?.release_primary()
}

pub fn cuDevicePrimaryCtxReset(device: CUdevice) -> Result {
    Device::find(device).map(Device::release_and_reset_primary)
}

pub fn cuDevicePrimaryCtxReset_v2(device: CUdevice) -> Result {
    Device::find(device).map(Device::reset_primary)
}

pub fn cuDevicePrimaryCtxGetState(
    device: CUdevice,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Result {
    let (current_flags, is_active) = Device::find(device)?.primary_state();
    active.require()?;
    flags.set(current_flags)?;
    active.set(is_active)
}

pub fn cuDevicePrimaryCtxSetFlags(device: CUdevice, flags: c_uint) -> Result {
    let (_, is_active) = Device::find(device)?.primary_state();
    ensure(!is_active, Error::PRIMARY_CONTEXT_ACTIVE)?;
    cuDevicePrimaryCtxSetFlags_v2(device, flags)
}

pub fn cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: c_uint) -> Result {
    Device::find(device)?.set_primary_flags(flags)
}

/// As their attributes say, no device promises atomics with the host.
pub unsafe fn cuDeviceGetHostAtomicCapabilities(
    capabilities: Array<c_uint>,
    operations: In<CUatomicOperation>,
    count: c_uint,
    device: CUdevice,
) -> Result {
    Device::find(device)?;
    // SAFETY: the contract is the same.
    unsafe { give_atomic_capabilities(capabilities, operations, count, false) }
}

pub unsafe fn cuDeviceGetP2PAtomicCapabilities(
    capabilities: Array<c_uint>,
    operations: In<CUatomicOperation>,
    count: c_uint,
    device: CUdevice,
    peer: CUdevice,
) -> Result {
    let are_native = Device::find(device)?.peer_attribute(
        Device::find(peer)?,
        CUdevice_P2PAttribute::NATIVE_ATOMIC_SUPPORTED,
    )?;
    // SAFETY: the contract is the same.
    unsafe { give_atomic_capabilities(capabilities, operations, count, are_native != 0) }
}

/// Both arrays have `count` elements.
unsafe fn give_atomic_capabilities(
    mut capabilities: Array<c_uint>,
    operations: In<CUatomicOperation>,
    count: c_uint,
    are_native: bool,
) -> Result {
    use CUatomicOperationCapability as Can;
    let scalars =
        Can::SIGNED.0 | Can::UNSIGNED.0 | Can::REDUCTION.0 | Can::SCALAR_32.0 | Can::SCALAR_64.0;
    let capability = |operation: &CUatomicOperation| {
        valid(operation.0 < CUatomicOperation::MAX.0)?;
        Ok(
            if are_native && operation.0 <= CUatomicOperation::FLOAT_ADD.0 {
                scalars
            } else {
                0
            },
        )
    };
    valid(count > 0)?;
    // SAFETY: by the caller's promise.
    unsafe {
        let answers = operations.slice(count as usize)?.iter().map(capability);
        capabilities.write(&answers.collect::<Result<Vec<_>>>()?)
    }
}
