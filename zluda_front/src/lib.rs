//! For build scripts. A front is a small library with the soname, symbols and symbol version of one
//! of NVIDIA's, none of which Cargo can give a library.
//!
//! Its function `NAME` jumps to `zluda_NAME` in the crate's own library. Where that is not defined,
//! it calls `CRATE_unsupported` with the name.

use std::{
    env, fs,
    io::{Error, ErrorKind, Result},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

pub struct Front<'a> {
    pub soname: &'a str,
    /// The name for linkers, if this front is to have it.
    pub plain_name: Option<&'a str>,
    /// Whether the symbols have the soname as their version.
    pub is_versioned: bool,
    /// One to a line.
    pub functions: &'a str,
}

/// Puts the fronts beside the crate's library.
pub fn build(fronts: &[Front]) -> Result<()> {
    let variable = |name| env::var(name).map_err(Error::other);
    let (package, out) = (
        variable("CARGO_PKG_NAME")?,
        PathBuf::from(variable("OUT_DIR")?),
    );
    let library = format!("lib{package}.so");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{library},-rpath,$ORIGIN,-z,nodelete");

    // The library does not exist yet, so an empty one lends its soname.
    let (source, stand_in, versions) = (
        out.join("front.s"),
        out.join(&library),
        out.join("versions"),
    );
    fs::write(&source, assembly("", &package))?;
    link(&source, &library, &stand_in, |_| {})?;
    // OUT_DIR is PROFILE/build/PACKAGE/out, and libraries land in PROFILE.
    let profile = out.ancestors().nth(3).ok_or(ErrorKind::NotFound)?;
    for front in fronts {
        let version = if front.is_versioned { front.soname } else { "" };
        fs::write(&versions, format!("{version} {{ global: *; }};"))?;
        fs::write(&source, assembly(front.functions, &package))?;
        let (file, new) = (
            front.plain_name.unwrap_or(front.soname),
            out.join("front.so"),
        );
        link(&source, front.soname, &new, |linker| {
            linker.args([
                "-Wl,--no-as-needed,-rpath,$ORIGIN",
                "-Xlinker",
                "--version-script",
                "-Xlinker",
            ]);
            linker.args([&versions, &stand_in]);
        })?;
        // A running program may have the old file mapped.
        fs::rename(new, profile.join(file))?;
        match symlink(file, profile.join(front.soname)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            result => result?,
        }
    }
    Ok(())
}

fn link(source: &Path, soname: &str, output: &Path, add: impl Fn(&mut Command)) -> Result<()> {
    let mut linker = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.args([
        "-shared",
        "-nostdlib",
        &format!("-Wl,-soname,{soname}"),
        "-o",
    ]);
    add(linker.args([output, source]));
    match linker.status()?.success() {
        true => Ok(()),
        false => Err(Error::other(format!("{soname} could not be linked"))),
    }
}

/// For x86-64. C has no way to pass on arguments of unknown types.
fn assembly(functions: &str, package: &str) -> String {
    let function = |name| {
        format!(
            ".text; .globl {name}; .type {name}, @function; .weak zluda_{name}
            {name}: mov zluda_{name}@GOTPCREL(%rip), %rax; test %rax, %rax; jz 1f; jmp *%rax
            1: lea 2f(%rip), %rdi; jmp *{package}_unsupported@GOTPCREL(%rip)
            .section .rodata; 2: .asciz \"{name}\"\n"
        )
    };
    functions.lines().map(function).collect::<String>()
        + ".section .note.GNU-stack, \"\", @progbits\n"
}
