//! Makes NVIDIA's driver notice what has happened while a kernel runs.
//!
//! The GPU caches host memory and drops that cache only when work is submitted, so a kernel that
//! spins on a flag never sees the host set it. And a wait on a semaphore never learns that a page
//! fault has ended the work; only a wait for a whole queue does. An empty batch on a queue of its
//! own deals with both, and makes new code take effect: see [`crate::gpu::Gpu::load_code`].

use crate::commands::Commands;
use ash::{prelude::VkResult, vk};

pub struct Nudger {
    queue: vk::Queue,
    commands: Commands,
}

impl Nudger {
    /// # Safety
    /// The device has that queue, and nothing else uses it.
    pub unsafe fn new(device: &ash::Device, family: u32, index: u32) -> VkResult<Self> {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::HOST_WRITE)
            .dst_access_mask(vk::AccessFlags::SHADER_READ)];
        let (host, compute) = (
            vk::PipelineStageFlags::HOST,
            vk::PipelineStageFlags::COMPUTE_SHADER,
        );
        let commands = Commands::new(device, family, vk::CommandBufferLevel::PRIMARY)?;
        // SAFETY: the caller vouches for the queue, and the rest is made here.
        unsafe {
            commands.record(device, Default::default(), |raw| {
                device.cmd_pipeline_barrier(
                    raw,
                    host,
                    compute,
                    Default::default(),
                    &barrier,
                    &[],
                    &[],
                );
            })?;
            let queue = device.get_device_queue(family, index);
            Ok(Nudger { queue, commands })
        }
    }

    /// Keeps the guard only until the batch has been submitted.
    pub fn nudge<Guard>(&mut self, device: &ash::Device, submitting: Guard) -> VkResult<()> {
        let commands = [self.commands.raw];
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
        unsafe { self.commands.destroy(device) };
    }
}
