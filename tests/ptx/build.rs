//! Builds the forms and their answers in, so that the program also runs away from its source.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut code = String::new();
    for folder in ["forms", "answers"] {
        println!("cargo::rerun-if-changed={folder}");
        let mut names = Vec::new();
        for file in fs::read_dir(folder)? {
            let file = file?.file_name();
            names.extend(
                file.to_string_lossy()
                    .strip_suffix(".txt")
                    .map(String::from),
            );
        }
        names.sort();
        code += &format!("const {}: &[(&str, &str)] = &[", folder.to_uppercase());
        for name in names {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{folder}/{name}.txt")"#);
            code += &format!("({name:?}, include_str!({path})),");
        }
        code += "];\n";
    }
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("files.rs"), code)
}
