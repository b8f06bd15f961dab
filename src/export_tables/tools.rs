//! The table for our own launcher and tracer.

use crate::entry::{IMPLEMENTATIONS, guarded};
use cuda_types::{CUfunction, CUresult, c_char, tools::Tools};
use std::ffi::CStr;
use zluda_core::{Handle, context::Context, driver, module::Function};

pub static TOOLS: Tools = Tools {
    is_implemented,
    precompile,
};

unsafe extern "C" fn is_implemented(symbol: *const c_char) -> bool {
    // SAFETY: the tools pass a string.
    let symbol = unsafe { CStr::from_ptr(symbol) }.to_string_lossy();
    let plain = symbol.trim_end_matches("_ptds").trim_end_matches("_ptsz");
    let mut rows = IMPLEMENTATIONS.iter();
    rows.any(|&(_, symbol, path)| symbol == plain && !path().contains("::unsupported::"))
}

extern "C" fn precompile(function: CUfunction, block: Option<&[u32; 3]>) -> CUresult {
    guarded("precompile", || {
        driver::check_callable()?;
        let function = Function::find_in(&Context::current()?, Handle(function.addr()))?;
        function.precompile(block.copied())
    })
}
