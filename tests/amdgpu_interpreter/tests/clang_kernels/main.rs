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

/// A way to compile a file. Each brings out different instructions.
struct Build {
    name: &'static str,
    flags: &'static str,
    /// Whether a register's halves have names of their own. LLVM 22 then miscompiles some copies at `-O0`.
    half_registers: bool,
    group_size: u16,
}

const O0: Build = Build {
    name: "O0",
    flags: "-O0",
    half_registers: false,
    group_size: inputs::GROUP_SIZE,
};
const O1: Build = Build {
    name: "O1",
    flags: "-O1 -mllvm -amdgpu-atomic-optimizer-strategy=DPP",
    ..O0
};
const O3: Build = Build {
    name: "O3",
    flags: "-O3 -munsafe-fp-atomics",
    half_registers: true,
    ..O0
};
const UNIFORM: Build = Build {
    name: "uniform",
    flags: "-O2 -DUNIFORM",
    group_size: 1,
    ..O0
};

/// The files in kernels/ that have cases. Threads that work together cannot each be a group.
const FILES: [(&str, &[Build]); 8] = [
    ("floats", &[O0, O1, O3, UNIFORM]),
    ("integers", &[O0, O1, O3, UNIFORM]),
    ("control", &[O0, O1, O3, UNIFORM]),
    ("memory", &[O0, O1, O3]),
    ("lanes", &[O0, O1, O3]),
    ("matrices", &[O3]),
    ("modes", &[O1]),
    ("assembly", &[O1]),
];

static EXECUTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn note(model: Model, counts: Counts) {
    let lines = counts
        .mnemonics
        .keys()
        .map(|mnemonic| format!("{} {mnemonic}\n", model.name()));
    EXECUTED.lock().extend(lines);
}

fn check_file(file: &str, builds: &[Build]) -> Result<(), Failed> {
    // SAFETY: the library has no initialisers.
    let host = unsafe { Library::new(clang::for_host(file)) }?;
    let mut expected = std::collections::HashMap::new();
    let mut failures = String::new();
    for model in Model::ALL {
        for build in builds {
            let device = Device::new(model, &clang::for_gpu(file, model, build));
            assert!(device.kernels().next().is_some(), "{file} has no cases");
            for case in device.kernels() {
                let expected = expected
                    .entry(case.to_owned())
                    .or_insert_with(|| Expected::new(&host, case));
                match expected.compare(&device, case, build.group_size) {
                    Ok(counts) => note(model, counts),
                    Err(why) => {
                        failures +=
                            &format!("{case} on {}, {}:\n    {why}\n", model.name(), build.name)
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
        let device = Device::new(model, &clang::for_gpu("stops", model, &O3));
        note(model, stops::check(&device));
    }
    Ok(())
}

fn main() -> ExitCode {
    let files = FILES.map(|(file, builds)| Trial::test(file, move || check_file(file, builds)));
    let trials = files.into_iter().chain([Trial::test("stops", check_stops)]);
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials.collect());
    if let Some(path) = std::env::var_os("MNEMONICS") {
        let lines: String = EXECUTED.lock().iter().map(String::as_str).collect();
        std::fs::write(path, lines).expect("MNEMONICS names a file that can be written");
    }
    conclusion.exit_code()
}
