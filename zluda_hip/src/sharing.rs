//! Device memory that other processes attach to, as the kernel's dma-bufs.

use crate::{agent::Agent, gpu::Gpu, sys::*};
use std::{
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
    ptr::null_mut,
};
use zluda_gpu::{Allocation, Handle};
use zluda_hal::{Export, Import, Result};

pub fn export(gpu: &Gpu, address: u64, size: u64) -> Result<Export> {
    let (mut descriptor, mut offset) = (-1, 0);
    // SAFETY: the bytes are one allocation, and each call gives a new descriptor.
    unsafe {
        gpu.call_below(|hsa| {
            hsa.hsa_amd_portable_export_dmabuf(
                address as _,
                size as usize,
                &mut descriptor,
                &mut offset,
            )
        })?;
        Ok(Export {
            descriptors: vec![OwnedFd::from_raw_fd(descriptor)],
            offset,
        })
    }
}

struct Attachment {
    gpu: Gpu,
    pointer: Handle<*mut c_void>,
}

/// HIP does not learn of the memory, so it is never given a copy of it.
pub fn import(gpu: &Gpu, mut agent: Agent, Import { export, .. }: Import) -> Result<Allocation> {
    let (descriptor, mut size) = (export.descriptors[0].as_raw_fd(), 0);
    // SAFETY: there is one agent, and the other pointers are to places for answers, or optional.
    let pointer = Handle::made(|new| unsafe {
        gpu.call_below(|hsa| {
            hsa.hsa_amd_interop_map_buffer(
                1,
                &mut agent.handle,
                descriptor,
                0,
                &mut size,
                new,
                null_mut(),
                null_mut(),
            )
        })
    })?;
    let gpu = gpu.clone();
    Ok(Allocation {
        address: pointer.get() as u64 + export.offset,
        is_whole: false,
        owner: Box::new(Attachment { gpu, pointer }),
    })
}

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: we mapped it, and no work uses it any more.
        self.gpu
            .release_below(|hsa| unsafe { hsa.hsa_amd_interop_unmap_buffer(self.pointer.get()) });
    }
}
