//! Memory, queues and the threads that do their work.

mod clock;
mod faults;
mod launch;
mod memory;
mod pool;
mod queue;
mod transfer;
mod wakeup;
mod worker;

pub use clock::CpuTimestamp;
pub use memory::{Block, largest_block_size};

pub use queue::CpuQueue;
pub use wakeup::lock;
pub use worker::reset_float_mode;
#[cfg(test)]
pub use {launch::Launch, worker::Worker};
