//! The implementations of the entry points, each named as its symbol is.
//!
//! They only translate between C and core. Where several things are wrong with a call, the order
//! of the checks decides the error, and follows NVIDIA's.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod array;
mod batch;
mod context;
mod copy;
mod core_dump;
mod device;
mod event;
mod fill;
mod function;
mod graph;
mod hardware;
mod jit;
mod launch;
mod library;
mod link;
mod memory;
mod module;
mod multi_device;
mod narrow;
mod notices;
mod pool;
mod sharing;
mod start;
mod stepwise;
mod stream;
mod texture;
mod texture_reference;
mod virtual_memory;
mod words;

pub use array::*;
pub use batch::*;
pub use context::*;
pub use copy::*;
pub use core_dump::*;
pub use device::*;
pub use event::*;
pub use fill::*;
pub use function::*;
pub use graph::*;
pub use hardware::*;
pub use launch::*;
pub use library::*;
pub use link::*;
pub use memory::*;
pub use module::*;
pub use multi_device::*;
pub use narrow::*;
pub use notices::*;
pub use pool::*;
pub use sharing::*;
pub use start::*;
pub use stepwise::*;
pub use stream::*;
pub use texture::*;
pub use texture_reference::*;
pub use virtual_memory::*;
pub use words::*;
