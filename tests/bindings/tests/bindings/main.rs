//! Checks our declarations of HIP and Level Zero against their makers'.

mod declarations;
mod headers;
mod releases;

use declarations::Declarations;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const HIP: &str = "zluda_hip/src/sys";
const LEVEL_ZERO: &str = "zluda_ze_sys/src/generated";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

fn installed(path: &str) -> PathBuf {
    let mut install = Command::new(in_repository("tools/install"));
    let output = install
        .arg("headers")
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success());
    Path::new(String::from_utf8(output.stdout).unwrap().trim()).join(path)
}

#[test]
fn hip_is_declared_as_in_amds_headers() {
    headers::check(&in_repository(HIP), &installed("usr/include"));
}

#[test]
fn level_zero_is_declared_as_in_intels_headers() {
    headers::check(&in_repository(LEVEL_ZERO), &installed("usr/include"));
}

#[test]
fn what_we_use_of_hip_is_the_same_from_rocm_6_to_7() {
    let ours = Declarations::in_folder(&in_repository(HIP));
    let backend = in_repository("zluda_hip/src");
    releases::check(
        &ours,
        &backend,
        &installed("crates/cubecl-hip-sys/src/bindings"),
    );
}
