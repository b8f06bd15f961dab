//! Small writes to device memory that wait on the host until the device next has work.
//!
//! Nothing but that work can tell, and a round trip for each would take ten microseconds or more.

use crate::{commands::Commands, gpu::Gpu};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use std::ops::Range;
use zluda_hal::Result;

/// The bytes travel in the command buffer, which is slow for more.
const LARGEST: usize = 16 << 10;
const MOST_BYTES: usize = 64 << 10;
const MOST_WRITES: usize = 32;

#[derive(Default)]
pub struct Uploads {
    /// No two overlap.
    writes: Vec<Write>,
    bytes: Vec<u8>,
    commands: Commands,
}

struct Write {
    to: vk::Buffer,
    place: Range<u64>,
    /// Its part of all bytes.
    part: Range<usize>,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let level = vk::CommandBufferLevel::PRIMARY;
        Ok(Uploads {
            commands: gpu.call(|device| Commands::new(device, gpu.lanes.family, level))?,
            ..Self::default()
        })
    }

    /// Tells whether it took the write.
    pub fn add(&mut self, to: vk::Buffer, offset: u64, bytes: &[u8]) -> bool {
        let (place, start) = (offset..offset + bytes.len() as u64, self.bytes.len());
        if bytes.len() > LARGEST || !(place.start | place.end).is_multiple_of(4) {
            return false;
        }
        let overlaps =
            |it: &&Write| it.to == to && it.place.start < place.end && place.start < it.place.end;
        match self.writes.iter().find(overlaps) {
            Some(earlier) if earlier.place == place => {
                self.bytes[earlier.part.clone()].copy_from_slice(bytes);
            }
            None if self.writes.len() < MOST_WRITES && start + bytes.len() <= MOST_BYTES => {
                self.bytes.extend(bytes);
                let part = start..self.bytes.len();
                self.writes.push(Write { to, place, part });
            }
            _ => return false,
        }
        true
    }

    /// Gives the commands for the writes, if there are any.
    ///
    /// # Safety
    /// The last such commands have finished, unless there are none.
    pub unsafe fn record(&mut self, gpu: &Gpu) -> Result<Option<vk::CommandBuffer>> {
        if self.writes.is_empty() {
            return Ok(None);
        }
        let later = Access::SHADER_READ
            | Access::SHADER_WRITE
            | Access::TRANSFER_READ
            | Access::TRANSFER_WRITE;
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_access_mask(later)];
        let (before, after) = (Stage::TRANSFER, Stage::TRANSFER | Stage::COMPUTE_SHADER);
        // SAFETY: each write is aligned, and within the command's limit.
        let write = |raw| unsafe {
            for Write { to, place, part } in &self.writes {
                (gpu.raw).cmd_update_buffer(raw, *to, place.start, &self.bytes[part.clone()]);
            }
            (gpu.raw).cmd_pipeline_barrier(
                raw,
                before,
                after,
                Default::default(),
                &barrier,
                &[],
                &[],
            );
        };
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        // SAFETY: `&mut self` guards the commands.
        gpu.call(|device| unsafe { self.commands.record(device, once, write) })?;
        Ok(Some(self.commands.raw))
    }

    pub fn clear(&mut self) {
        self.writes.clear();
        self.bytes.clear();
    }

    /// # Safety
    /// This is the last use, and the device is idle.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller vouches for it.
        unsafe { self.commands.destroy(device) };
    }
}
