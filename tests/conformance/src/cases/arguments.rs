//! How a kernel's signature lays out its arguments, in either form of passing them.

use super::*;
use std::fmt::Write;

/// A parameter's declaration with `_` for its name, then the offset and size that it should get.
type Param = (&'static str, usize, usize);

/// A kernel that takes a pointer and the parameters, and copies the ends of each of those to the
/// same offsets from the pointer.
fn echo(params: &[Param]) -> (CUfunction, Vec<usize>) {
    const END: usize = 24;
    let (mut signature, mut body, mut echoed) = (String::new(), String::new(), Vec::new());
    for (index, &(declaration, offset, size)) in params.iter().enumerate() {
        write!(
            signature,
            ", .param {}",
            declaration.replace('_', &format!("p{index}"))
        )
        .unwrap();
        for byte in (0..size).filter(|&byte| byte < END || size - byte <= END) {
            echoed.push(offset + byte);
            writeln!(
                body,
                "ld.param.u8 v, [p{index}+{byte}]; st.global.u8 [a+{}], v;",
                offset + byte
            )
            .unwrap();
        }
    }
    let ptx = format!(
        ".version 8.1\n.target sm_70\n.address_size 64\n\
         .visible .entry echo(.param .u64 out{signature}) {{\n\
         .reg .u64 a; .reg .u32 v; ld.param.u64 a, [out];\n{body}}}"
    );
    (function(module_of(&ptx), c"echo"), echoed)
}

#[track_caller]
fn check(params: &[Param]) {
    let (function, echoed) = echo(params);
    for (index, &(_, offset, size)) in params.iter().enumerate() {
        is(
            get2(|offset, size| cuFuncGetParamInfo(function, index + 1, offset, size)),
            (offset, size),
        );
    }
    is(
        cuFuncGetParamInfo(function, params.len() + 1, ANY, ANY),
        E::INVALID_VALUE,
    );

    let total = params.last().map_or(8, |(_, offset, size)| offset + size);
    for is_packed in [false, true] {
        let (memory, mut bytes) = (device_of(total), pattern(total));
        bytes[..8].copy_from_slice(&memory.to_le_bytes());
        let offsets = [0].into_iter().chain(params.iter().map(|param| param.1));
        let pointers: Vec<_> = offsets.map(|offset| address(&bytes[offset..])).collect();
        ok(if is_packed {
            launch(function).packed(&bytes)
        } else {
            launch(function).raw(address(&pointers[..]), 0)
        });
        let select = |bytes: &[u8]| {
            echoed
                .iter()
                .map(|&offset| bytes[offset])
                .collect::<Vec<_>>()
        };
        is(select(&read(memory, total)), select(&bytes));
    }
}

fn store_arguments(address: u64, value: u32) -> Vec<u8> {
    [&address.to_le_bytes()[..], &value.to_le_bytes()].concat()
}

cases!(
    fn the_launches_of_cuda_3_take_their_settings_step_by_step() {
        let (census, store, memory) = (kernel(c"census"), kernel(c"store"), device());
        for function in [census, store] {
            ok(cuFuncSetBlockShape(function, 2, 3, 1));
            ok(cuFuncSetSharedSize(function, 16));
            ok(cuParamSetv(function, 0, address(&memory), 8));
            ok(cuParamSetSize(function, 8));
        }
        ok(cuLaunchGrid(census, 4, 5));
        is(word(memory), 120);
        ok(cuParamSetSize(store, 12));
        ok(cuParamSeti(store, 8, 7));
        ok(cuLaunch(store));
        is(word(memory), 7);
        ok(cuParamSetf(store, 8, 1.5));
        ok(cuLaunchGridAsync(store, 1, 1, stream()));
        is(word(memory), 1.5f32.to_bits());
        is(cuFuncSetBlockShape(store, 2000, 1, 1), E::INVALID_VALUE);
        is(cuParamSetSize(store, 1 << 20), E::INVALID_VALUE);
    }

    fn scalars_of_mixed_sizes_are_aligned_to_themselves() {
        check(&[
            (".u8 _", 8, 1),
            (".f64 _", 16, 8),
            (".u16 _", 24, 2),
            (".f32 _", 28, 4),
            (".s8 _", 32, 1),
        ]);
    }

    fn small_scalars_are_packed_tightly() {
        check(&[
            (".u8 _", 8, 1),
            (".u8 _", 9, 1),
            (".u8 _", 10, 1),
            (".u16 _", 12, 2),
            (".u8 _", 14, 1),
        ]);
    }

    fn structs_keep_their_alignment_and_odd_sizes() {
        check(&[
            (".align 1 .b8 _[3]", 8, 3),
            (".align 4 .b8 _[12]", 12, 12),
            (".align 16 .b8 _[32]", 32, 32),
            (".align 2 .b8 _[6]", 64, 6),
        ]);
    }

    fn arrays_are_aligned_to_their_elements() {
        check(&[
            (".u8 _", 8, 1),
            (".u32 _[3]", 12, 12),
            (".f64 _[2]", 24, 16),
        ]);
    }

    fn a_pointers_alignment_is_not_the_parameters() {
        check(&[
            (".u32 _", 8, 4),
            (".u64 .ptr .global .align 256 _", 16, 8),
            (".u64 .ptr .align 1 _", 24, 8),
        ]);
    }

    fn arguments_can_exceed_any_push_constant_block() {
        check(&[
            (".align 8 .b8 _[248]", 8, 248),
            (".u32 _", 256, 4),
            (".align 4 .b8 _[3836]", 260, 3836),
        ]);
    }

    fn arguments_can_fill_32764_bytes() {
        check(&[(".align 4 .b8 _[32752]", 8, 32752), (".u32 _", 32760, 4)]);
    }

    fn there_can_be_hundreds_of_arguments() {
        check(
            &(0..300)
                .map(|index| (".u16 _", 8 + 2 * index, 2))
                .collect::<Vec<_>>(),
        );
    }

    fn a_kernel_with_more_than_32764_bytes_is_refused() {
        let ptx =
            ".version 8.1\n.target sm_70\n.address_size 64\n.entry k(.param .b8 p[32765]) { ret; }";
        is(cuModuleLoadData(ANY, c_text(ptx)), E::INVALID_PTX);
    }

    fn a_kernel_without_parameters_takes_any_empty_form() {
        let (empty, end) = (launch(kernel(c"empty")), [0u64]);
        ok(empty.raw(0, 0));
        ok(empty.raw(address(&end), 0));
        ok(empty.raw(0, address(&end)));
        ok(empty.packed(&[]));
        is(empty.packed(&[0; 4]), E::LAUNCH_OUT_OF_RESOURCES);
        is(
            cuFuncGetParamInfo(empty.function, 0, ANY, ANY),
            E::INVALID_VALUE,
        );
    }

    fn missing_arguments_are_refused() {
        let (store, zeros) = (launch(kernel(c"store")), [0u64; 2]);
        is(store.raw(0, 0), E::INVALID_VALUE);
        is(store.raw(address(&zeros), 0), E::INVALID_VALUE);
        is(store.raw(0, address(&zeros)), E::INVALID_VALUE);
        is(store.packed(&[]), E::INVALID_VALUE);
    }

    fn a_buffer_may_not_have_tail_padding() {
        let padded = [store_arguments(device(), 1), vec![0; 4]].concat();
        is(
            launch(kernel(c"store")).packed(&padded),
            E::LAUNCH_OUT_OF_RESOURCES,
        );
    }

    fn a_buffer_may_be_short() {
        ok(launch(kernel(c"store")).packed(&store_arguments(device(), 1)[..8]));
        ok(cuCtxSynchronize());
    }

    fn the_extra_list_needs_both_keys_in_any_order_and_no_others() {
        let (store, memory) = (launch(kernel(c"store")), device());
        let (bytes, size) = (store_arguments(memory, 6), 12);
        let [pointer_key, pointer, size_key, size, end] = extra(&bytes, &size);
        is(
            store.raw(0, address(&[pointer_key, pointer, end])),
            E::INVALID_VALUE,
        );
        is(
            store.raw(0, address(&[size_key, size, end])),
            E::INVALID_VALUE,
        );
        is(store.raw(0, address(&[7, 0, end])), E::INVALID_VALUE);
        ok(store.raw(0, address(&[size_key, size, pointer_key, pointer, end])));
        is(word(memory), 6);
    }

    fn both_forms_at_once_are_refused() {
        let bytes = store_arguments(device(), 1);
        let pointers = [address(&bytes[..]), address(&bytes[8..])];
        is(
            launch(kernel(c"store")).raw(address(&pointers), address(&extra(&bytes, &12))),
            E::INVALID_VALUE,
        );
    }

    fn arguments_are_copied_before_the_call_returns() {
        let (store, memory) = (launch(kernel(c"store")).on(stream()), device());
        let gate = Gate::on(store.stream);
        let mut bytes = store_arguments(memory, 1);
        ok(store.packed(&bytes));
        bytes.copy_from_slice(&store_arguments(memory + 4, 2));
        ok(store.raw(address(&[address(&bytes[..]), address(&bytes[8..])]), 0));
        bytes.fill(0);
        drop(gate);
        is(read::<u32>(memory, 2), vec![1, 2]);
    }

    fn parameter_info_needs_an_offset_but_no_size() {
        let store = kernel(c"store");
        is(
            get::<usize>(|offset| cuFuncGetParamInfo(store, 1, offset, NULL)),
            8,
        );
        is(cuFuncGetParamInfo(store, 1, NULL, ANY), E::INVALID_VALUE);
        is(cuFuncGetParamInfo(NULL, 0, ANY, ANY), E::INVALID_VALUE);
    }
);
