//! Writes Rust declarations from the public headers of CUDA, HIP and Level Zero.

mod cuda;
mod members;
mod select;
mod types;
mod variants;
mod vendor;

use std::{env, error::Error, fs, path::Path};
use syn::Item;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const BANNER: &str = "// Written by tools/bindings/run. Do not edit.\n\n";

fn main() -> Result {
    match &env::args().collect::<Vec<_>>()[1..] {
        [kind, include, folder] if kind == "cuda" => cuda::generate(include, folder.as_ref()),
        [kind, include, folder] if kind == "vendor" => vendor::generate(include, folder.as_ref()),
        _ => Err("usage: bindings cuda|vendor INCLUDE_FOLDER OUTPUT_FOLDER".into()),
    }
}

/// Declarations only, with none of the headers' comments.
fn parse(headers: bindgen::Builder) -> Result<Vec<Item>> {
    let text = headers
        .default_enum_style("newtype".parse()?)
        .generate_comments(false)
        .layout_tests(false)
        .use_core()
        .generate()?
        .to_string()
        .replace(":: core :: ffi :: ", "")
        .replace("::core::ffi::", "")
        .replace(":: core :: option :: ", "")
        .replace("::core::option::", "");
    Ok(syn::parse_file(&text)?.items)
}

fn print(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File {
        shebang: None,
        attrs: Vec::new(),
        items,
    })
}

fn write(folder: &Path, name: &str, text: &str) -> Result {
    Ok(fs::write(folder.join(name), BANNER.to_owned() + text)?)
}
