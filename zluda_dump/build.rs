//! Lets the tracer stand in for the driver.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1");
    // The log and the handler for `fork` outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // `cuGetProcAddress` gives our own functions, even if the driver was loaded first.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions");
}
