//! Turns a vendor's headers into the declarations that a list of names needs, and no others.
//!
//! A list has a name on each line. `#include` lines say where the names come from, and `#` starts a
//! comment otherwise.

mod select;
#[path = "../../../cuda_types/generate/src/types.rs"]
mod types;

use std::{env, error::Error, fs, path::Path};
use syn::{ForeignItem, Item};

const BANNER: &str = "// Written by tools/bindings/run. Do not edit.\n\n";

fn main() -> Result<(), Box<dyn Error>> {
    let [_, include, folder] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindings INCLUDE_FOLDER FOLDER_WITH_NAMES".into());
    };
    let folder = Path::new(folder);
    let list = fs::read_to_string(folder.join("names.txt"))?;
    let (includes, lines): (Vec<_>, Vec<_>) =
        list.lines().partition(|line| line.starts_with("#include"));
    let names = lines
        .into_iter()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));

    let everything = bindgen::builder()
        .header_contents("all.h", &includes.join("\n"))
        .clang_args(["-D__HIP_PLATFORM_AMD__", "-I", include])
        .default_enum_style("newtype".parse()?)
        // Its bit fields would take hundreds of lines, and nothing reads them.
        .opaque_type("hipDeviceArch_t")
        .derive_default(true)
        .derive_debug(false)
        .generate_comments(false)
        .layout_tests(false)
        .use_core()
        .generate()?
        .to_string()
        .replace(":: core :: ffi :: ", "")
        .replace("::core::ffi::", "")
        .replace(":: core :: option :: ", "")
        .replace("::core::option::", "");
    let items = select::needed(syn::parse_file(&everything)?.items, names.collect())?;
    let (functions, types): (Vec<_>, Vec<_>) = items
        .into_iter()
        .partition(|item| matches!(item, Item::ForeignMod(_)));

    fs::write(
        folder.join("types.rs"),
        BANNER.to_owned() + &types::render(types),
    )?;
    fs::write(
        folder.join("functions.rs"),
        BANNER.to_owned() + &table(functions),
    )?;
    Ok(())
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

fn print(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File {
        shebang: None,
        attrs: Vec::new(),
        items,
    })
}
