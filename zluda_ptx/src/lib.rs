//! The compiler's front and middle: PTX in, IR out.

pub mod ir;
mod kernel;
mod target;

pub use kernel::{Hidden, Kernel};
pub use target::{FloatSupport, Target};
