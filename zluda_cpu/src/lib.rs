//! The CPU backend: a block's threads are SIMD lanes, and blocks spread over all cores.
//!
//! `codegen` turns a kernel into LLVM IR, `program` keeps the compiled variants, and `runtime`
//! runs them.

#![expect(dead_code, reason = "the code generator is still to come")]

mod abi;
mod device;
mod program;
mod runtime;

use std::sync::Arc;
use zluda_hal::{Device, Unavailable};

/// Gives one device, which stands for all the cores that the process may use.
pub fn open() -> Result<Vec<Arc<dyn Device>>, Unavailable> {
    Ok(vec![Arc::new(device::Cpu::new())])
}
