//! The linker, and the addresses that initializers hold.

use super::{images::*, *};
use CUjit_option as Jit;
use CUjitInputType as Input;

/// Stores what `answer` returns, plus `bias`.
const CALLER: &str = "
.extern .func (.param .b32 result) answer();
.extern .global .u32 bias;
.visible .entry ask(.param .u64 out) {
    .reg .b64 at;
    .reg .b32 a, b;
    .param .b32 result;
    call (result), answer, ();
    ld.param.b32 a, [result];
    ld.global.u32 b, [bias];
    add.u32 a, a, b;
    ld.param.u64 at, [out];
    st.u32 [at], a;
}";
const BIAS: &str = ".visible .global .u32 bias = 100;";

fn function_giving(linkage: &str, name: &str, value: u32) -> String {
    format!(
        "{linkage} .func (.param .b32 result) {name}() {{ st.param.b32 [result], {value}; ret; }}"
    )
}

fn answer(linkage: &str, value: u32) -> String {
    function_giving(linkage, "answer", value)
}

fn linker() -> CUlinkState {
    get(|linker| cuLinkCreate_v2(0, NULL, NULL, linker))
}

fn add_bytes(linker: CUlinkState, kind: Input, bytes: &[u8]) -> CUresult {
    cuLinkAddData_v2(
        linker,
        kind,
        address(bytes),
        bytes.len(),
        NULL,
        0,
        NULL,
        NULL,
    )
}

fn add(linker: CUlinkState, unit: &str) -> CUresult {
    add_bytes(
        linker,
        Input::INPUT_PTX,
        format!("{PTX_HEADER}{unit}\0").as_bytes(),
    )
}

fn linker_with(units: &[&str]) -> CUlinkState {
    let linker = linker();
    units.iter().for_each(|unit| ok(add(linker, unit)));
    linker
}

/// A copy of the image, made before the linker is destroyed.
#[track_caller]
fn finish(linker: CUlinkState) -> Vec<u8> {
    let (image, size) = get2(|image, size| cuLinkComplete(linker, image, size));
    let image: *mut c_void = image;
    // SAFETY: the driver has stated the size.
    let copy = unsafe { std::slice::from_raw_parts(image.cast(), size) }.to_vec();
    ok(cuLinkDestroy(linker));
    copy
}

#[track_caller]
fn load(linker: CUlinkState) -> CUmodule {
    let image = finish(linker);
    get(|module| cuModuleLoadData(module, address(&image[..])))
}

#[track_caller]
fn ask(module: CUmodule) -> u32 {
    let memory = device();
    ok(launch(function(module, c"ask")).with(&[memory]));
    word(memory)
}

/// The first error on the way to an image.
fn outcome(units: &[&str]) -> CUresult {
    let linker = linker();
    let mut results = units.iter().map(|unit| add(linker, unit));
    let failure = results.find(|&result| result != E::SUCCESS);
    failure.unwrap_or_else(|| cuLinkComplete(linker, ANY, NULL))
}

