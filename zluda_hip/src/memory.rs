//! Device memory, pinned memory, and the program's own.

use crate::{gpu::Gpu, sys::*};
use std::ops::Range;
use zluda_gpu::{Allocation, Handle};
use zluda_hal::{Error, MemoryKind, Result};

type Pointer = Handle<*mut c_void>;

/// Every GPU reaches it, and sees the host's writes while a kernel runs, whatever `HIP_HOST_COHERENT` says.
const PINNED: c_uint = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;

struct Block {
    gpu: Gpu,
    kind: MemoryKind,
    pointer: Pointer,
}

pub fn allocate(gpu: &Gpu, kind: MemoryKind, size: u64) -> Result<Allocation> {
    let size = size as usize;
    let attempt = || {
        // SAFETY: the pointer is to a place for the answer.
        gpu.make(move |gpu| unsafe {
            Handle::made(|pointer| {
                gpu.call(|hip| match kind {
                    MemoryKind::Device => hip.hipMalloc(pointer, size),
                    MemoryKind::Host => hip.hipHostMalloc(pointer, size, PINNED),
                })
            })
        })
    };
    let pointer = attempt().or_else(|error| match error {
        Error::OutOfMemory => gpu.finish_releasing().and_then(|()| attempt()),
        error => Err(error),
    })?;
    let (gpu, address) = (gpu.clone(), pointer.get() as u64);
    if kind == MemoryKind::Device {
        gpu.own_memory
            .write()
            .insert(address, address + size as u64);
    }
    Ok(Allocation {
        address,
        is_whole: true,
        owner: Box::new(Block { gpu, kind, pointer }),
    })
}

/// The last block of the GPU's own memory that starts at or before the address.
pub fn own_block(gpu: &Gpu, address: u64) -> Option<Range<u64>> {
    let blocks = gpu.own_memory.read();
    let (&start, &end) = blocks.range(..=address).next_back()?;
    Some(start..end)
}

impl Drop for Block {
    fn drop(&mut self) {
        let (kind, pointer) = (self.kind, self.pointer);
        self.gpu.own_memory.write().remove(&(pointer.get() as u64));
        // SAFETY: HIP gave us the pointer, and no work uses the memory any more.
        self.gpu.release_later(move |hip| unsafe {
            match kind {
                MemoryKind::Device => hip.hipFree(pointer.get()),
                MemoryKind::Host => hip.hipHostFree(pointer.get()),
            }
        });
    }
}

struct Registration {
    gpu: Gpu,
    pointer: Pointer,
}

/// The GPU's address for the memory is the host's only where the kernel driver shares page tables.
pub fn register(gpu: &Gpu, address: u64, size: u64) -> Result<Allocation> {
    let pointer = Handle::new(address as *mut c_void);
    let flags = hipHostRegisterPortable | hipHostRegisterMapped;
    gpu.make(move |gpu| {
        // SAFETY: the program keeps the memory until it unregisters it.
        gpu.call(|hip| unsafe { hip.hipHostRegister(pointer.get(), size as usize, flags) })?;
        let owner = Box::new(Registration {
            gpu: gpu.clone(),
            pointer,
        });
        let mapped = Handle::made(|mapped| {
            // SAFETY: the memory is registered.
            gpu.call(|hip| unsafe { hip.hipHostGetDevicePointer(mapped, pointer.get(), 0) })
        })?;
        Ok(Allocation {
            address: mapped.get() as u64,
            is_whole: true,
            owner,
        })
    })
}

impl Drop for Registration {
    /// Not later, since the program may free the memory or register it again at once.
    fn drop(&mut self) {
        // SAFETY: we registered it, and no work uses it any more.
        self.gpu
            .release(|hip| unsafe { hip.hipHostUnregister(self.pointer.get()) });
    }
}
