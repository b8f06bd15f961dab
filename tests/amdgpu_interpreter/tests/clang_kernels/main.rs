//! Checks the interpreter with kernels that clang compiles from HIP C++.
//!
//! The same source, compiled for the host, gives the expected values. Our own compiler has no part
//! in this, so a misreading of the manuals that it shares with the interpreter cannot pass.
//! If `MNEMONICS` names a file, it gets the mnemonics that each GPU executed.

mod clang;
mod device;
mod inputs;
mod oracle;
mod stops;

use amdgpu_interpreter::{Counts, Model};
use device::Device;
use libloading::Library;
use libtest_mimic::{Arguments, Failed, Trial};
use oracle::Expected;
use parking_lot::Mutex;
use std::{collections::BTreeSet, process::ExitCode};

/// The name and flags of each way to compile a file. Each brings out different instructions.
const BUILDS: [(&str, &str); 4] = [
    // With halves of registers, LLVM 22 miscompiles some copies at this level.
    ("O0", "-O0 -Xclang -target-feature -Xclang -real-true16"),
    ("O1", "-O1 -mllvm -amdgpu-atomic-optimizer-strategy=DPP"),
    ("O3", "-O3 -munsafe-fp-atomics"),
    ("uniform", "-O2 -DUNIFORM"),
];

/// Each file in kernels/ that has cases, and whether its threads work together in groups.
const FILES: [(&str, bool); 6] = [
    ("floats", false),
    ("integers", false),
    ("control", false),
    ("memory", true),
    ("lanes", true),
    ("modes", false),
];

static EXECUTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn note(model: Model, counts: Counts) {
    let lines = counts
        .mnemonics
        .keys()
        .map(|mnemonic| format!("{} {mnemonic}\n", model.name()));
    EXECUTED.lock().extend(lines);
}

fn check_file(file: &str, in_groups: bool) -> Result<(), Failed> {
    // SAFETY: the library has no initialisers.
    let host = unsafe { Library::new(clang::for_host(file)) }?;
    let mut expected = std::collections::HashMap::new();
    let mut failures = String::new();
    for model in Model::ALL {
        for (build, flags) in BUILDS {
            let group_size = match build {
                "uniform" if in_groups => continue,
                "uniform" => 1,
                _ => inputs::GROUP_SIZE,
            };
            let device = Device::new(model, &clang::for_gpu(file, model, build, flags));
            assert!(device.kernels().next().is_some(), "{file} has no cases");
            for case in device.kernels() {
                let expected = expected
                    .entry(case.to_owned())
                    .or_insert_with(|| Expected::new(&host, case));
                match expected.compare(&device, case, group_size) {
                    Ok(counts) => note(model, counts),
                    Err(why) => {
                        failures += &format!("{case} on {}, {build}:\n    {why}\n", model.name())
                    }
                }
            }
        }
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures.into())
    }
}

fn check_stops() -> Result<(), Failed> {
    for model in Model::ALL {
        let device = Device::new(model, &clang::for_gpu("stops", model, "O2", "-O2"));
        note(model, stops::check(&device));
    }
    Ok(())
}

fn main() -> ExitCode {
    let files =
        FILES.map(|(file, in_groups)| Trial::test(file, move || check_file(file, in_groups)));
    let trials = files.into_iter().chain([Trial::test("stops", check_stops)]);
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials.collect());
    if let Some(path) = std::env::var_os("MNEMONICS") {
        let lines: String = EXECUTED.lock().iter().map(String::as_str).collect();
        std::fs::write(path, lines).expect("MNEMONICS names a file that can be written");
    }
    conclusion.exit_code()
}
