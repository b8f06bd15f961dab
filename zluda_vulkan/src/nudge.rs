//! Makes NVIDIA's driver notice what has happened while a kernel runs.
//!
//! The GPU caches host memory and drops that cache only when work is submitted, so a kernel that
//! spins on a flag never sees the host set it. And a wait on a semaphore never learns that a page
//! fault has ended the work; only a wait for a whole queue does. An empty batch on a queue of its
//! own deals with both, and makes new code take effect: see [`crate::gpu::Gpu::load_code`].

use ash::{prelude::VkResult, vk};

pub struct Nudger {
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl Nudger {
    /// # Safety
    /// The device has that queue, and nothing else uses it.
    pub unsafe fn new(device: &ash::Device, family: u32, index: u32) -> VkResult<Self> {
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::HOST_WRITE)
            .dst_access_mask(vk::AccessFlags::SHADER_READ)];
        let (host, compute) = (
            vk::PipelineStageFlags::HOST,
            vk::PipelineStageFlags::COMPUTE_SHADER,
        );
        // SAFETY: the caller vouches for the queue, and the rest is made here.
        unsafe {
            let pool = device.create_command_pool(&pool_info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_pipeline_barrier(
                commands,
                host,
                compute,
                Default::default(),
                &barrier,
                &[],
                &[],
            );
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(family, index);
            Ok(Nudger {
                queue,
                pool,
                commands,
            })
        }
    }

    /// Keeps the guard only until the batch has been submitted.
    pub fn nudge<Guard>(&mut self, device: &ash::Device, submitting: Guard) -> VkResult<()> {
        let commands = [self.commands];
        let info = [vk::SubmitInfo::default().command_buffers(&commands)];
        // SAFETY: `&mut self` guards the queue, which is idle again afterwards.
        unsafe {
            device.queue_submit(self.queue, &info, vk::Fence::null())?;
            drop(submitting);
            device.queue_wait_idle(self.queue)
        }
    }

    /// # Safety
    /// This is the last use.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: no nudge is pending.
        unsafe { device.destroy_command_pool(self.pool, None) };
    }
}
