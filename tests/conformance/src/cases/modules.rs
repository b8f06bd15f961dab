//! Modules' functions and variables.

use super::*;

fn bump(module: CUmodule) {
    ok(launch(function(module, c"bump")).with(&[]));
    ok(cuCtxSynchronize());
}

fn counter(module: CUmodule) -> u32 {
    word(global(module, c"counter").0)
}

cases!(
    fn a_function_has_one_handle() {
        let module = module();
        is(function(module, c"store"), function(module, c"store"));
        holds(function(module, c"store") != function(module, c"unexported"));
    }

    fn only_kernels_are_functions() {
        let module = module();
        for name in [c"missing", c"helper", c"counter", c"Store"] {
            is(cuModuleGetFunction(ANY, module, name), E::NOT_FOUND);
        }
    }

    fn function_lookup_checks_its_arguments() {
        let module = module();
        is(cuModuleGetFunction(ANY, module, c""), E::INVALID_VALUE);
        is(cuModuleGetFunction(ANY, module, NULL), E::INVALID_VALUE);
        is(
            cuModuleGetFunction(NULL, module, c"store"),
            E::INVALID_VALUE,
        );
        is(cuModuleGetFunction(ANY, NULL, c"store"), E::INVALID_HANDLE);
    }

    fn functions_can_be_enumerated_and_launched() {
        let module = module();
        let count = get::<u32>(|count| cuModuleGetFunctionCount(count, module));
        is(count as usize, KERNELS.matches(".entry").count());
        let mut functions = vec![0 as CUfunction; count as usize];
        ok(cuModuleEnumerateFunctions(
            functions.as_mut_ptr(),
            count,
            module,
        ));
        let is_bump =
            |&function: &CUfunction| text(get(|name| cuFuncGetName(name, function))) == "bump";
        let found = functions.into_iter().find(is_bump).unwrap();
        ok(cuFuncLoad(found));
        ok(launch(found).with(&[]));
        is((counter(module), found), (25, function(module, c"bump")));
    }

    fn enumeration_stops_at_the_arrays_end() {
        let mut functions = [0 as CUfunction; 3];
        ok(cuModuleEnumerateFunctions(
            functions.as_mut_ptr(),
            2,
            module(),
        ));
        is(functions.map(CUfunction::is_null), [false, false, true]);
    }

    fn variables_have_their_sizes_and_first_values() {
        let module = module();
        for (name, values) in [
            (c"counter", vec![5]),
            (c"zeroed", vec![0; 4]),
            (c"table", vec![10, 20, 30]),
            (c"managed", vec![7]),
        ] {
            let (address, size) = global(module, name);
            is(read::<u32>(address, size / 4), values);
        }
    }

    fn variables_start_afresh_in_memory_that_was_used() {
        for _ in 0..3 {
            let module = module();
            let (zeroed, size) = global(module, c"zeroed");
            is(read::<u32>(zeroed, 4), vec![0; 4]);
            ok(cuMemsetD8_v2(zeroed, 0xff, size));
            ok(cuModuleUnload(module));
        }
    }

    fn kernels_see_what_the_host_writes_to_globals_and_constants() {
        let module = module();
        write(global(module, c"counter").0, &[100u32]);
        write(global(module, c"table").0 + 4, &[3u32]);
        bump(module);
        is(counter(module), 103);
    }

    fn the_host_uses_a_managed_variable_directly() {
        let module = module();
        let (managed, _) = global(module, c"managed");
        poke(managed, peek(managed) * 10);
        bump(module);
        is(peek(managed), 71);
    }

    fn each_load_has_its_own_variables() {
        let (first, second) = (module(), module());
        bump(first);
        is([counter(first), counter(second)], [25, 5]);
    }

    fn variables_keep_their_alignment() {
        let module = module_of(&format!(
            "{PTX_HEADER}.global .u8 a; .global .align 256 .u8 b;
             .global .u8 c; .global .align 8 .u8 d;"
        ));
        is(
            [global(module, c"b").0 % 256, global(module, c"d").0 % 8],
            [0, 0],
        );
    }

    fn an_initializer_can_hold_another_variables_address() {
        let module = module_of(&format!(
            "{PTX_HEADER}.global .u32 target[4]; .global .u64 pointer = generic(target)+8;
             .global .attribute(.managed) .u64 managed_pointer = generic(target)+4;"
        ));
        let target = global(module, c"target").0;
        is(
            [c"pointer", c"managed_pointer"].map(|name| read::<u64>(global(module, name).0, 1)[0]),
            [target + 8, target + 4],
        );
    }

    fn a_copy_cannot_leave_its_variable() {
        let (address, size) = global(module(), c"counter");
        is(
            cuMemcpyDtoH_v2(pageable(), address, size + 1),
            E::INVALID_VALUE,
        );
    }

    fn variable_lookup_checks_its_arguments() {
        let module = module();
        is(
            cuModuleGetGlobal_v2(ANY, ANY, module, c"missing"),
            E::NOT_FOUND,
        );
        is(
            cuModuleGetGlobal_v2(ANY, ANY, module, c"store"),
            E::INVALID_VALUE,
        );
        is(
            cuModuleGetGlobal_v2(ANY, ANY, module, c""),
            E::INVALID_VALUE,
        );
        is(
            cuModuleGetGlobal_v2(ANY, ANY, NULL, c"counter"),
            E::INVALID_HANDLE,
        );
        is(
            cuModuleGetGlobal_v2(NULL, NULL, module, c"counter"),
            E::INVALID_VALUE,
        );
        ok(cuModuleGetGlobal_v2(ANY, NULL, module, c"counter"));
        ok(cuModuleGetGlobal_v2(NULL, ANY, module, c"counter"));
    }

    fn a_module_works_on_a_thread_without_a_context() {
        let module = module();
        elsewhere(|| {
            function(module, c"store");
            is(global(module, c"table").1, 12);
            ok(cuModuleUnload(module));
        });
    }

    fn unloading_waits_for_the_modules_kernels() {
        let (module, memory, stream) = (module(), device(), non_blocking());
        let store = launch(function(module, c"store")).on(stream);
        let gate = Gate::on(stream);
        ok(store.with(&[memory, 4]));
        gate.blocks(|| cuModuleUnload(module));
        is(word(memory), 4);
    }

    fn unloading_frees_the_variables() {
        let module = module();
        let (address, _) = global(module, c"counter");
        ok(cuModuleUnload(module));
        is(
            cuPointerGetAttribute(ANY, CUpointer_attribute::MEMORY_TYPE, address),
            E::INVALID_VALUE,
        );
        is(cuModuleUnload(NULL), E::INVALID_HANDLE);
    }

    fn loading_is_lazy() {
        is(
            get(cuModuleGetLoadingMode),
            CUmoduleLoadingMode::LAZY_LOADING,
        );
    }
);
