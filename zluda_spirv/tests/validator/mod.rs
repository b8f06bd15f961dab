//! Runs `spirv-val`.

use std::io::Write;
use std::process::{Command, Stdio};

/// What no two runs agree on, so only validation covers it.
pub const UNREPEATABLE: &str = "
    ticks:i64 = cycles
    time:i64 = nanoseconds
    p:f32 = bitcast a
    q:f32 = approx_rcp p
    q:f32 = approx_rsqrt p
    q:f32 = approx_sqrt p
    q:f32 = approx_exp2 p
    q:f32 = approx_log2 p
    q:f32 = approx_sin p
    q:f32 = approx_cos p
    trap.assert
";

pub fn bodies() -> impl Iterator<Item = (&'static str, &'static str)> {
    let repeatable = crate::kernels::ALL.into_iter();
    repeatable.chain([("unrepeatable", UNREPEATABLE)])
}

pub fn accepts(words: &[u32], environment: &str) -> bool {
    let mut validator = Command::new("spirv-val")
        .args(["--target-env", environment, "-"])
        .stdin(Stdio::piped())
        .spawn()
        .expect("spirv-val is on PATH, as it is under `tests/rigs/run vulkan`");
    let bytes = bytemuck::cast_slice(words);
    validator.stdin.take().unwrap().write_all(bytes).unwrap();
    validator.wait().unwrap().success()
}
