//! `libzluda_dump.so`: a libcuda that logs each call and passes it on to another.
//!
//! [`entry`] exports every function of the table in `cuda_types`. To learn more from one than its
//! arguments, write a function of the same name in [`hooks`].

mod call;
mod capture;
mod decode;
mod entry;
mod hooks;
mod kernels;
mod launch;
mod log;
mod memory;
mod modules;
mod snapshot;
mod timing;
mod tracer;
