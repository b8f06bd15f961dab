//! Test kernels that between them use every kind of instruction.

use zluda_ptx::ir::Function;

pub const BLOCK: [u32; 3] = [8, 4, 2];

pub const ALL: [(&str, &str); 10] = [
    ("integers", include_str!("integers.ir")),
    ("floats", include_str!("floats.ir")),
    ("identities", include_str!("identities.ir")),
    ("fma", include_str!("fma.ir")),
    ("flushes", include_str!("flushes.ir")),
    ("control", include_str!("control.ir")),
    ("spaces", include_str!("spaces.ir")),
    ("atomics", include_str!("atomics.ir")),
    ("barriers", include_str!("barriers.ir")),
    ("warps", include_str!("warps.ir")),
];

pub fn parse(body: &str) -> Function {
    let text = [include_str!("prelude.ir"), body].concat();
    text.parse().unwrap()
}
