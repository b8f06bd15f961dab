//! A Level Zero driver for tests. It poses as Intel's GPUs, enforces their limits, and runs their
//! SPIR-V on Intel's OpenCL runtime for CPUs. `docs/spirv.md` lists its settings.
//!
//! It also reports the mistakes that Intel's driver lets pass, and each of them fails the rig.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod boundary;
mod devices;
mod events;
mod exit;
mod faults;
mod handles;
mod kernels;
mod lists;
mod memory;
mod modules;
mod natives;
mod opencl;
mod ordering;
mod progress;
mod signature;
mod tables;
mod transfers;
mod virtual_memory;

pub use modules::BUILD_OPTIONS;
pub use signature::Signature;
