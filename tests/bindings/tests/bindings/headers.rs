//! Restates our declarations in C++, where the compiler can compare them with the headers'.

use crate::declarations::{Declarations, Item, signature};
use std::io::Write;
use std::process::{Command, Stdio};
use std::{fs, path::Path};

const PRELUDE: &str = "
    #include <cstddef>
    #include <cstdint>
    using u8 = uint8_t; using u32 = uint32_t; using i32 = int32_t; using u64 = uint64_t; using i64 = int64_t;
    using usize = size_t; using f32 = float;
    using c_void = void; using c_char = char; using c_uchar = unsigned char; using c_int = int; using c_uint = unsigned;
    template <class T, size_t N> using Array = T[N];
";

pub fn check(folder: &Path, include: &Path) {
    let names = fs::read_to_string(folder.join("names.txt")).unwrap();
    let includes = names.lines().filter(|line| line.starts_with("#include"));
    let includes: String = includes.map(|line| format!("{line}\n")).collect();
    let headers = compile(include, &["-E", "-P"], &includes);

    let declarations = Declarations::in_folder(folder);
    for name in names
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic))
    {
        assert!(declarations.get(name).is_some(), "{name} is not declared");
    }
    let (mut ours, mut claims) = (String::new(), Vec::new());
    for (name, item) in &declarations.0 {
        let is_named_in_c = |name: &str| !name.contains("__bindgen") && !name.starts_with('_');
        match item {
            // Only pointers to it are used.
            Item::Record { fields, .. } if fields[0].0 == "_unused" => {
                ours += &format!("struct {name};\n")
            }
            Item::Record { is_union, fields } => {
                ours += &format!("{} {name} {{\n", if *is_union { "union" } else { "struct" });
                for (field, ty) in fields {
                    let field = field.trim_end_matches('_');
                    ours += &format!("{} {field};\n", in_cpp(ty));
                    if is_named_in_c(field) && !name.contains("__bindgen") {
                        claims.push(format!(
                            "offsetof(ours::{name}, {field}) == offsetof({name}, {field})"
                        ));
                        claims.push(format!(
                            "sizeof(ours::{name}::{field}) == sizeof({name}::{field})"
                        ));
                    }
                }
                ours += "};\n";
                if !name.contains("__bindgen") {
                    claims.push(format!("sizeof(ours::{name}) == sizeof({name})"));
                }
            }
            Item::Alias(ty) => {
                ours += &format!("using {name} = {};\n", in_cpp(ty));
                claims.push(format!("sizeof(ours::{name}) == sizeof({name})"));
            }
            Item::Constant(value) => {
                claims.push(format!("{} == {value}u", in_header(&headers, name)))
            }
            Item::Function(types) => {
                let pointer = function_pointer(types);
                claims.push(format!("sizeof(static_cast<{pointer}>({name})) > 0"));
            }
        }
    }
    // C++ wants a member's type first, and bindgen puts an unnamed union after its owner.
    let ours = with_unions_first(&ours);
    let claims: String = claims
        .iter()
        .map(|claim| format!("static_assert({claim});\n"))
        .collect();
    let source = format!("{includes}{PRELUDE}namespace ours {{\n{ours}}}\n{claims}");
    compile(include, &["-fsyntax-only", "-std=c++17", "-w"], &source);
}

fn with_unions_first(source: &str) -> String {
    let mut records: Vec<_> = source.split_inclusive("};\n").collect();
    for index in 1..records.len() {
        if records[index].starts_with("union") {
            records.swap(index - 1, index);
        }
    }
    records.concat()
}

fn function_pointer(types: &[String]) -> String {
    let parameter = |ty: &String| match ty.strip_prefix("Option<") {
        Some(callback) => function_pointer(&signature(
            callback
                .split_once('(')
                .unwrap()
                .1
                .trim_end_matches(['>', ',', ' ']),
        )),
        None => in_cpp(ty),
    };
    let parameters: Vec<_> = types[1..].iter().map(parameter).collect();
    format!("{} (*)({})", in_cpp(&types[0]), parameters.join(", "))
}

fn in_cpp(ty: &str) -> String {
    if let Some(target) = ty.strip_prefix("*mut ") {
        format!("{}*", in_cpp(target))
    } else if let Some(target) = ty.strip_prefix("*const ") {
        format!("{} const*", in_cpp(target))
    } else if let Some((element, length)) = ty.strip_prefix('[').and_then(|ty| ty.rsplit_once("; "))
    {
        format!(
            "Array<{}, {}>",
            in_cpp(element),
            length.trim_end_matches("usize]")
        )
    } else if ty.starts_with("Option<") {
        "void*".into()
    } else {
        ty.into()
    }
}

/// Gives an enumerator its prefix back.
fn in_header<'a>(headers: &'a str, name: &'a str) -> &'a str {
    let Some((owner, short)) = name.split_once("::") else {
        return name;
    };
    let mut enumerations = headers.split("typedef enum").skip(1);
    let words =
        |text: &'a str| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let definition = enumerations.find_map(|text| {
        let definition = text.split_once(';')?.0;
        words(definition)
            .any(|word| word == owner)
            .then_some(definition)
    });
    let candidates = words(definition.expect(name)).filter(|word| word.ends_with(short));
    candidates.min_by_key(|word| word.len()).expect(name)
}

fn compile(include: &Path, options: &[&str], source: &str) -> String {
    let mut compiler = Command::new("c++")
        .args(["-x", "c++", "-", "-D__HIP_PLATFORM_AMD__", "-I"])
        .arg(include)
        .args(options)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let input = compiler.stdin.take();
    input.unwrap().write_all(source.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "the compiler's messages say what differs"
    );
    String::from_utf8_lossy(&output.stdout).into()
}
