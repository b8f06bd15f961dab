//! A block of memory, and where it is.

use crate::Allocation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// On the device with this identity.
    Device(usize),
    /// On the host, where devices of this family reach it.
    Host(usize),
}

pub struct Block {
    pub allocation: Allocation,
    pub home: Home,
}

impl zluda_hal::Memory for Block {
    fn address(&self) -> u64 {
        self.allocation.address
    }
}
