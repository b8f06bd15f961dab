//! The compiler's front and middle: PTX in, IR out.
//!
//! [`Module::load`] checks and indexes PTX, [`Module::lower`] makes a [`Kernel`] of one entry
//! point, and [`Kernel::specialize`] leaves only the primitives that a [`Target`] has.

mod builder;
mod error;
mod flow;
pub mod ir;
mod kernel;
mod lower;
mod math;
pub mod messages;
mod module;
pub mod overlap;
mod passes;
mod syntax;
mod target;
pub mod texture;

pub use error::{Error, ErrorKind};
pub use kernel::{Hidden, Kernel};
pub use math::elementary::EXP2;
pub use module::{Module, Param, Segment, SegmentAddresses, Signature, Variable, children};
pub use passes::{Routine, expand_tile_loads, parameters};
pub use target::{FloatSupport, MatrixSupport, Target};
pub use zluda_thread::with_compiler_stack;
