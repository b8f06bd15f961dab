//! Libraries and kernels, which belong to no context.

use super::{images::*, *};
use CUfunction_attribute as A;
use std::ffi::CStr;

fn library_of(image: u64) -> CUlibrary {
    get(|library| cuLibraryLoadData(library, image, NULL, NULL, 0, NULL, NULL, 0))
}

pub fn library() -> CUlibrary {
    library_of(c_text(KERNELS))
}

pub fn kernel_of(library: CUlibrary, name: &CStr) -> CUkernel {
    get(|kernel| cuLibraryGetKernel(kernel, library, name))
}

fn function_of(kernel: CUkernel) -> CUfunction {
    get(|function| cuKernelGetFunction(function, kernel))
}

pub fn counter(library: CUlibrary) -> u32 {
    word(get(|address| {
        cuLibraryGetGlobal(address, NULL, library, c"counter")
    }))
}

fn managed_variable(library: CUlibrary) -> u64 {
    get(|address| cuLibraryGetManaged(address, NULL, library, c"managed"))
}

cases!(
    #[no_context]
    fn a_library_loads_and_describes_itself_without_a_context() {
        let library = library();
        let store = kernel_of(library, c"store");
        is(
            text(get(|name| cuKernelGetName(name, store))).as_str(),
            "store",
        );
        is(
            get::<CUlibrary>(|library| cuKernelGetLibrary(library, store)),
            library,
        );
        ok(cuLibraryUnload(library));
    }

    fn modules_functions_and_globals_need_a_context() {
        let library = library();
        let store = kernel_of(library, c"store");
        is(
            get2::<usize, usize>(|offset, size| cuKernelGetParamInfo(store, 1, offset, size)),
            (8, 4),
        );
        elsewhere(|| {
            is(cuKernelGetParamInfo(store, 1, ANY, ANY), E::INVALID_CONTEXT);
            is(cuLibraryGetModule(ANY, library), E::INVALID_CONTEXT);
            is(
                cuLibraryGetGlobal(ANY, ANY, library, c"counter"),
                E::INVALID_CONTEXT,
            );
            is(cuKernelGetFunction(ANY, store), E::INVALID_CONTEXT);
            is(peek(managed_variable(library)), 7);
        });
    }

    fn a_kernel_launches_in_place_of_a_function() {
        let (store, memory) = (kernel_of(library(), c"store"), device());
        ok(launch(store.cast()).with(&[memory, 3]));
        ok(launch(function_of(store)).with(&[memory + 4, 4]));
        is(read::<u32>(memory, 2), vec![3, 4]);
        ok(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            ANY,
            store as CUfunction,
            32,
            0,
        ));
    }

    fn a_kernel_runs_in_its_streams_context() {
        let library = library();
        let (other, stream) = Context::with(0, stream);
        ok(launch(kernel_of(library, c"bump").cast())
            .on(stream)
            .with(&[]));
        ok(cuStreamSynchronize(stream));
        is(counter(library), 5);
        ok(cuCtxSetCurrent(other.0));
        is(counter(library), 25);
    }

    fn contexts_share_a_librarys_managed_variables() {
        let library = library();
        let bump = || {
            ok(launch(kernel_of(library, c"bump").cast()).with(&[]));
            ok(cuCtxSynchronize());
        };
        bump();
        drop(Context::with(0, bump));
        is(peek(managed_variable(library)), 9);
    }

    fn a_kernel_is_not_a_function_elsewhere() {
        let kernel = kernel_of(library(), c"store");
        is(
            cuFuncGetAttribute(ANY, A::NUM_REGS, kernel as CUfunction),
            E::INVALID_HANDLE,
        );
        is(
            cuFuncGetParamInfo(kernel as CUfunction, 0, ANY, ANY),
            E::INVALID_HANDLE,
        );
        is(
            cuKernelGetFunction(ANY, function_of(kernel) as CUkernel),
            E::INVALID_HANDLE,
        );
    }

    fn a_librarys_module_has_the_same_functions_and_cannot_be_unloaded() {
        let library = library();
        let module = get(|module| cuLibraryGetModule(module, library));
        is(
            function(module, c"store"),
            function_of(kernel_of(library, c"store")),
        );
        is(global(module, c"managed").0, managed_variable(library));
        is(cuModuleUnload(module), E::NOT_PERMITTED);
    }

    fn kernels_can_be_enumerated() {
        let library = library();
        let count = get::<u32>(|count| cuLibraryGetKernelCount(count, library));
        let mut kernels = vec![0 as CUkernel; count as usize];
        ok(cuLibraryEnumerateKernels(
            kernels.as_mut_ptr(),
            count,
            library,
        ));
        is(kernels.len(), KERNELS.matches(".entry").count());
        holds(kernels.contains(&kernel_of(library, c"store")));
    }

    fn a_functions_attribute_overrides_its_kernels() {
        const SHARED: A = A::MAX_DYNAMIC_SHARED_SIZE_BYTES;
        let kernel = kernel_of(library(), c"empty");
        let function = function_of(kernel);
        let values = || {
            let of_kernel = get::<i32>(|value| cuKernelGetAttribute(value, SHARED, kernel, 0));
            (
                of_kernel,
                get::<i32>(|value| cuFuncGetAttribute(value, SHARED, function)),
            )
        };
        ok(cuKernelSetAttribute(SHARED, 100, kernel, 0));
        is(values(), (100, 100));
        ok(cuFuncSetAttribute(function, SHARED, 200));
        ok(cuKernelSetAttribute(SHARED, 300, kernel, 0));
        is(values(), (300, 200));
    }

    fn lookups_check_their_arguments() {
        let library = library();
        is(cuLibraryGetKernel(ANY, library, c"missing"), E::NOT_FOUND);
        is(cuLibraryGetKernel(ANY, library, NULL), E::INVALID_VALUE);
        is(cuLibraryGetKernel(ANY, NULL, c"store"), E::INVALID_HANDLE);
        is(
            cuLibraryGetGlobal(ANY, ANY, library, c"missing"),
            E::NOT_FOUND,
        );
        is(
            cuLibraryGetGlobal(NULL, NULL, library, c"counter"),
            E::INVALID_VALUE,
        );
        is(
            cuLibraryGetManaged(ANY, ANY, library, c"counter"),
            E::NOT_FOUND,
        );
        is(
            cuKernelGetAttribute(ANY, A::NUM_REGS, kernel_of(library, c"store"), 99),
            E::INVALID_DEVICE,
        );
        is(cuLibraryUnload(NULL), E::INVALID_HANDLE);
    }

    fn loading_checks_its_arguments() {
        is(
            cuLibraryLoadData(ANY, NULL, NULL, NULL, 0, NULL, NULL, 0),
            E::INVALID_VALUE,
        );
        is(
            cuLibraryLoadData(
                ANY,
                c_text(KERNELS),
                NULL,
                NULL,
                0,
                &mut CUlibraryOption(9),
                ANY,
                1,
            ),
            E::INVALID_VALUE,
        );
        is(
            cuLibraryLoadFromFile(ANY, c"/no/such/file", NULL, NULL, 0, NULL, NULL, 0),
            E::FILE_NOT_FOUND,
        );
    }

    fn a_bad_library_fails_when_it_is_used() {
        for (image, error) in [
            (c_text("junk"), E::INVALID_IMAGE),
            (c_text(BAD_LINE_5), E::INVALID_PTX),
            (fatbin(&[]), E::NO_BINARY_FOR_GPU),
        ] {
            let library = library_of(image);
            is(cuLibraryGetKernel(ANY, library, c"k"), error);
            is(cuLibraryGetModule(ANY, library), error);
            ok(cuLibraryUnload(library));
        }
    }

    fn a_library_with_an_error_log_still_loads_lazily() {
        let mut keys = [
            CUjit_option::ERROR_LOG_BUFFER,
            CUjit_option::ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [pageable(), SIZE as u64];
        let (keys, log, values) = (keys.as_mut_ptr(), values[0], address_mut(&mut values));
        let library: CUlibrary = get(|library| {
            cuLibraryLoadData(library, c_text(BAD_LINE_5), keys, values, 2, NULL, NULL, 0)
        });
        is(cuLibraryGetModule(ANY, library), E::INVALID_PTX);
        holds(text(log as _).contains("line 5"));
    }

    fn a_library_loads_from_a_fatbins_wrapper() {
        let wrapper = [0x1_4662_43b1, fatbin(&[(70, KERNELS)]), 0];
        is(counter(library_of(address(&wrapper))), 5);
    }

    fn a_library_loads_from_a_file_or_a_fatbin() {
        let load = |path: u64| {
            get(|library| cuLibraryLoadFromFile(library, path, NULL, NULL, 0, NULL, NULL, 0))
        };
        is(
            [
                temporary_file(KERNELS, load),
                library_of(fatbin(&[(70, KERNELS)])),
            ]
            .map(counter),
            [5, 5],
        );
    }

    #[alone]
    fn a_library_outlives_a_reset_and_starts_afresh() {
        let library = library();
        let bump = launch(kernel_of(library, c"bump").cast());
        ok(bump.with(&[]));
        ok(cuDevicePrimaryCtxReset_v2(0));
        ok(cuDevicePrimaryCtxRetain(ANY, 0));
        ok(bump.with(&[]));
        is(counter(library), 25);
    }
);
