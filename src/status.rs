//! Keeps `docs/functions.md` in step with the functions that `api` implements.

use crate::entry::IMPLEMENTATIONS;
use std::{collections::BTreeMap, env, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/functions.md");
const HEAD: &str = "# Driver functions

Each function of CUDA 13.5, and whether this library implements it. One that it does not returns
`CUDA_ERROR_NOT_SUPPORTED`. [driver.md](driver.md) has the limits of the others, and the conformance suite
checks that it calls each version of each. To rewrite this page, run `UPDATE_DOCS=1 cargo test --release status`.
";

/// The only reasons for which a function may be missing, each with parts of its functions' names.
const REASONS: &[(&str, &[&str])] = &[
    (
        "graphics interop",
        &["cuGL", "EGL", "VDPAU", "cuGraphics", "ToCig"],
    ),
    (
        "interop with another API",
        &["External", "NvSci", "HandleForAddressRange"],
    ),
    ("checkpointing", &["cuCheckpoint"]),
    (
        "green contexts",
        &["GreenCtx", "cuDevResource", "cuDevSmResource"],
    ),
    ("needs compute capability 9.0", &["cuTensorMap"]),
    (
        "needs the NVLink fabric of later hardware",
        &["cuMulticast", "cuLogicalEndpoint", "Fabric"],
    ),
    (
        "needs the decompression engine of later hardware",
        &["Decompress"],
    ),
    (
        "NVIDIA's driver refuses it too on Linux",
        &["cuProfilerInitialize", "cuDeviceGetLuid"],
    ),
];

fn page() -> String {
    let mut statuses = BTreeMap::new();
    for (name, symbol, path) in IMPLEMENTATIONS {
        let applies = |(_, parts): &&(&str, &[&str])| parts.iter().any(|part| name.contains(part));
        let reason = REASONS.iter().find(applies).map(|(reason, _)| reason);
        assert!(
            reason.is_some() || !path().contains("::unsupported::"),
            "{symbol} is not implemented, and no reason allows that"
        );
        statuses.insert(name, reason);
    }
    let row = |(name, reason): (_, &Option<_>)| match reason {
        Some(reason) => format!("| `{name}` | no: {reason} |\n"),
        None => format!("| `{name}` | yes |\n"),
    };
    let rows: String = statuses.iter().map(row).collect();
    let implemented = statuses.values().filter(|reason| reason.is_none()).count();
    let count = statuses.len();
    format!(
        "{HEAD}\n{implemented} of {count} are implemented.\n\n| function | implemented |\n| --- | --- |\n{rows}"
    )
}

#[test]
fn the_page_of_functions_is_current() {
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, page()).unwrap();
    }
    assert!(
        fs::read_to_string(PATH).unwrap() == page(),
        "{PATH} is out of date; its top says how to rewrite it"
    );
}
