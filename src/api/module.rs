//! Modules.

use super::jit::{Options, Source};
use crate::abi::{Array, Out, Text};
use cuda_types::*;
use zluda_core::{Error, Handle, Result, context::Context, module::Module, valid};

pub use cuModuleLoadData as cuModuleLoadFatBinary;

unsafe fn load(module: Out<CUmodule>, source: Result<Source>, options: Result<Options>) -> Result {
    let context = Context::current()?;
    // SAFETY: the program passes a whole image.
    module.set_with(|| Module::load(context, unsafe { options?.load(source?) }?))
}

pub fn cuModuleLoad(module: Out<CUmodule>, path: Text) -> Result {
    // SAFETY: the source is not in the program's memory.
    unsafe { load(module, Source::file(path), Ok(Options::default())) }
}

pub unsafe fn cuModuleLoadData(module: Out<CUmodule>, image: *const c_void) -> Result {
    // SAFETY: the contract is the same.
    unsafe { load(module, Source::memory(image), Ok(Options::default())) }
}

pub unsafe fn cuModuleLoadDataEx(
    module: Out<CUmodule>,
    image: *const c_void,
    count: c_uint,
    mut keys: Array<CUjit_option>,
    mut values: Array<*mut c_void>,
) -> Result {
    // SAFETY: the program passes a whole image, and states the arrays' length.
    unsafe {
        load(
            module,
            Source::memory(image),
            Options::new(count, &mut keys, &mut values),
        )
    }
}

pub fn cuModuleUnload(module: Handle) -> Result {
    Module::find(module)?.unload()
}

pub fn cuModuleGetLoadingMode(mode: Out<CUmoduleLoadingMode>) -> Result {
    mode.set(CUmoduleLoadingMode::LAZY_LOADING)
}

pub fn cuModuleGetFunction(function: Out<CUfunction>, module: Handle, name: Text) -> Result {
    let found = Module::find(module)?.function_named(name.get()?);
    if found == Err(Error::NOT_FOUND) {
        function.set(Handle::NULL)?;
    }
    function.set(found?)
}

pub fn cuModuleGetFunctionCount(count: Out<c_uint>, module: Handle) -> Result {
    count.set(Module::find(module)?.function_count() as c_uint)
}

pub unsafe fn cuModuleEnumerateFunctions(
    functions: Array<CUfunction>,
    capacity: c_uint,
    module: Handle,
) -> Result {
    let module = Module::find(module)?;
    // SAFETY: the program states the capacity.
    unsafe {
        enumerate(
            functions,
            module.function_count().min(capacity as usize),
            |index| module.function(index),
        )
    }
}

/// The array has room for `count` handles.
pub(super) unsafe fn enumerate<T>(
    mut array: Array<*mut T>,
    count: usize,
    handle: impl Fn(usize) -> Result<Handle>,
) -> Result {
    // SAFETY: by the caller's promise.
    for (index, slot) in unsafe { array.elements(count) }?.iter_mut().enumerate() {
        *slot = handle(index)?.into();
    }
    Ok(())
}

pub fn cuModuleGetGlobal_v2(
    address: Out<u64>,
    size: Out<usize>,
    module: Handle,
    name: Text,
) -> Result {
    address.set_if_wanted(0u64);
    size.set_if_wanted(0usize);
    give_variable(address, size, Module::find(module)?.variable(name.get()?)?)
}

/// Either output may be null, but not both.
pub(super) fn give_variable(address: Out<u64>, size: Out<usize>, variable: (u64, u64)) -> Result {
    valid(!address.is_null() || !size.is_null())?;
    address.set_if_wanted(variable.0);
    size.set_if_wanted(variable.1 as usize);
    Ok(())
}