cases!(
    fn units_share_functions_and_variables() {
        let module = load(linker_with(&[CALLER, &answer(".visible", 7), BIAS]));
        is(ask(module), 107);
        write(global(module, c"bias").0, &[200u32]);
        is(ask(module), 207);
    }

    fn the_image_is_an_elf_file_that_loads_as_a_library_too() {
        let image = finish(linker_with(&[BIAS, &answer(".visible", 7), CALLER]));
        is(&image[..4], b"\x7fELF");
        let library = get(|library| {
            cuLibraryLoadData(library, address(&image[..]), NULL, NULL, 0, NULL, NULL, 0)
        });
        is(ask(get(|module| cuLibraryGetModule(module, library))), 107);
    }

    // The sample is what the first release linked. It is never to be rewritten.
    #[ours]
    fn a_stored_image_of_the_first_format_still_loads() {
        let image = include_bytes!("linked_1.image");
        is(
            ask(get(|module| cuModuleLoadData(module, address(image)))),
            107,
        );
    }

    #[ours]
    fn an_image_of_a_later_format_is_refused() {
        let mut image = finish(linker_with(&[BIAS]));
        let name = image.windows(12).position(|name| name == b".zluda.ptx.1");
        image[name.unwrap() + 11] = b'2';
        let remark = stderr_of(|| is(cuModuleLoadData(ANY, address(&image[..])), E::INVALID_IMAGE));
        holds(remark.contains("link it again"));
    }

    fn a_strong_definition_beats_weak_ones_and_the_first_of_those_counts() {
        let [first, second, strong] = [
            answer(".weak", 1),
            answer(".weak", 2),
            answer(".visible", 3),
        ];
        is(
            ask(load(linker_with(&[CALLER, BIAS, &first, &strong, &second]))),
            103,
        );
        is(
            ask(load(linker_with(&[CALLER, BIAS, &first, &second]))),
            101,
        );
    }

    fn the_largest_common_variable_counts() {
        let [small, large] = [2, 9].map(|length| format!(".common .global .u32 pool[{length}];"));
        let module = load(linker_with(&[&small, &large, &small]));
        is(global(module, c"pool").1, 36);
    }

    fn an_alias_serves_other_units() {
        let aliased = function_giving(".visible", "original", 5)
            + ".visible .func (.param .b32 result) answer(); .alias answer, original;";
        is(ask(load(linker_with(&[CALLER, BIAS, &aliased]))), 105);
    }

    fn an_alias_has_its_targets_address() {
        let module = module_of(&format!(
            "{PTX_HEADER}.func f() {{ ret; }} .func g(); .alias g, f; .global .u64 both[2] = {{f, g}};"
        ));
        let both = read::<u64>(global(module, c"both").0, 2);
        is(both[0], both[1]);
    }

    fn a_function_may_declare_lasting_variables() {
        let counting = ".visible .func (.param .b32 result) answer() {
            .global .u32 calls = 10;
            .const .u32 step[2] = {1, 5};
            .reg .b32 value;
            ld.const.u32 value, [step+4];
            atom.global.add.u32 value, [calls], value;
            st.param.b32 [result], value;
            ret;
        }";
        let module = load(linker_with(&[CALLER, BIAS, counting]));
        is([ask(module), ask(module)], [110, 115]);
    }

    fn missing_and_doubled_symbols_fail() {
        let answer = answer(".visible", 1);
        is(outcome(&[CALLER, BIAS]), E::INVALID_SOURCE);
        is(outcome(&[CALLER, &answer]), E::INVALID_SOURCE);
        is(
            outcome(&[CALLER, &answer, BIAS, &answer]),
            E::INVALID_SOURCE,
        );
        is(outcome(&[BIAS, BIAS]), E::INVALID_SOURCE);
        is(outcome(&[]), E::SUCCESS);
    }

    fn a_function_that_no_kernel_reaches_may_call_a_missing_one() {
        for linkage in ["", ".visible"] {
            let unit = format!(
                ".extern .func f(); {linkage} .func g() {{ call f; ret; }} .visible .entry k() {{ ret; }}"
            );
            ok(outcome(&[&unit]));
            is(
                cuModuleLoadData(ANY, c_text(&format!("{PTX_HEADER}{unit}"))),
                E::INVALID_PTX,
            );
        }
    }

    fn an_initializer_cannot_hold_a_missing_address() {
        for missing in [".func m()", ".global .u32 m"] {
            let unit = format!(
                ".extern {missing}; .visible .global .u64 p = m; .visible .entry k() {{ ret; }}"
            );
            holds(outcome(&[&unit]) != E::SUCCESS);
        }
    }

    fn a_whole_program_owns_its_extern_variables() {
        let unit = CALLER.replace(
            ".extern .func (.param .b32 result) answer();",
            &answer("", 7),
        );
        is(ask(module_of(&format!("{PTX_HEADER}{unit}"))), 7);
    }

    fn the_error_log_names_a_missing_symbol() {
        let mut log = [0; 1024];
        let mut keys = [Jit::ERROR_LOG_BUFFER, Jit::ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [address_mut(&mut log), 1024];
        let linker =
            get(|linker| cuLinkCreate_v2(2, keys.as_mut_ptr(), address_mut(&mut values), linker));
        ok(add(linker, CALLER));
        ok(add(linker, BIAS));
        is(cuLinkComplete(linker, ANY, ANY), E::INVALID_SOURCE);
        holds(text(log.as_ptr()).contains("answer"));
    }

    fn bad_input_is_refused_when_it_is_added() {
        let bad = |kind, bytes: &[u8]| add_bytes(linker(), kind, bytes);
        is(add(linker(), "junk"), E::INVALID_PTX);
        is(
            add(linker(), ".entry k() { .reg .u32 a; add.u32 a, a; }"),
            E::INVALID_PTX,
        );
        is(bad(Input::INPUT_PTX, b"junk\0"), E::INVALID_IMAGE);
        is(bad(Input::INPUT_PTX, b""), E::INVALID_VALUE);
        is(bad(Input(9), b"junk\0"), E::INVALID_VALUE);
        is(bad(Input::INPUT_CUBIN, &[b'?'; 256]), E::INVALID_IMAGE);
        is(bad(Input::INPUT_FATBINARY, &[b'?'; 256]), E::INVALID_IMAGE);
        is(bad(Input::INPUT_OBJECT, &[b'?'; 256]), E::UNKNOWN);
        is(bad(Input::INPUT_LIBRARY, &[b'?'; 256]), E::UNKNOWN);
        is(
            cuLinkAddFile_v2(linker(), Input::INPUT_PTX, c"/no/such/file", 0, NULL, NULL),
            E::FILE_NOT_FOUND,
        );
        is(add(std::ptr::null_mut(), BIAS), E::INVALID_HANDLE);
        is(cuLinkDestroy(NULL), E::INVALID_HANDLE);
        is(cuLinkCreate_v2(0, NULL, NULL, NULL), E::INVALID_VALUE);
    }

    #[no_context]
    fn a_linker_needs_a_context() {
        is(cuLinkCreate_v2(0, NULL, NULL, ANY), E::INVALID_CONTEXT);
    }

    fn a_file_is_an_input() {
        let linker = linker_with(&[CALLER, BIAS]);
        let unit = format!("{PTX_HEADER}{}", answer(".visible", 9));
        ok(temporary_file(&unit, |path| {
            cuLinkAddFile_v2(linker, Input::INPUT_PTX, path, 0, NULL, NULL)
        }));
        is(ask(load(linker)), 109);
    }

    fn initializers_hold_addresses_in_every_form() {
        let bytes = (0..8).map(|byte| format!("{:#x}(generic(table) + 4)", 0xffu64 << (8 * byte)));
        let bytes = bytes.collect::<Vec<_>>().join(", ");
        let unit = format!(
            "{} .visible .entry k() {{ ret; }}
            .extern .global .u32 bias;
            .visible .global .u32 table[4];
            .visible .const .u32 fixed[2] = {{11, 22}};
            .visible .global .u64 pointers[] = {{table, generic(table) + 8, generic(fixed) + 4, bias, answer, k}};
            .visible .global .u8 packed[] = {{0xff(258), {bytes}, 0xff00(258)}};",
            answer(".visible", 1)
        );
        let (linker, header) = (linker_with(&[BIAS]), PTX_HEADER.replace("7.0", "7.3"));
        ok(add_bytes(
            linker,
            Input::INPUT_PTX,
            format!("{header}{unit}\0").as_bytes(),
        ));
        let module = load(linker);
        let [table, bias, pointers, packed] =
            [c"table", c"bias", c"pointers", c"packed"].map(|name| global(module, name).0);
        let pointers = read::<u64>(pointers, 4);
        is(
            [pointers[0], pointers[1], pointers[3]],
            [table, table + 8, bias],
        );
        is(word(pointers[2]), 22);
        is(
            read::<u8>(packed, 10),
            [&[2][..], &(table + 4).to_le_bytes(), &[1]].concat(),
        );
    }
);
