//! What a function remembers for the launches of CUDA 3.

use crate::{
    Result,
    device::{MAX_BLOCK, MAX_THREADS_PER_BLOCK},
    valid,
};

const MAX_ARGUMENTS_SIZE: usize = 4096;

#[derive(Clone, Default)]
pub struct Stepwise {
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    /// At least `size` long.
    bytes: Vec<u8>,
    size: usize,
}

impl Stepwise {
    pub fn set_block(&mut self, block: [u32; 3]) -> Result {
        valid((0..3).all(|axis| (1..=MAX_BLOCK[axis]).contains(&block[axis])))?;
        valid(block.iter().product::<u32>() <= MAX_THREADS_PER_BLOCK).map(|()| self.block = block)
    }

    pub fn set_size(&mut self, size: usize) -> Result {
        self.write(size, &[]).map(|()| self.size = size)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result {
        let end = offset + bytes.len();
        valid(end <= MAX_ARGUMENTS_SIZE)?;
        self.bytes.resize(end.max(self.bytes.len()), 0);
        self.bytes[offset..end].copy_from_slice(bytes);
        Ok(())
    }

    pub fn arguments(&self) -> &[u8] {
        &self.bytes[..self.size]
    }
}
