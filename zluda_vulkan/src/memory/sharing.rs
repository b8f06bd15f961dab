//! Device memory that other processes can attach to.

use super::{Block, Buffer, Mapping, buffer, pieces::Source};
use crate::{adapter::Adapter, gpu::Gpu, instance::Instance};
use ash::{
    khr,
    vk::{self, BufferCreateFlags as Flags, ExternalMemoryFeatureFlags as Feature},
};
use std::sync::Arc;
use zluda_hal::{Error, Import, Result};

/// What the driver can export.
#[derive(Clone)]
pub struct Sharing {
    pub instance: Arc<Instance>,
    pub has_plain_buffers: bool,
    has_pieced_buffers: bool,
    pub has_ranges: bool,
}

impl Sharing {
    pub fn of(adapter: &Adapter) -> Self {
        let has_descriptors = adapter.extensions().has(khr::external_memory_fd::NAME);
        let works = |flags| {
            let info = vk::PhysicalDeviceExternalBufferInfo::default()
                .flags(flags)
                .usage(buffer::USAGE)
                .handle_type(Source::Exportable.handle_type());
            let (instance, mut found) = (&adapter.instance.raw, Default::default());
            // SAFETY: the device is this instance's.
            unsafe {
                instance.get_physical_device_external_buffer_properties(
                    adapter.raw,
                    &info,
                    &mut found,
                )
            };
            let features = found.external_memory_properties.external_memory_features;
            has_descriptors
                && features.contains(Feature::EXPORTABLE | Feature::IMPORTABLE)
                && !features.contains(Feature::DEDICATED_ONLY)
        };
        Self {
            instance: adapter.instance.clone(),
            has_plain_buffers: adapter.is_emulated() || works(Flags::empty()),
            has_pieced_buffers: works(Flags::SPARSE_BINDING),
            has_ranges: works(buffer::RANGE),
        }
    }

    /// A block of device memory, exportable if it can be.
    pub fn allocate(&self, gpu: &Arc<Gpu>, size: u64) -> Result<Block> {
        let is_exportable = match Source::Device.needs_pieces(gpu, size) {
            true => self.has_pieced_buffers,
            false => self.has_plain_buffers,
        };
        let source = if gpu.info.emulated {
            Source::Host(Arc::new(Mapping::of_file(
                zluda_hal::memory_file(size)?.into(),
                size,
            )?))
        } else if is_exportable {
            Source::Exportable
        } else {
            Source::Device
        };
        let mut block = Block::around(Buffer::new(gpu, size, source)?)?;
        block.exporter = Some(self.instance.clone());
        block.is_private = true.into();
        Ok(block)
    }
}

/// Only the device that made a descriptor understands it.
pub fn check_origin(gpu: &Gpu, import: &Import) -> Result<()> {
    match import.device == gpu.info.uuid {
        true => Ok(()),
        false => Err(Error::Unsupported(
            "importing the memory of another GPU through Vulkan".into(),
        )),
    }
}

pub fn import(gpu: &Arc<Gpu>, mut import: Import) -> Result<Block> {
    check_origin(gpu, &import)?;
    let source = match gpu.info.emulated {
        true => Source::Host(Arc::new(Mapping::of_file(
            import.export.descriptors.remove(0),
            import.size,
        )?)),
        false => Source::Imported(import.export.descriptors.into()),
    };
    Block::around(Buffer::new(gpu, import.size, source)?)
}
