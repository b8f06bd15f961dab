//! How many blocks a multiprocessor of compute capability 8.0 would hold.
//!
//! Programs use this to size their grids. A cooperative launch of so many blocks has to work, so
//! for a kernel whose blocks may wait for each other it is also bounded by what the backend holds.

use super::Function;
use crate::{
    Error, Result,
    device::{
        MAX_BLOCKS_PER_MULTIPROCESSOR, MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_MULTIPROCESSOR,
        RESERVED_SHARED_MEMORY_PER_BLOCK, WARP_SIZE,
    },
    valid,
};

const SHARED_MEMORY_GRANULE: u32 = 128;

fn positive(number: i32) -> Result<u32> {
    u32::try_from(number)
        .ok()
        .filter(|&number| number > 0)
        .ok_or(Error::INVALID_VALUE)
}

impl Function {
    pub fn active_blocks(&self, block_size: i32, dynamic_shared: usize) -> Result<u32> {
        let threads = positive(block_size)?;
        if threads > MAX_THREADS_PER_BLOCK
            || dynamic_shared > self.max_dynamic_shared_memory()? as usize
        {
            return Ok(0);
        }
        let shared = self.describe().static_shared_memory()? + dynamic_shared as u32;
        let footprint =
            (shared + RESERVED_SHARED_MEMORY_PER_BLOCK).next_multiple_of(SHARED_MEMORY_GRANULE);
        let by_memory = self
            .module
            .context
            .device
            .shared_memory_per_multiprocessor()
            / footprint;
        let by_threads = MAX_THREADS_PER_MULTIPROCESSOR / threads.next_multiple_of(WARP_SIZE);
        let by_backend = self.resident_blocks(threads, dynamic_shared as u32)?;
        Ok(by_backend.min(by_threads).min(by_memory))
    }

    fn resident_blocks(&self, threads: u32, dynamic_shared: u32) -> Result<u32> {
        let (device, lowered) = (self.module.context.device, self.lowered()?);
        if !device.info.cooperative_launch || !lowered.blocks_may_wait() {
            return Ok(MAX_BLOCKS_PER_MULTIPROCESSOR);
        }
        let blocks = lowered
            .program(device)?
            .resident_blocks(threads, dynamic_shared);
        Ok(device.observe(blocks)?.min(MAX_BLOCKS_PER_MULTIPROCESSOR))
    }

    /// The grid that fills the device, and the largest block that keeps the most threads active.
    pub fn best_block_size(
        &self,
        limit: i32,
        dynamic_shared: impl Fn(i32) -> usize,
    ) -> Result<(u32, u32)> {
        let most = self.describe().max_threads();
        let limit = if limit == 0 {
            most
        } else {
            positive(limit)?.min(most)
        };
        let (mut best_blocks, mut best_size) = (0, 0);
        for warps in (1..=limit.div_ceil(WARP_SIZE)).rev() {
            let size = limit.min(warps * WARP_SIZE);
            let blocks = self.active_blocks(size as i32, dynamic_shared(size as i32))?;
            if blocks * size > best_blocks * best_size {
                (best_blocks, best_size) = (blocks, size);
            }
            if best_blocks * best_size == MAX_THREADS_PER_MULTIPROCESSOR {
                break;
            }
        }
        Ok((
            best_blocks * self.module.context.device.info.multiprocessors,
            best_size,
        ))
    }

    /// The dynamic shared memory that each block can have while so many are active.
    pub fn available_dynamic_shared_memory(&self, blocks: i32, block_size: i32) -> Result<u32> {
        let blocks = positive(blocks)?;
        valid(blocks <= self.active_blocks(block_size, 0)?)?;
        let share = self
            .module
            .context
            .device
            .shared_memory_per_multiprocessor()
            / blocks;
        let dynamic = (share - share % SHARED_MEMORY_GRANULE)
            .saturating_sub(self.describe().static_shared_memory()?);
        Ok(dynamic.min(self.max_dynamic_shared_memory()?))
    }
}
