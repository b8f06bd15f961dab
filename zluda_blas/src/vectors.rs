//! Launches the kernels that reduce vectors, and those that change two at once.

use crate::{
    error::*,
    kernels::{
        Kernel, blocks_for,
        pairs::{self, Change},
        reduction::{self, Reduction, STATE_SIZE},
    },
    matrix::*,
    queue::Queue,
};

/// A thread gets at least so many elements before the work spreads over more blocks.
const FEWEST_ELEMENTS: i64 = 16;
const BLOCKS_PER_MULTIPROCESSOR: i64 = 8;

pub fn change(
    change: Change,
    vectors: [Matrix; 2],
    length: i64,
    scalars: &[Scalar],
    queue: &Queue,
) -> Result {
    let kernel = pairs::Kernel {
        vectors: vectors.map(Matrix::form),
        change,
    };
    let arguments = pairs::Arguments {
        vectors: vectors.map(|vector| vector.place),
        length,
        scalars: std::array::from_fn(|index| {
            scalars.get(index).map(|it| it.source).unwrap_or_default()
        }),
    };
    queue.launch(
        Kernel::Pairs(kernel),
        [blocks_for(length), 1, 1],
        &arguments,
    )
}

pub struct Reducing {
    pub reduction: Reduction,
    /// Only a dot product reads the second.
    pub vectors: [Matrix; 2],
    pub length: i64,
    pub result: Type,
}

impl Reducing {
    /// Leaves the result at an address on the device, or waits for it at one on the host.
    ///
    /// # Safety
    /// An address on the host has room for the result.
    pub unsafe fn run(&self, address: u64, is_on_device: bool, queue: &Queue) -> Result {
        let most = BLOCKS_PER_MULTIPROCESSOR * queue.device.multiprocessors;
        let blocks = (blocks_for(self.length) / FEWEST_ELEMENTS).clamp(1, most);
        let size = (blocks * STATE_SIZE) as usize;
        let scratch = match is_on_device {
            true if blocks == 1 => None,
            true => queue.spare_scratch(size)?,
            false => Some(queue.scratch(size)?),
        };
        let (blocks, states) = scratch.as_ref().map_or((1, 0), |it| (blocks, it.address));
        let launch = |reads_states, length, blocks| {
            let kernel = reduction::Kernel {
                reduction: self.reduction,
                vector: self.vectors[0].form(),
                result: self.result,
                reads_states,
                writes_states: blocks > 1,
            };
            let result = if is_on_device { address } else { states };
            let arguments = reduction::Arguments {
                vectors: self.vectors.map(|it| it.place),
                length,
                states,
                result,
            };
            queue.launch(Kernel::Reduction(kernel), [blocks, 1, 1], &arguments)
        };
        launch(false, self.length, blocks)?;
        if blocks > 1 {
            launch(true, blocks, 1)?;
        }
        let size = match self.reduction {
            _ if is_on_device => return Ok(()),
            Reduction::Index { size, .. } => size,
            _ => self.result.size(),
        };
        // SAFETY: the caller's promise.
        unsafe { queue.copy_now(address, states, size) }
    }
}
