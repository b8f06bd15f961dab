fn main() -> std::io::Result<()> {
    println!("cargo::rustc-link-arg-bins=-Wl,-rpath,$ORIGIN");
    zluda_front::build(&[zluda_front::Front {
        soname: "libnvidia-ml.so.1",
        plain_name: Some("libnvidia-ml.so"),
        is_versioned: false,
        functions: include_str!("names.txt"),
    }])
}
