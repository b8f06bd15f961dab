//! One address space: allocations, and the copies and sets that act on them.

mod allocate;
mod attributes;
mod copy;
mod fill;
mod heap;
mod hints;
mod map;
mod misuse;
mod ordered;
mod region;
mod staging;

pub use allocate::*;
pub use attributes::{PointerAttribute, pointer_attribute, pointer_attribute_or_default};
pub use copy::copy;
pub use fill::fill;
pub use hints::{Location, advise, attach, prefetch};
pub use map::{Allocation, Kind, find};
pub use misuse::{note_foreign_argument, refuse_pointer};
pub use ordered::{allocate_in_order, free_in_order};
pub use region::{Extent, Surface};

pub(crate) use heap::{Heap, Lease};
pub(crate) use ordered::PendingFrees;
pub(crate) use staging::Staged;

/// The family of entry points that a copy or set came through. Each blocks in some cases only.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Synchronous,
    Asynchronous,
}
