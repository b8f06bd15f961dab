//! Blocks of memory in CUDA's single address space.
//!
//! The driver picks a buffer's device address. We then claim the same range on the host: for host
//! memory it shows the buffer's pages, and for device memory it keeps host pointers out.

mod buffer;
mod mapping;

pub use buffer::Buffer;
pub use mapping::Mapping;

use crate::gpu::Gpu;
use ash::vk;
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_hal::{Error, MEMORY_ALIGNMENT, MemoryKind, Result};

/// How many addresses to try, and the least that each try moves on by.
const ATTEMPTS: u32 = 32;
const FIRST_STEP: u64 = 2 << 20;

pub struct Block {
    /// Goes first, so that the range is free on the host before the driver can reuse it.
    _claim: Option<Mapping>,
    buffer: Buffer,
    /// The same host memory, as the other devices that have copied it see it.
    imports: Mutex<Vec<Buffer>>,
}

/// A block as one device sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub buffer: vk::Buffer,
    pub address: u64,
}

impl Block {
    pub fn new(gpu: &Arc<Gpu>, kind: MemoryKind, size: u64) -> Result<Self> {
        // An emulated device's addresses are the host's, and pages of our own are sure to be
        // aligned and among `Mapping::likely_addresses`.
        let create = |size| match kind {
            MemoryKind::Device if !gpu.info.emulated => Buffer::on_device(gpu, size),
            _ => Buffer::on_host(gpu, size),
        };
        // While these live, the driver must offer other addresses.
        let mut obstacles = Vec::new();
        for attempt in 0..ATTEMPTS {
            match Self::claim(create(size)?) {
                Ok(block) => return Ok(block),
                Err(buffer) => {
                    tracing::debug!("the host already uses the address {:#x}", buffer.address);
                    obstacles.push(buffer);
                    obstacles.extend(Buffer::on_device(gpu, FIRST_STEP << attempt.min(8)));
                }
            }
        }
        Err(Error::Backend(
            "the device offers no address that is free on the host".into(),
        ))
    }

    fn claim(buffer: Buffer) -> std::result::Result<Self, Buffer> {
        let reserve = || Mapping::reserve(buffer.address, buffer.size);
        let claim = match &buffer.pages {
            _ if !buffer.address.is_multiple_of(MEMORY_ALIGNMENT) => None,
            Some(pages) if pages.address == buffer.address => Some(None),
            Some(pages) => reserve().and_then(|range| range.mirror(pages)).map(Some),
            None => reserve().map(Some),
        };
        match claim {
            Some(_claim) => Ok(Block {
                _claim,
                buffer,
                imports: Mutex::default(),
            }),
            None => Err(buffer),
        }
    }

    pub fn view(&self, gpu: &Arc<Gpu>) -> Result<View> {
        let view_of = |buffer: &Buffer| {
            let view = View {
                buffer: buffer.raw,
                address: buffer.address,
            };
            Arc::ptr_eq(&buffer.gpu, gpu).then_some(view)
        };
        if let Some(view) = view_of(&self.buffer) {
            return Ok(view);
        }
        let mut imports = self.imports.lock();
        loop {
            if let Some(view) = imports.iter().find_map(view_of) {
                return Ok(view);
            }
            let foreign = || Error::Unsupported("a copy from another device's memory".into());
            imports.push(Buffer::import(
                gpu,
                self.buffer.pages.clone().ok_or_else(foreign)?,
            )?);
        }
    }
}

impl zluda_hal::Memory for Block {
    fn address(&self) -> u64 {
        self.buffer.address
    }
}
