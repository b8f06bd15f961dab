//! A Vulkan buffer with a device address, and the memory behind it.

use super::{
    mapping::Mapping,
    pieces::{Pieces, Source},
};
use crate::gpu::Gpu;
use ash::vk::{self, BufferCreateFlags as Flags, BufferUsageFlags as Usage};
use std::sync::{Arc, atomic::AtomicU32};
use zluda_hal::{Error, Result};

pub(super) const USAGE: Usage = Usage::from_raw(
    Usage::TRANSFER_SRC.as_raw()
        | Usage::TRANSFER_DST.as_raw()
        | Usage::STORAGE_BUFFER.as_raw()
        | Usage::SHADER_DEVICE_ADDRESS.as_raw(),
);

/// Memory comes and goes in such a buffer, and may be in several places at once.
pub(super) const RANGE: Flags = Flags::from_raw(
    Flags::SPARSE_BINDING.as_raw()
        | Flags::SPARSE_RESIDENCY.as_raw()
        | Flags::SPARSE_ALIASED.as_raw(),
);

pub struct Buffer {
    pub gpu: Arc<Gpu>,
    pub raw: vk::Buffer,
    pub address: u64,
    pub size: u64,
    flags: Flags,
    pub(super) pieces: Pieces,
    /// The host's pages, if those are what the buffer holds.
    pub pages: Option<Arc<Mapping>>,
}

pub(super) fn describe<T>(
    gpu: &Gpu,
    size: u64,
    flags: Flags,
    source: &Source,
    look: impl FnOnce(&vk::BufferCreateInfo) -> T,
) -> T {
    let mut usage = USAGE;
    if gpu.conditional.is_some() {
        usage |= Usage::CONDITIONAL_RENDERING_EXT;
    }
    let types = source.handle_type();
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(types);
    let info = vk::BufferCreateInfo::default().size(size).usage(usage);
    look(&info.flags(flags).push_next(&mut external))
}

impl Buffer {
    pub fn on_device(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        Self::new(gpu, size, Source::Device)
    }

    /// Zeroed, and coherent with the host.
    pub fn on_host(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        Self::import(
            gpu,
            Arc::new(Mapping::pages(size).ok_or(Error::OutOfMemory)?),
        )
    }

    pub fn import(gpu: &Arc<Gpu>, pages: Arc<Mapping>) -> Result<Self> {
        Self::new(gpu, pages.size, Source::Host(pages))
    }

    /// A buffer like this one, over the same memory if that is not its own.
    pub fn another(&self) -> Result<Self> {
        let make = if self.is_range() {
            Self::range
        } else {
            Self::new
        };
        make(&self.gpu, self.size, self.pieces.source.clone())
    }

    /// The first word, if the buffer holds the host's pages.
    pub fn host_word(&self) -> Option<&AtomicU32> {
        // SAFETY: the pages are aligned and live as long as `self`; shaders write a word in one piece.
        Some(unsafe { AtomicU32::from_ptr(self.pages.as_ref()?.address as *mut u32) })
    }

    pub(super) fn is_range(&self) -> bool {
        self.flags == RANGE
    }

    /// It has no memory yet, and will take that of a source.
    pub(super) fn range(gpu: &Arc<Gpu>, size: u64, source: Source) -> Result<Self> {
        Ok(Self::unbound(gpu, size, RANGE, source)?.with_address())
    }

    pub(super) fn new(gpu: &Arc<Gpu>, size: u64, source: Source) -> Result<Self> {
        if size > gpu.info.total_memory && !matches!(source, Source::Host(_)) {
            return Err(Error::OutOfMemory);
        }
        let sparse = source.needs_pieces(gpu, size);
        let flags = if sparse {
            Flags::SPARSE_BINDING
        } else {
            Flags::empty()
        };
        let mut buffer = Self::unbound(gpu, size, flags, source)?;
        let (raw, pieces) = (buffer.raw, &mut buffer.pieces);
        // SAFETY: the buffer is this device's.
        pieces.allocate(unsafe { gpu.raw.get_buffer_memory_requirements(raw) })?;
        if sparse {
            pieces.bind(raw, 0)?;
        } else {
            // SAFETY: the memory meets the buffer's needs.
            gpu.call(|device| unsafe { device.bind_buffer_memory(raw, pieces.all[0].memory, 0) })?;
        }
        Ok(buffer.with_address())
    }

    fn unbound(gpu: &Arc<Gpu>, size: u64, flags: Flags, source: Source) -> Result<Self> {
        if size > gpu.max_buffer {
            return Err(Error::OutOfMemory);
        }
        let raw = describe(gpu, size, flags, &source, |info| {
            // SAFETY: the size is within the device's limits.
            gpu.call(|device| unsafe { device.create_buffer(info, None) })
        })?;
        let pages = match &source {
            Source::Host(pages) => Some(pages.clone()),
            _ => None,
        };
        Ok(Buffer {
            gpu: gpu.clone(),
            raw,
            address: 0,
            size,
            flags,
            pieces: Pieces::none(gpu, source),
            pages,
        })
    }

    fn with_address(mut self) -> Self {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: the buffer is bound or sparse, and was created for this.
        self.address = unsafe { self.gpu.raw.get_buffer_device_address(&info) };
        self
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: owners drop a buffer only when no queued work uses it.
        self.gpu
            .destroy(|device| unsafe { device.destroy_buffer(self.raw, None) });
    }
}
