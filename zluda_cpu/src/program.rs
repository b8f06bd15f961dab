//! A kernel, and its machine code for the block sizes seen so far.

use crate::abi::Entry;
use std::sync::{Arc, atomic::AtomicU64};
use zluda_hal::{Error, Program, Result};
use zluda_ptx::Kernel;

pub struct CpuProgram {
    kernel: Arc<Kernel>,
}

pub struct Variant {
    pub entry: Entry,
    pub workspace_size: usize,
    pub may_wait: bool,
    pub block_nanoseconds: AtomicU64,
}

impl Program for CpuProgram {}

impl CpuProgram {
    pub fn new(kernel: Arc<Kernel>) -> Self {
        Self { kernel }
    }

    pub fn variant(&self, _block: [u32; 3]) -> Result<Arc<Variant>> {
        Err(Error::Unsupported(format!(
            "launching {} on the CPU",
            self.kernel.name
        )))
    }
}
