//! Vulkan's allocations: one, or several where one would be too large.

use super::mapping::Mapping;
use crate::{gpu::Gpu, instance::Instance};
use ash::{
    khr,
    vk::{self, ExternalMemoryHandleTypeFlags as HandleType, MemoryPropertyFlags as Property},
};
use std::{
    ffi::c_void,
    os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd},
    sync::Arc,
};
use zluda_hal::{Error, Export, Result};

/// The size of the allocations that make up memory too large for one.
const PIECE_SIZE: u64 = 1 << 30;

#[derive(Clone)]
pub enum Source {
    Device,
    /// The same, for other processes too.
    Exportable,
    /// Another process's, with a descriptor for each piece.
    Imported(Arc<[OwnedFd]>),
    Host(Arc<Mapping>),
}

impl Source {
    /// What a buffer has to be made for.
    pub fn handle_type(&self) -> HandleType {
        match self {
            Self::Device => HandleType::empty(),
            Self::Exportable | Self::Imported(_) => HandleType::OPAQUE_FD,
            Self::Host(_) => HandleType::HOST_ALLOCATION_EXT,
        }
    }

    /// Imported pages cannot be pieced together, but a driver may take more than it promises.
    pub fn needs_pieces(&self, gpu: &Gpu, size: u64) -> bool {
        size > gpu.max_allocation && !matches!(self, Self::Host(_))
    }
}

pub struct Pieces {
    gpu: Arc<Gpu>,
    pub source: Source,
    /// Each with its offset and size.
    pub all: Vec<vk::SparseMemoryBind>,
}

impl Pieces {
    pub fn none(gpu: &Arc<Gpu>, source: Source) -> Self {
        Self {
            gpu: gpu.clone(),
            source,
            all: Vec::new(),
        }
    }

    pub fn allocate(&mut self, needs: vk::MemoryRequirements) -> Result<()> {
        let is_split = self.source.needs_pieces(&self.gpu, needs.size);
        let step = if is_split { PIECE_SIZE } else { needs.size };
        for offset in (0..needs.size).step_by(step as usize) {
            let size = step.min(needs.size - offset);
            let memory = self.allocate_next(size, needs.memory_type_bits)?;
            let piece = vk::SparseMemoryBind::default().resource_offset(offset);
            self.all.push(piece.size(size).memory(memory));
        }
        Ok(())
    }

    /// Makes memory of one of those types.
    fn allocate_next(&self, size: u64, mut types: u32) -> Result<vk::DeviceMemory> {
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let handle_type = self.source.handle_type();
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(handle_type);
        let mut import = vk::ImportMemoryFdInfoKHR::default().handle_type(handle_type);
        let mut host = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(handle_type);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .push_next(&mut flags);
        let (mut wanted, mut descriptor) = (Property::DEVICE_LOCAL, None);
        match &self.source {
            Source::Device => {}
            Source::Exportable => info = info.push_next(&mut export),
            Source::Imported(descriptors) => {
                let own = descriptors.get(self.all.len());
                let own =
                    own.ok_or_else(|| Error::InvalidValue("an export is incomplete".into()))?;
                import.fd = descriptor.insert(own.try_clone()?).as_raw_fd();
                info = info.push_next(&mut import);
            }
            Source::Host(pages) => {
                host.p_host_pointer = pages.address as *mut c_void;
                types &= self.importable_types(host.p_host_pointer)?;
                wanted = Property::HOST_VISIBLE | Property::HOST_COHERENT;
                info = info.push_next(&mut host);
            }
        }
        // Of two types that fit, Vulkan lists the faster or the plainer first.
        let fits = |&(index, ty): &(u32, &vk::MemoryType)| {
            types >> index & 1 == 1 && ty.property_flags.contains(wanted)
        };
        let found = (0..)
            .zip(self.gpu.memory.memory_types_as_slice())
            .find(fits);
        let missing = || Error::Backend(format!("no memory type is {wanted:?}"));
        info.memory_type_index = found.ok_or_else(missing)?.0;
        // SAFETY: imported pages are aligned, and outlive the memory. An imported descriptor is of
        // memory that this driver made in the same way.
        let allocate = |device: &ash::Device| match unsafe { device.allocate_memory(&info, None) } {
            // How drivers say that they could not pin the pages.
            Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE) if descriptor.is_none() => {
                Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY)
            }
            result => result,
        };
        let memory = self.gpu.call(allocate)?;
        // It is the driver's now.
        _ = descriptor.map(IntoRawFd::into_raw_fd);
        Ok(memory)
    }

    fn importable_types(&self, pointer: *mut c_void) -> Result<u32> {
        let mut properties = vk::MemoryHostPointerPropertiesEXT::default();
        let query = self.gpu.host_import.get_memory_host_pointer_properties_ext;
        // SAFETY: the pointer is the start of a mapped page.
        self.gpu.call(|device| unsafe {
            query(
                device.handle(),
                self.source.handle_type(),
                pointer,
                &mut properties,
            )
            .result()
        })?;
        Ok(properties.memory_type_bits)
    }

    /// Puts them at an offset in a sparse buffer, and waits until they are there.
    pub fn bind(&self, buffer: vk::Buffer, offset: u64) -> Result<()> {
        self.rebind(buffer, |piece| {
            piece.resource_offset(offset + piece.resource_offset)
        })
    }

    pub fn unbind(&self, buffer: vk::Buffer, offset: u64) -> Result<()> {
        let nothing = vk::DeviceMemory::null();
        self.rebind(buffer, |piece| {
            piece
                .resource_offset(offset + piece.resource_offset)
                .memory(nothing)
        })
    }

    fn rebind(
        &self,
        buffer: vk::Buffer,
        place: impl Fn(vk::SparseMemoryBind) -> vk::SparseMemoryBind,
    ) -> Result<()> {
        let binds: Vec<_> = self.all.iter().copied().map(place).collect();
        let buffers = [vk::SparseBufferMemoryBindInfo::default()
            .buffer(buffer)
            .binds(&binds)];
        let info = [vk::BindSparseInfo::default().buffer_binds(&buffers)];
        // SAFETY: the queue is locked.
        (self.gpu).run_aside(|queue, fence| unsafe {
            self.gpu.raw.queue_bind_sparse(queue, &info, fence)
        })
    }

    pub fn export(&self, instance: &Instance) -> Result<Export> {
        match &self.source {
            Source::Exportable => {}
            Source::Host(pages) if let Some(file) = &pages.file => {
                return Ok(file.try_clone()?.into());
            }
            _ => {
                return Err(Error::Unsupported(
                    "exporting so large an allocation from this GPU".into(),
                ));
            }
        }
        let exporter = khr::external_memory_fd::Device::new(&instance.raw, &self.gpu.raw);
        let export = |piece: &vk::SparseMemoryBind| {
            let info = vk::MemoryGetFdInfoKHR::default().memory(piece.memory);
            let info = info.handle_type(HandleType::OPAQUE_FD);
            // SAFETY: the memory was made for this, and each call gives a new descriptor.
            self.gpu
                .call(|_| unsafe { Ok(OwnedFd::from_raw_fd(exporter.get_memory_fd(&info)?)) })
        };
        Ok(Export {
            descriptors: self.all.iter().map(export).collect::<Result<_>>()?,
            offset: 0,
        })
    }
}

impl Drop for Pieces {
    fn drop(&mut self) {
        // SAFETY: owners drop them only when no queued work uses them.
        self.gpu.destroy(|device| unsafe {
            for piece in &self.all {
                device.free_memory(piece.memory, None);
            }
        });
    }
}
