//! A kernel, and its machine code for the launches seen so far.

use crate::{
    codegen::{Block, Options},
    compiler::{Compiler, Variant},
    host,
    runtime::{largest_block_size, lock, reset_float_mode},
};
use std::sync::{Arc, Mutex};
use zluda_hal::{Program, Result};
use zluda_ptx::{Kernel, with_compiler_stack};

/// Past this many variants, further block sizes share code that takes any.
const SPECIALIZED_VARIANTS: usize = 6;

pub struct CpuProgram {
    compiler: Arc<Compiler>,
    kernel: Arc<Kernel>,
    variants: Mutex<Vec<(Options, Arc<Variant>)>>,
}

impl Program for CpuProgram {
    /// Each block gets a thread of its own.
    fn resident_blocks(&self, _: u32, _: u32) -> Result<u32> {
        Ok(u32::MAX)
    }
}

impl CpuProgram {
    pub fn new(compiler: Arc<Compiler>, kernel: Arc<Kernel>) -> Self {
        let variants = Mutex::default();
        Self {
            compiler,
            kernel,
            variants,
        }
    }

    /// Compiles at the first launch of its kind, and allocates nothing afterwards.
    pub fn variant(&self, grid: [u32; 3], block: [u32; 3]) -> Result<Arc<Variant>> {
        let options = |block| Options {
            isa: self.compiler.isa,
            block,
            reach: reach(largest_block_size()),
            streaming_size: host::streaming_size(),
            width: None,
        };
        let general = if block[1..] == [1, 1] {
            Block::AnyRow
        } else {
            Block::Any
        };
        let specific = Some(Block::Fixed(block)).filter(|it| grid[0] <= it.max_grid_x());
        let mut variants = lock(&self.variants);
        let find = |block| variants.iter().find(|(key, _)| *key == options(block));
        let has_room = variants.len() < SPECIALIZED_VARIANTS;
        let block = specific
            .filter(|&it| has_room || find(it).is_some())
            .unwrap_or(general);
        if let Some((_, variant)) = find(block) {
            return Ok(variant.clone());
        }
        let options = options(block);
        let variant = Arc::new(with_compiler_stack(|| {
            reset_float_mode();
            self.compiler.kernel(&self.kernel, options)?.load()
        })?);
        variants.retain(|(key, _)| key.reach == options.reach);
        variants.push((options, variant.clone()));
        Ok(variant)
    }
}

/// Rounds up to one less than a power of two, so that growing memory seldom means compiling anew.
fn reach(size: u64) -> u32 {
    // The margin covers the distances among a gang's lanes.
    let multiples = ((size + size / 64) >> 32) as u32;
    (multiples + 1).next_power_of_two() - 1
}
