//! Drives the backend through its traits. Run under `tests/rigs/run vulkan`, or on a GPU.

mod allocations;
#[path = "../../../zluda_spirv/tests/kernels/mod.rs"]
mod kernels;
mod launches;
mod queues;
mod support;
mod transfers;
