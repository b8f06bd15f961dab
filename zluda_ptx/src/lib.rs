//! The compiler's front and middle: PTX in, IR out.

pub mod ir;
mod kernel;
mod stack;
mod target;

pub use kernel::{Hidden, Kernel};
pub use stack::with_compiler_stack;
pub use target::{FloatSupport, Target};
