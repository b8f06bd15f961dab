//! One address space: allocations, and the copies and sets that act on them.

mod allocate;
mod attributes;
mod copy;
mod fill;
mod heap;
mod hints;
mod home;
mod map;
pub mod mapped;
mod misuse;
mod ordered;
mod pool;
mod recorded;
mod region;
mod reservation;
pub mod shared;
mod snapshot;
mod staging;

pub use allocate::*;
pub use attributes::{PointerAttribute, pointer_attribute, pointer_attribute_or_default};
pub use copy::copy;
pub(crate) use fill::check_fill;
pub use fill::fill;
pub use hints::{Location, advise, attach, discard, location_of, prefetch, range_attribute};
pub use home::Home;
pub use map::{Allocation, Kind, find};
pub use misuse::{note_foreign_argument, refuse_pointer};
pub use ordered::{allocate_in_order, free_in_order};
pub use pool::Pool;
pub use region::{Extent, Surface, check_surface};
pub(crate) use reservation::GraphMemory;
pub use reservation::Reservation;

pub(crate) use heap::{Heap, Lease};
pub(crate) use ordered::PendingFrees;
pub(crate) use recorded::{Witness, record_copy, record_fill};
pub(crate) use shared::redeem;
pub(crate) use snapshot::Snapshot;
pub(crate) use staging::Staged;

/// The family of entry points that a copy or set came through. Each blocks in some cases only.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Synchronous,
    Asynchronous,
    /// The driver's own. It waits only for room to stage it, so it must not write to pageable memory.
    Unwaited,
    /// A graph's or a batch's. It waits only for room to stage it, and touches pageable memory only in
    /// the stream's order.
    Deferred,
}
