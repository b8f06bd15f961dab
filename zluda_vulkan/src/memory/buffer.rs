//! A Vulkan buffer with a device address, and the memory behind it.

use super::mapping::Mapping;
use crate::gpu::Gpu;
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};
use std::{ffi::c_void, sync::Arc};
use zluda_hal::{Error, Result};

const HOST_PAGES: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

/// The size of the allocations that make up a buffer too large for one.
const PIECE_SIZE: u64 = 1 << 30;

pub struct Buffer {
    pub gpu: Arc<Gpu>,
    pub raw: vk::Buffer,
    pub address: u64,
    pub size: u64,
    pieces: Vec<vk::DeviceMemory>,
    /// The host's pages, if those are what the buffer holds.
    pub pages: Option<Arc<Mapping>>,
}

impl Buffer {
    pub fn on_device(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        Self::new(gpu, size, None)
    }

    /// Zeroed, and coherent with the host.
    pub fn on_host(gpu: &Arc<Gpu>, size: u64) -> Result<Self> {
        Self::import(
            gpu,
            Arc::new(Mapping::pages(size).ok_or(Error::OutOfMemory)?),
        )
    }

    pub fn import(gpu: &Arc<Gpu>, pages: Arc<Mapping>) -> Result<Self> {
        Self::new(gpu, pages.size, Some(pages))
    }

    /// A buffer like this one, over the same host pages if it has any.
    pub fn another(&self) -> Result<Self> {
        Self::new(&self.gpu, self.size, self.pages.clone())
    }

    fn new(gpu: &Arc<Gpu>, size: u64, pages: Option<Arc<Mapping>>) -> Result<Self> {
        if size > gpu.max_buffer || pages.is_none() && size > gpu.info.total_memory {
            return Err(Error::OutOfMemory);
        }
        // Imported pages cannot be pieced together, but a driver may take more than it promises.
        let sparse = size > gpu.max_allocation && pages.is_none();
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        if gpu.conditional.is_some() {
            usage |= Usage::CONDITIONAL_RENDERING_EXT;
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST_PAGES);
        let mut info = vk::BufferCreateInfo::default().size(size).usage(usage);
        if sparse {
            info = info.flags(vk::BufferCreateFlags::SPARSE_BINDING);
        }
        if pages.is_some() {
            info = info.push_next(&mut external);
        }
        // SAFETY: the size is within the device's limits.
        let raw = gpu.call(|device| unsafe { device.create_buffer(&info, None) })?;
        let mut buffer = Buffer {
            gpu: gpu.clone(),
            raw,
            address: 0,
            size,
            pieces: Vec::new(),
            pages,
        };

        // SAFETY: the buffer is this device's.
        let needs = unsafe { gpu.raw.get_buffer_memory_requirements(raw) };
        if sparse {
            buffer.bind_pieces(needs)?;
        } else {
            let memory = buffer.allocate(needs.size, needs.memory_type_bits)?;
            // SAFETY: the memory meets the buffer's needs.
            gpu.call(|device| unsafe { device.bind_buffer_memory(raw, memory, 0) })?;
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(raw);
        // SAFETY: the buffer is bound, and was created for this.
        buffer.address = unsafe { gpu.raw.get_buffer_device_address(&info) };
        Ok(buffer)
    }

    /// Makes memory for the buffer, of one of those types.
    fn allocate(&mut self, size: u64, mut types: u32) -> Result<vk::DeviceMemory> {
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_PAGES);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .push_next(&mut flags);
        let mut wanted = Property::DEVICE_LOCAL;
        if let Some(pages) = &self.pages {
            import.p_host_pointer = pages.address as *mut c_void;
            types &= self.importable_types(import.p_host_pointer)?;
            wanted = Property::HOST_VISIBLE | Property::HOST_COHERENT;
            info = info.push_next(&mut import);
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
        // SAFETY: imported pages are aligned, and outlive the memory.
        let memory =
            self.gpu.call(
                |device| match unsafe { device.allocate_memory(&info, None) } {
                    // How drivers say that they could not pin the pages.
                    Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE) => {
                        Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY)
                    }
                    result => result,
                },
            )?;
        self.pieces.push(memory);
        Ok(memory)
    }

    fn importable_types(&self, pointer: *mut c_void) -> Result<u32> {
        let mut properties = vk::MemoryHostPointerPropertiesEXT::default();
        let query = self.gpu.host_import.get_memory_host_pointer_properties_ext;
        // SAFETY: the pointer is the start of a mapped page.
        self.gpu.call(|device| unsafe {
            query(device.handle(), HOST_PAGES, pointer, &mut properties).result()
        })?;
        Ok(properties.memory_type_bits)
    }

    fn bind_pieces(&mut self, needs: vk::MemoryRequirements) -> Result<()> {
        let piece = |offset| {
            let size = PIECE_SIZE.min(needs.size - offset);
            let memory = self.allocate(size, needs.memory_type_bits)?;
            Ok(vk::SparseMemoryBind::default()
                .resource_offset(offset)
                .size(size)
                .memory(memory))
        };
        let offsets = (0..needs.size).step_by(PIECE_SIZE as usize);
        let binds = offsets.map(piece).collect::<Result<Vec<_>>>()?;
        let buffers = [vk::SparseBufferMemoryBindInfo::default()
            .buffer(self.raw)
            .binds(&binds)];
        let info = [vk::BindSparseInfo::default().buffer_binds(&buffers)];
        let lane = self.gpu.lanes.borrow();
        // SAFETY: the lane is locked while it takes the work, and the fence outlives that work.
        self.gpu.call(|device| unsafe {
            let fence = device.create_fence(&Default::default(), None)?;
            let queued = device.queue_bind_sparse(*lane.lock(), &info, fence);
            let bound = queued.and_then(|()| device.wait_for_fences(&[fence], true, u64::MAX));
            device.destroy_fence(fence, None);
            bound
        })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: owners drop a buffer only when no queued work uses it.
        self.gpu.destroy(|device| unsafe {
            device.destroy_buffer(self.raw, None);
            for &memory in &self.pieces {
                device.free_memory(memory, None);
            }
        });
    }
}
