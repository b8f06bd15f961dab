//! Keeps `docs/functions.md` in step with the functions that `api` implements.

use crate::entry::IMPLEMENTATIONS;
use std::{collections::BTreeMap, env, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/functions.md");
const HEAD: &str = "# Driver functions

Each function of CUDA 13.5, and whether this library implements it. One that it does not returns
`CUDA_ERROR_NOT_SUPPORTED`. [driver.md](driver.md) has the limits of the others. To rewrite this page, run
`UPDATE_DOCS=1 cargo test --release status`.
";

fn page() -> String {
    let mut lacking = BTreeMap::<_, (usize, Vec<_>)>::new();
    for (name, symbol, path) in IMPLEMENTATIONS {
        let (versions, stubs) = lacking.entry(name).or_default();
        *versions += 1;
        stubs.extend(
            path()
                .contains("::unsupported::")
                .then(|| format!("`{symbol}`")),
        );
    }
    let (mut rows, mut implemented) = (String::new(), 0);
    for (name, (versions, stubs)) in &lacking {
        implemented += usize::from(stubs.len() < *versions);
        let status = match stubs.len() {
            0 => "yes".into(),
            count if count == *versions => "no".into(),
            _ => format!("yes, except the symbol {}", stubs.join(" and ")),
        };
        rows += &format!("| `{name}` | {status} |\n");
    }
    let count = lacking.len();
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
