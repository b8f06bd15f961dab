//! Modules, libraries, linkers and the kernels in them.

use crate::{
    call::Call,
    kernels::{self, Origin},
    memory, modules,
};
use cuda_types::*;
use std::{ffi::CStr, slice};
use zluda_loader::get;

type Options = *mut CUjit_option;
type LibraryOptions = *mut CUlibraryOption;
type Values = *mut *mut c_void;

macro_rules! loaders {
    ($($symbol:ident($handle:ty, $source:ty $(, $rest:ty)*) = $load:ident;)*) => {$(
        pub unsafe fn $symbol(call: &Call, handle: *mut $handle, from: *const $source $(, _: $rest)*) {
            // SAFETY: these are the program's arguments.
            unsafe { modules::$load(call, handle, from) }
        }
    )*};
}

loaders! {
    cuModuleLoad(CUmodule, c_char) = load_file;
    cuModuleLoadData(CUmodule, c_void) = load_data;
    cuModuleLoadDataEx(CUmodule, c_void, c_uint, Options, Values) = load_data;
    cuModuleLoadFatBinary(CUmodule, c_void) = load_data;
    cuLibraryLoadData(CUlibrary, c_void, Options, Values, c_uint, LibraryOptions, Values, c_uint) = load_data;
    cuLibraryLoadFromFile(CUlibrary, c_char, Options, Values, c_uint, LibraryOptions, Values, c_uint) = load_file;
}

pub unsafe fn cuLibraryGetModule(call: &Call, module: *mut CUmodule, library: CUlibrary) {
    if call.succeeds() {
        // SAFETY: the driver has written it.
        modules::remember(unsafe { *module }, modules::find(library));
    }
}

pub unsafe fn cuFuncGetModule(call: &Call, module: *mut CUmodule, function: CUfunction) {
    if call.succeeds()
        && let Some(kernel) = kernels::find(function)
    {
        // SAFETY: the driver has written it.
        modules::remember(unsafe { *module }, kernel.module.clone());
    }
}

pub fn cuModuleUnload(_: &Call, module: CUmodule) {
    modules::remember(module, None);
}

pub fn cuLibraryUnload(_: &Call, library: CUlibrary) {
    modules::remember(library, None);
}

/// The hooks for looking up one kernel by name, and for listing them all.
macro_rules! lookups {
    ($($origin:ident($owner:ty, $kernel:ty): $by_name:ident $list:ident $count:ident $name:ident;)*) => {$(
        pub unsafe fn $by_name(call: &Call, kernel: *mut $kernel, owner: $owner, name: *const c_char) {
            if call.succeeds() {
                // SAFETY: the driver has read the name and written the handle.
                unsafe { kernels::looked_up(Origin::$origin(owner, *kernel), CStr::from_ptr(name)) };
            }
        }

        pub unsafe fn $list(call: &Call, kernels: *mut $kernel, room: c_uint, owner: $owner) {
            let driver = &call.tracer.driver;
            // SAFETY: the driver has written as many handles as there are and as fit.
            unsafe {
                if call.succeeds() && let Ok(count) = get(|count| driver.$count(count, owner)) {
                    for kernel in (0..count.min(room)).map(|index| *kernels.add(index as usize)) {
                        if let Ok(name) = get(|name| driver.$name(name, kernel)) {
                            kernels::looked_up(Origin::$origin(owner, kernel), CStr::from_ptr(name));
                        }
                    }
                }
            }
        }
    )*};
}

lookups! {
    Module(CUmodule, CUfunction):
        cuModuleGetFunction cuModuleEnumerateFunctions cuModuleGetFunctionCount cuFuncGetName;
    Library(CUlibrary, CUkernel):
        cuLibraryGetKernel cuLibraryEnumerateKernels cuLibraryGetKernelCount cuKernelGetName;
}

pub unsafe fn cuKernelGetFunction(call: &Call, function: *mut CUfunction, kernel: CUkernel) {
    if call.succeeds()
        && let Some(kernel) = kernels::find(kernel)
    {
        // SAFETY: the driver has written it.
        kernels::remember(unsafe { *function }, kernel);
    }
}

pub fn cuLinkAddData_v2(
    call: &Call,
    linker: CUlinkState,
    _: CUjitInputType,
    data: *mut c_void,
    size: usize,
    _name: *const c_char,
    _: c_uint,
    _: Options,
    _: Values,
) {
    if size <= zluda_image::MAX_SIZE
        && let Some(bytes) = memory::bytes(data.addr(), size)
    {
        modules::add_to_linker(call, linker, &bytes);
    }
}

pub fn cuLinkAddFile_v2(
    call: &Call,
    linker: CUlinkState,
    _: CUjitInputType,
    path: *const c_char,
    _: c_uint,
    _: Options,
    _: Values,
) {
    modules::add_to_linker(call, linker, &modules::read_file(path));
}

pub use {cuLinkAddData_v2 as cuLinkAddData, cuLinkAddFile_v2 as cuLinkAddFile};

pub unsafe fn cuLinkComplete(call: &Call, linker: CUlinkState, image: Values, size: *mut usize) {
    if !call.succeeds() {
        modules::complete_linking(call.tracer, linker, None);
    } else if !image.is_null() && !size.is_null() {
        // SAFETY: the driver has written both.
        let image = unsafe { slice::from_raw_parts((*image).cast(), *size) };
        modules::complete_linking(call.tracer, linker, Some(image));
    }
}

pub fn cuLinkDestroy(_: &Call, linker: CUlinkState) {
    modules::forget_linker(linker);
}
