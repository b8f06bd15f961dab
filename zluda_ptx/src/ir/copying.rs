//! Copies to shared memory that a thread need not wait for: see [`Op::Copy`](super::Op::Copy).

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Copying {
    /// `(to: I32, from: I64, taken: I32)`: so many aligned words, of which the first `taken` bytes
    /// come from global memory and the rest are zero. Unless `is_partial`, that is all or none.
    Start { words: u8, is_partial: bool },
    /// Makes a group of the copies that were started since the last one.
    Commit,
    /// Waits for all groups but so many of the latest.
    Await(u32),
}
