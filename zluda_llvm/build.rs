//! Records where the Rust toolchain keeps its libraries, since a libLLVM is among them.

use std::{env, process::Command};

fn main() {
    let rustc = env::var_os("RUSTC").expect("Cargo sets RUSTC");
    let output = Command::new(rustc).args(["--print", "sysroot"]).output();
    let sysroot = output.expect("rustc runs").stdout;
    let sysroot = String::from_utf8_lossy(&sysroot);
    println!(
        "cargo::rustc-env=TOOLCHAIN_LIBRARIES={}/lib",
        sysroot.trim()
    );
    println!("cargo::rerun-if-changed=build.rs");
}
