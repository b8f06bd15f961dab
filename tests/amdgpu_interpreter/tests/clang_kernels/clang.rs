//! Compiles the files in kernels/.

use crate::Build;
use amdgpu_interpreter::Model;
use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")
}

fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|why| panic!("{command:?}: {why}"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn compile(file: &str, output: &str, flags: &str) -> PathBuf {
    static TOOLS: LazyLock<PathBuf> = LazyLock::new(|| {
        let prefix = output_of(Command::new(folder().join("../../../tools/install")).arg("clang"));
        Path::new(prefix.trim_end()).join("bin")
    });
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{file}-{output}"));
    // Without these the two sides would be free to compute different things.
    let exact = "-fwrapv -fno-strict-aliasing -fno-math-errno -ffp-contract=off";
    output_of(
        Command::new(TOOLS.join("clang-22"))
            .args(["-std=c++20", "-Werror", "-Wno-unused-value"])
            .args(exact.split(' ').chain(flags.split_whitespace()))
            .arg(folder().join(file).with_extension("cpp"))
            .arg("-o")
            .arg(&output),
    );
    output
}

pub fn for_host(file: &str) -> PathBuf {
    let flags = "-O1 -fexcess-precision=16 -march=x86-64-v3 -fno-exceptions -fPIC -shared -fuse-ld=lld -nostartfiles --rtlib=compiler-rt --unwindlib=none -lm";
    compile(file, "host.so", flags)
}

pub fn for_gpu(file: &str, model: Model, build: &Build) -> Vec<u8> {
    let (gpu, Build { name, flags, .. }) = (model.name(), build);
    let halves = if build.half_registers {
        ""
    } else {
        "-Xclang -target-feature -Xclang -real-true16"
    };
    let hip = "-x hip -nogpuinc -nogpulib --cuda-device-only --no-gpu-bundle-output -mcode-object-version=5";
    let path = compile(
        file,
        &format!("{gpu}-{name}.co"),
        &format!("{hip} --offload-arch={gpu} {flags} {halves}"),
    );
    std::fs::read(path).expect("clang wrote it")
}
