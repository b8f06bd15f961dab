//! A command buffer with a pool of its own.

use crate::gpu::Gpu;
use ash::{prelude::VkResult, vk};

#[derive(Clone, Copy, Default)]
pub struct Commands {
    pool: vk::CommandPool,
    pub raw: vk::CommandBuffer,
}

impl Commands {
    pub fn new(device: &ash::Device, family: u32, level: vk::CommandBufferLevel) -> VkResult<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        // SAFETY: the device has queues of that family, and the pool is new.
        unsafe {
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .level(level)
                .command_buffer_count(1);
            let made = device.allocate_command_buffers(&info);
            let raw = made.inspect_err(|_| device.destroy_command_pool(pool, None))?[0];
            Ok(Commands { pool, raw })
        }
    }

    /// Replaces what it holds.
    ///
    /// # Safety
    /// It is not pending, and no other thread uses it.
    pub unsafe fn record(
        self,
        device: &ash::Device,
        flags: vk::CommandBufferUsageFlags,
        write: impl FnOnce(vk::CommandBuffer),
    ) -> VkResult<()> {
        let nothing = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default()
            .flags(flags)
            .inheritance_info(&nothing);
        // SAFETY: the caller vouches for it.
        unsafe {
            device.begin_command_buffer(self.raw, &info)?;
            write(self.raw);
            device.end_command_buffer(self.raw)
        }
    }

    /// # Safety
    /// This is the last use.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: it is not pending.
        unsafe { device.destroy_command_pool(self.pool, None) };
    }
}

impl Gpu {
    /// Gives work to the quietest lane, outside any of our queues, and waits for the fence that it signals.
    pub fn run_aside(
        &self,
        submit: impl FnOnce(vk::Queue, vk::Fence) -> VkResult<()>,
    ) -> zluda_hal::Result<()> {
        let lane = self.lanes.borrow();
        // SAFETY: the lane is locked while it takes the work, and the fence outlives that work.
        self.call(|device| unsafe {
            let fence = device.create_fence(&Default::default(), None)?;
            let queued = {
                let (_submitting, queue) = (self.submitting(), lane.lock());
                submit(*queue, fence)
            };
            let done = queued.and_then(|()| device.wait_for_fences(&[fence], true, u64::MAX));
            device.destroy_fence(fence, None);
            done
        })
    }
}
