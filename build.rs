//! Gives the library the name that programs ask the loader for.

use std::{env, io, os::unix::fs::symlink, path::PathBuf};

const SONAME: &str = "libcuda.so.1";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
    // Our threads and handlers outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // `cuGetProcAddress` gives our own functions, even if another library has the same names.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions");
    // The cache of compiled kernels tells builds apart by this.
    println!("cargo::rustc-cdylib-link-arg=-Wl,--build-id=sha1");

    // OUT_DIR is PROFILE/build/PACKAGE/out, and the library lands in PROFILE.
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let profile = out.ancestors().nth(3).ok_or(io::ErrorKind::NotFound)?;
    match symlink("libcuda.so", profile.join(SONAME)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}
