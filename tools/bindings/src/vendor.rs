//! Turns a vendor's headers into the declarations that a list of names needs, and no others.
//!
//! A list has a name on each line. `#include` lines say where the names come from, and `#` starts a
//! comment otherwise.

use crate::{Result, parse, print, select, types, write};
use std::{fs, path::Path};
use syn::{ForeignItem, Item};

pub fn generate(include: &str, folder: &Path) -> Result {
    let list = fs::read_to_string(folder.join("names.txt"))?;
    let (includes, lines): (Vec<_>, Vec<_>) =
        list.lines().partition(|line| line.starts_with("#include"));
    let names = lines
        .into_iter()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));

    let headers = bindgen::builder()
        .header_contents("all.h", &includes.join("\n"))
        .clang_args(["-D__HIP_PLATFORM_AMD__", "-I", include])
        // Its bit fields would take hundreds of lines, and nothing reads them.
        .opaque_type("hipDeviceArch_t")
        .derive_default(true)
        .derive_debug(false);
    let (functions, types): (Vec<_>, Vec<_>) = select::needed(parse(headers)?, names.collect())?
        .into_iter()
        .partition(|item| matches!(item, Item::ForeignMod(_)));
    write(folder, "types.rs", &types::render(types))?;
    write(folder, "functions.rs", &table(functions))
}

/// A macro that calls another with a row for each function.
fn table(functions: Vec<Item>) -> String {
    let mut rows = String::new();
    for item in functions {
        if let Item::ForeignMod(block) = &item
            && let [ForeignItem::Fn(_)] = block.items[..]
        {
            let text = print(vec![item]);
            let words: Vec<_> = text.split_whitespace().collect();
            let row = words[6..words.len() - 1].join(" ");
            rows += &format!(
                "            {}\n",
                row.replace("( ", "(").replace(", )", ")")
            );
        }
    }
    format!(
        "#[macro_export]\nmacro_rules! functions {{\n    ($($each:ident)::+) => {{\n        \
         $($each)::+! {{\n{rows}        }}\n    }};\n}}\n"
    )
}
