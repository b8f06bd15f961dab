//! The part of HIP's C interface that `names.txt` lists.

mod functions;
#[allow(nonstandard_style, dead_code, clippy::undocumented_unsafe_blocks)]
mod types;

pub use std::ffi::{c_char, c_int, c_uchar, c_uint, c_void};
pub use types::*;

crate::functions!(zluda_gpu::function_table);
