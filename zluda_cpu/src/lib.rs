//! The CPU backend: a block's threads are SIMD lanes, and blocks spread over all cores.
//!
//! `codegen` turns a kernel into LLVM IR, `program` keeps the compiled variants, and `runtime`
//! runs them.

mod abi;
mod codegen;
mod compiler;
mod device;
mod host;
mod program;
mod runtime;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use zluda_hal::{Device, Unavailable};

/// Gives one device, which stands for all the cores that the process may use.
pub fn open() -> Result<Vec<Arc<dyn Device>>, Unavailable> {
    let compiler = compiler::Compiler::new();
    let compiler = compiler.map_err(|error| Unavailable::Unusable(error.to_string()))?;
    Ok(vec![Arc::new(device::Cpu::new(compiler))])
}
