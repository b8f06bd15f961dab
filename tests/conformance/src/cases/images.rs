//! What loads, what does not, and what the JIT log says.

use super::*;
use CUjit_option as Jit;

pub const BAD_LINE_5: &str =
    ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() {\nfrobnicate.u32 a;\n}\n";

/// A fatbin with one uncompressed entry of PTX for each architecture and text.
pub fn fatbin(entries: &[(u32, &str)]) -> u64 {
    let mut words = vec![0xba55_ed50, 0x10_0001, 0, 0];
    for &(sm, ptx) in entries {
        let mut payload = ptx.as_bytes().to_vec();
        payload.resize((ptx.len() + 1).next_multiple_of(8), 0);
        words.extend([
            0x0101_0001,
            80,
            payload.len() as u32,
            0,
            0,
            64,
            7 << 16,
            sm,
            0,
            0,
            0x11,
            0,
        ]);
        words.extend([0, 0, 0, 0, 72, 0, 0, 0]);
        words.extend(
            payload
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word)),
        );
    }
    words[2] = 4 * words.len() as u32 - 16;
    address(words.leak())
}

fn load(text: &str) -> CUresult {
    cuModuleLoadData(ANY, c_text(text))
}

/// Loads with an error log of some capacity, and gives the result, the log and its stated length.
pub fn load_with_log(image: &str, capacity: usize) -> (CUresult, String, u64) {
    let mut log = [0; 1024];
    let mut keys = [Jit::ERROR_LOG_BUFFER, Jit::ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [address_mut(&mut log), capacity as u64];
    let result = cuModuleLoadDataEx(
        ANY,
        c_text(image),
        2,
        keys.as_mut_ptr(),
        address_mut(&mut values),
    );
    (result, text(log.as_ptr()), values[1])
}

pub fn temporary_file<T>(contents: &str, action: impl FnOnce(u64) -> T) -> T {
    let path = std::env::temp_dir().join(format!("conformance {} é.ptx", std::process::id()));
    std::fs::write(&path, contents).unwrap();
    let result = action(c_text(path.to_str().unwrap()));
    std::fs::remove_file(path).unwrap();
    result
}

#[track_caller]
fn check_runs(module: CUmodule) {
    let memory = device();
    ok(launch(function(module, c"store")).with(&[memory, 7]));
    is(word(memory), 7);
}

cases!(
    fn a_module_can_be_empty() {
        is(
            get::<u32>(|count| cuModuleGetFunctionCount(count, module_of(PTX_HEADER))),
            0,
        );
    }

    fn the_image_is_not_needed_after_loading() {
        let mut image = [KERNELS.as_bytes(), &[0]].concat();
        let module = get(|module| cuModuleLoadData(module, address(&image[..])));
        image.fill(b'?');
        check_runs(module);
    }

    fn windows_line_ends_make_no_difference() {
        check_runs(module_of(&KERNELS.replace('\n', "\r\n")));
    }

    fn a_file_needs_no_final_nul() {
        check_runs(temporary_file(KERNELS.trim_end(), |path| {
            get(|module| cuModuleLoad(module, path))
        }));
    }

    fn bad_files_are_refused() {
        is(cuModuleLoad(ANY, c"/no/such/file"), E::FILE_NOT_FOUND);
        is(cuModuleLoad(ANY, NULL), E::INVALID_VALUE);
        is(
            temporary_file("", |path| cuModuleLoad(ANY, path)),
            E::INVALID_IMAGE,
        );
        is(
            temporary_file("junk", |path| cuModuleLoad(ANY, path)),
            E::INVALID_IMAGE,
        );
    }

    fn a_fatbin_loads_by_either_function() {
        let image = fatbin(&[(70, KERNELS)]);
        check_runs(get(|module| cuModuleLoadData(module, image)));
        check_runs(get(|module| cuModuleLoadFatBinary(module, image)));
    }

    fn the_newest_ptx_that_the_device_can_run_is_chosen() {
        let [old, new] = [60, 75].map(|sm| {
            format!(
                "{}.global .u32 sm = {sm};",
                PTX_HEADER.replace("_70", &format!("_{sm}"))
            )
        });
        for entries in [[(60, &*old), (75, &new)], [(75, &new), (60, &old)]] {
            is(
                word(
                    global(
                        get(|module| cuModuleLoadData(module, fatbin(&entries))),
                        c"sm",
                    )
                    .0,
                ),
                75,
            );
        }
    }

    fn a_fatbin_without_code_has_no_binary() {
        is(cuModuleLoadData(ANY, fatbin(&[])), E::NO_BINARY_FOR_GPU);
    }

    fn null_arguments_are_invalid() {
        is(cuModuleLoadData(ANY, NULL), E::INVALID_VALUE);
        is(cuModuleLoadData(NULL, c_text(PTX_HEADER)), E::INVALID_VALUE);
        is(
            cuModuleLoadDataEx(ANY, c_text(PTX_HEADER), 1, NULL, NULL),
            E::INVALID_VALUE,
        );
    }

    fn what_is_not_ptx_is_an_invalid_image() {
        for text in [
            "",
            "junk",
            "this is not PTX\n.version 7.0\n",
            ".target sm_70\n",
            "// only a comment\n",
            "// a comment\njunk",
            "/* a comment */ junk",
        ] {
            is((text, load(text)), (text, E::INVALID_IMAGE));
        }
        is(
            cuModuleLoadData(ANY, address(&[*b"\x7fELF", [0; 4]].concat().repeat(64)[..])),
            E::INVALID_IMAGE,
        );
    }

    fn ptx_may_start_with_spaces_and_comments() {
        for start in ["\n\t ", "// a\n", "/* a\n */ // b\n"] {
            is(
                (start, load(&format!("{start}{PTX_HEADER}"))),
                (start, E::SUCCESS),
            );
        }
    }

    fn a_bad_header_is_invalid_ptx() {
        is(load(".version 7.0\n"), E::INVALID_PTX);
        is(load(&PTX_HEADER.replace("sm_70", "sm_999")), E::INVALID_PTX);
    }

    fn a_future_version_is_unsupported() {
        is(
            load(&PTX_HEADER.replace("7.0", "99.0")),
            E::UNSUPPORTED_PTX_VERSION,
        );
    }

    fn bad_ptx_fails_the_load_and_leaves_the_driver_usable() {
        for body in [
            "junk",
            ".entry k() { ret;",
            ".entry k() { frobnicate.u32 a; }",
            ".entry k() { mov.u32 undeclared, 1; }",
            ".entry k() { bra nowhere; }",
            ".entry k() { .reg .u32 a; add.u32 a, a; }",
            ".entry k() { ret; } .entry k() { ret; }",
            ".extern .func f(); .entry k() { call f; }",
        ] {
            is(
                (body, load(&format!("{PTX_HEADER}{body}"))),
                (body, E::INVALID_PTX),
            );
        }
        check_runs(module());
    }

    fn the_error_log_names_the_line() {
        let (result, log, length) = load_with_log(BAD_LINE_5, 1024);
        is(
            (result, log.contains("line 5"), length),
            (E::INVALID_PTX, true, log.len() as u64),
        );
    }

    fn the_error_log_is_cut_to_its_buffer() {
        let (_, log, length) = load_with_log(BAD_LINE_5, 8);
        is((log.len(), length), (7, 8));
    }

    fn the_error_log_is_empty_after_success() {
        is(load_with_log(KERNELS, 1024), (E::SUCCESS, String::new(), 0));
    }

    fn tuning_options_are_accepted_and_unknown_ones_are_not() {
        let mut keys = [
            Jit::OPTIMIZATION_LEVEL,
            Jit::MAX_REGISTERS,
            Jit::TARGET_FROM_CUCONTEXT,
            Jit::WALL_TIME,
        ];
        let mut values = [3u64, 32, 0, 0];
        check_runs(get(|module| {
            cuModuleLoadDataEx(
                module,
                c_text(KERNELS),
                4,
                keys.as_mut_ptr(),
                address_mut(&mut values),
            )
        }));
        is(
            cuModuleLoadDataEx(ANY, c_text(KERNELS), 1, &mut Jit(99), ANY),
            E::INVALID_VALUE,
        );
    }
);
