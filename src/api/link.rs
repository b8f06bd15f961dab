//! The linker.

use super::jit::{Options, read_file};
use crate::abi::{Array, FromC, Out, Text};
use cuda_types::*;
use zluda_core::{Handle, Result, context::Context, module::Linker, valid};

pub use {
    cuLinkAddData_v2 as cuLinkAddData, cuLinkAddFile_v2 as cuLinkAddFile,
    cuLinkCreate_v2 as cuLinkCreate,
};

pub unsafe fn cuLinkCreate_v2(
    count: c_uint,
    mut keys: Array<CUjit_option>,
    mut values: Array<*mut c_void>,
    linker: Out<CUlinkState>,
) -> Result {
    Context::current()?;
    // SAFETY: the program states the arrays' length, and keeps its outputs while the linker lives.
    let options = unsafe { Options::new(count, &mut keys, &mut values) }?;
    linker.set_with(|| Linker::create(Box::new(move |errors, time| options.report(errors, time))))
}

pub unsafe fn cuLinkAddData_v2(
    linker: Handle,
    kind: CUjitInputType,
    data: *mut c_void,
    size: usize,
    _: Text,
    count: c_uint,
    mut keys: Array<CUjit_option>,
    mut values: Array<*mut c_void>,
) -> Result {
    let linker = Linker::find(linker)?;
    valid(size > 0)?;
    // SAFETY: the program states the size of the data and the arrays' length.
    unsafe {
        Options::new(count, &mut keys, &mut values)?;
        linker.add(kind, Array::from_c(data.cast::<u8>()).elements(size)?)
    }
}

pub unsafe fn cuLinkAddFile_v2(
    linker: Handle,
    kind: CUjitInputType,
    path: Text,
    count: c_uint,
    mut keys: Array<CUjit_option>,
    mut values: Array<*mut c_void>,
) -> Result {
    let linker = Linker::find(linker)?;
    // SAFETY: the program states the arrays' length.
    unsafe { Options::new(count, &mut keys, &mut values) }?;
    linker.add(kind, &read_file(path)?)
}

pub fn cuLinkComplete(linker: Handle, image: Out<*mut c_void>, size: Out<usize>) -> Result {
    let linker = Linker::find(linker)?;
    image.require()?;
    let (address, length) = linker.complete()?;
    size.set_if_wanted(length);
    image.set(address as *mut c_void)
}

pub fn cuLinkDestroy(linker: Handle) -> Result {
    Linker::destroy(linker)
}
