//! Blocks of memory in CUDA's single address space.
//!
//! The driver picks a buffer's device address. We then claim the same range on the host: for host
//! memory it shows the buffer's pages, and for device memory it keeps host pointers out.

mod buffer;
mod mapping;
mod pieces;
pub mod sharing;
mod sparse;

pub use buffer::Buffer;
pub use mapping::Mapping;
pub use sharing::Sharing;
pub use sparse::VirtualMemory;

use crate::{gpu::Gpu, instance::Instance, precedence::Precedence};
use ash::vk;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use zluda_hal::{Error, Export, MEMORY_ALIGNMENT, MemoryKind, Result, Transfer};

/// How many addresses to try, and how far a small block's tries step. What is in the way may be
/// the whole heap of a program that is not position-independent.
const ATTEMPTS: u32 = 1024;
const SPACER_SIZE: u64 = 16 << 20;

pub struct Block {
    /// Goes first, so that the range is free on the host before the driver can reuse it.
    _claim: Option<Mapping>,
    buffer: Buffer,
    /// The same host memory, as the other devices that have copied it see it.
    imports: Mutex<Vec<Buffer>>,
    exporter: Option<Arc<Instance>>,
    /// Only this device's queues can reach it, so uploads to it may be put off.
    is_private: AtomicBool,
}

/// A block as one device sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub buffer: vk::Buffer,
    pub address: u64,
    pub on_host: bool,
}

impl Block {
    pub fn new(gpu: &Arc<Gpu>, kind: MemoryKind, size: u64) -> Result<Self> {
        Self::around(Self::buffer(gpu, kind, size)?)
    }

    /// An emulated device's addresses are the host's, and pages of our own are sure to be aligned
    /// and among `Mapping::likely_addresses`.
    fn buffer(gpu: &Arc<Gpu>, kind: MemoryKind, size: u64) -> Result<Buffer> {
        match kind {
            MemoryKind::Device if !gpu.info.emulated => Buffer::on_device(gpu, size),
            _ => Buffer::on_host(gpu, size),
        }
    }

    /// Takes the buffer, or one like it whose addresses are free on the host.
    fn around(mut buffer: Buffer) -> Result<Self> {
        let (gpu, size) = (buffer.gpu.clone(), buffer.size);
        let kind = if buffer.pages.is_some() {
            MemoryKind::Host
        } else {
            MemoryKind::Device
        };
        let create = |size| Self::buffer(&gpu, kind, size);
        // While these live, the driver must offer other addresses.
        let (mut rejects, mut spacers) = (Vec::new(), Vec::<Buffer>::new());
        for _ in 0..ATTEMPTS {
            let reject = match Self::claim(buffer) {
                Ok(block) => return Ok(block),
                Err(reject) => reject,
            };
            tracing::debug!("the host already uses the address {:#x}", reject.address);
            if size < SPACER_SIZE && !rejects.is_empty() {
                spacers.extend(
                    spacers
                        .last()
                        .map_or_else(|| create(SPACER_SIZE), Buffer::another),
                );
            }
            buffer = reject.another()?;
            rejects.push(reject);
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
            None if buffer.gpu.info.emulated => Some(None),
            None => reserve().map(Some),
        };
        match claim {
            Some(_claim) => Ok(Block {
                _claim,
                buffer,
                imports: Mutex::default(),
                exporter: None,
                is_private: false.into(),
            }),
            None => Err(buffer),
        }
    }

    pub fn view(&self, gpu: &Arc<Gpu>) -> Result<View> {
        let view_of = |buffer: &Buffer| {
            let view = View {
                buffer: buffer.raw,
                address: buffer.address,
                on_host: buffer.pages.is_some(),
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

    fn end_privacy(&self) -> Result<()> {
        match self.is_private.swap(false, Relaxed) {
            true => Precedence::land_uploads(&self.buffer.gpu),
            false => Ok(()),
        }
    }
}

/// Takes the bytes of a copy from the host now, if the device can put off the rest. The caller's
/// queue is idle.
pub fn put_off_upload(gpu: &Arc<Gpu>, Transfer { from, to, rows }: Transfer) -> bool {
    let [source, target] = [from, to].map(|place| crate::ours::<Block>(&**place.memory));
    let pages = source.buffer.pages.as_ref();
    // An emulated device's own memory has pages too, but they lack what has been put off.
    let Some(pages) = pages.filter(|_| rows.count == 1 && !source.is_private.load(Relaxed)) else {
        return false;
    };
    // SAFETY: core checked the range, and no work that the copy follows can be writing it.
    let bytes = unsafe {
        std::slice::from_raw_parts(
            (pages.address + from.offset) as *const u8,
            rows.bytes as usize,
        )
    };
    let mut precedence = gpu.precedence.lock();
    Arc::ptr_eq(&target.buffer.gpu, gpu)
        && target.is_private.load(Relaxed)
        && precedence.put_off(gpu, target.buffer.raw, to.offset, bytes)
}

impl Drop for Block {
    fn drop(&mut self) {
        _ = self.end_privacy();
    }
}

impl zluda_hal::Memory for Block {
    fn address(&self) -> u64 {
        self.buffer.address
    }

    fn export(&self, _: std::ops::Range<u64>) -> Result<Export> {
        let exporter = self
            .exporter
            .as_ref()
            .expect("core exports only device memory from `allocate`");
        self.end_privacy()?;
        self.buffer.pieces.export(exporter)
    }
}
