//! Virtual memory: a range of addresses is a sparse buffer, and mapping binds memory to it.

use super::{
    Block, Buffer, Sharing, buffer,
    pieces::{Pieces, Source},
    sharing::check_origin,
};
use crate::{adapter::Adapter, gpu::Gpu};
use ash::vk;
use std::sync::Arc;
use zluda_hal::{self as hal, Error, Export, GRANULE, Grant, Import, Memory, MemoryKind, Result};

/// Programs reserve this much at once, or a little more than the device has.
const USUAL_RANGE: u64 = 32 << 30;

pub struct VirtualMemory {
    gpu: Arc<Gpu>,
    sharing: Sharing,
    /// Says whether ranges and pages are made for export.
    source: Source,
    memory_types: u32,
}

impl VirtualMemory {
    pub fn is_offered_by(adapter: &Adapter) -> bool {
        let features = adapter.features(&adapter.extensions()).core;
        let binds = |(_, family): (_, vk::QueueFamilyProperties)| {
            family.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING)
        };
        let needed = [
            features.sparse_binding,
            features.sparse_residency_buffer,
            features.sparse_residency_aliased,
        ];
        !needed.contains(&vk::FALSE) && adapter.queue_family().is_some_and(binds)
    }

    /// For a device that offers it. `None` if its pages are too large.
    pub fn new(gpu: &Arc<Gpu>, sharing: &Sharing) -> Option<Self> {
        let source = if sharing.has_ranges {
            Source::Exportable
        } else {
            Source::Device
        };
        let mut needs = vk::MemoryRequirements2::default();
        buffer::describe(gpu, GRANULE, buffer::RANGE, &source, |info| {
            let info = vk::DeviceBufferMemoryRequirements::default().create_info(info);
            // SAFETY: the device has the features for such a buffer.
            unsafe {
                gpu.raw
                    .get_device_buffer_memory_requirements(&info, &mut needs)
            };
        });
        let needs = needs.memory_requirements;
        GRANULE.is_multiple_of(needs.alignment).then(|| Self {
            gpu: gpu.clone(),
            sharing: sharing.clone(),
            source,
            memory_types: needs.memory_type_bits,
        })
    }

    fn pages(&self, size: u64, source: Source) -> Result<Arc<dyn hal::Pages>> {
        let mut pieces = Pieces::none(&self.gpu, source);
        let needs = vk::MemoryRequirements::default().size(size);
        pieces.allocate(needs.memory_type_bits(self.memory_types))?;
        let sharing = self.sharing.clone();
        Ok(Arc::new(Pages { pieces, sharing }))
    }
}

impl hal::VirtualMemory for VirtualMemory {
    fn has_large_ranges(&self) -> bool {
        let info = &self.gpu.info;
        info.emulated || self.gpu.max_buffer >= 2 * USUAL_RANGE.max(info.total_memory)
    }

    fn exports_pages(&self) -> bool {
        self.sharing.has_ranges
    }

    fn reserve(&self, size: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(Block::around(Buffer::range(
            &self.gpu,
            size,
            self.source.clone(),
        )?)?))
    }

    fn create(&self, _: MemoryKind, size: u64) -> Result<Arc<dyn hal::Pages>> {
        self.pages(size, self.source.clone())
    }

    fn import_pages(&self, import: Import) -> Result<Arc<dyn hal::Pages>> {
        check_origin(&self.gpu, &import)?;
        self.pages(
            import.size,
            Source::Imported(import.export.descriptors.into()),
        )
    }

    fn map(
        &self,
        pages: &Arc<dyn hal::Pages>,
        range: &Arc<dyn Memory>,
        address: u64,
    ) -> Result<Box<dyn hal::Mapping>> {
        let pages = hal::ours_to_keep::<Pages>(pages.clone());
        let range = hal::ours_to_keep::<Block>(range.clone());
        if !Arc::ptr_eq(&range.buffer.gpu, &self.gpu) {
            let what =
                "mapping memory at addresses that were reserved while another device was current";
            return Err(Error::Unsupported(what.into()));
        }
        let offset = address - range.buffer.address;
        pages.pieces.bind(range.buffer.raw, offset)?;
        Ok(Box::new(Mapping {
            pages,
            range,
            offset,
        }))
    }
}

struct Pages {
    pieces: Pieces,
    sharing: Sharing,
}

impl hal::Pages for Pages {
    fn export(&self) -> Result<Export> {
        self.pieces.export(&self.sharing.instance)
    }
}

struct Mapping {
    pages: Arc<Pages>,
    range: Arc<Block>,
    offset: u64,
}

impl hal::Mapping for Mapping {
    /// What is bound can be read and written, and no other device can reach it.
    fn allow(&self, _: &[Grant]) -> Result<()> {
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // If the device is lost, that shows in the next call.
        _ = self.pages.pieces.unbind(self.range.buffer.raw, self.offset);
    }
}
