//! LLVM's disassembler.

use crate::Model;
use std::{
    ffi::{CStr, CString, c_char, c_int, c_void},
    ptr::null,
};
use zluda_llvm::Llvm;

type Text = *const c_char;
type Context = *mut c_void;
type Unused = *const c_void;
type Create = unsafe extern "C" fn(Text, Text, Text, Unused, c_int, Unused, Unused) -> Context;
type Decode = unsafe extern "C" fn(Context, *const u8, u64, u64, *mut c_char, usize) -> usize;
type Dispose = unsafe extern "C" fn(Context);

pub struct Disassembler {
    context: Context,
    decode: Decode,
    dispose: Dispose,
}

// SAFETY: a context belongs to no thread.
unsafe impl Send for Disassembler {}

/// # Safety
/// `T` is the function's type in the `llvm-c` headers.
unsafe fn function<T: Copy>(llvm: &Llvm, name: &str) -> Result<T, String> {
    // SAFETY: as the caller promises. The library is never unloaded.
    let symbol = unsafe { llvm.library().get::<T>(name.as_bytes()) };
    symbol.map(|found| *found).map_err(|why| why.to_string())
}

impl Disassembler {
    pub fn new(model: Model) -> Result<Self, String> {
        let llvm = Llvm::get().map_err(|why| why.to_string())?;
        llvm.enable("AMDGPU").map_err(|why| why.to_string())?;
        let string = |text: String| CString::new(text).expect("the names hold no NUL");
        let cpu = string(model.name().into());
        let features = string(format!("+wavefrontsize{}", model.lanes()));
        // SAFETY: the types are those of the headers, and the strings outlive the call.
        unsafe {
            function::<unsafe extern "C" fn()>(llvm, "LLVMInitializeAMDGPUDisassembler")?();
            let create = function::<Create>(llvm, "LLVMCreateDisasmCPUFeatures")?;
            let decode = function(llvm, "LLVMDisasmInstruction")?;
            let dispose = function(llvm, "LLVMDisasmDispose")?;
            let (triple, cpu) = (c"amdgcn-amd-amdhsa".as_ptr(), cpu.as_ptr());
            let context = create(triple, cpu, features.as_ptr(), null(), 0, null(), null());
            if context.is_null() {
                return Err(format!("LLVM cannot disassemble {}", model.name()));
            }
            Ok(Self {
                context,
                decode,
                dispose,
            })
        }
    }

    /// The text and length of the first instruction in `code`, if it is one.
    pub fn first(&mut self, code: &[u8]) -> Option<(String, usize)> {
        let mut text = [0u8; 256];
        let (start, bytes, out) = (code.as_ptr(), code.len() as u64, text.as_mut_ptr().cast());
        // SAFETY: both buffers have the lengths given.
        let length = unsafe { (self.decode)(self.context, start, bytes, 0, out, text.len()) };
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_str().ok()?;
        (length > 0).then(|| (text.trim().to_owned(), length))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { (self.dispose)(self.context) }
    }
}
