//! The part of Level Zero's C interface that `generated/names.txt` lists.
//!
//! An enumerator drops the prefix that it shares with its siblings, so `ZE_RESULT_NOT_READY` is
//! [`ze_result_t::NOT_READY`]. [`functions!`] calls a macro with a row for each function.

#![no_std]

#[path = "generated/functions.rs"]
mod functions;
#[path = "generated/types.rs"]
#[allow(nonstandard_style, clippy::undocumented_unsafe_blocks)]
mod types;

pub use core::ffi::{c_char, c_void};
pub use types::*;
