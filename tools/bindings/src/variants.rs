//! Prints the function table from the headers' `PFN_<name>_v<version>[_ptds|_ptsz]` typedefs.
//!
//! A name's plain variants, oldest first, are exported as `name`, `name_v2` and so on. A per-thread
//! variant is the twin of the newest plain one that is not later than itself.

use std::{collections::BTreeMap, error::Error, fmt::Write};
use syn::{GenericArgument, Item, PathArguments, Type, TypeBareFn};

#[derive(Default)]
struct Variants {
    plain: BTreeMap<u32, String>,
    per_thread: BTreeMap<u32, String>,
}

pub fn is_variant(item: &Item) -> bool {
    matches!(item, Item::Type(alias) if alias.ident.to_string().starts_with("PFN_"))
}

pub fn render(typedefs: &[Item]) -> Result<String, Box<dyn Error>> {
    let mut names = BTreeMap::<String, Variants>::new();
    for item in typedefs {
        let Item::Type(alias) = item else { continue };
        let typedef = alias.ident.to_string();
        let malformed = || format!("cannot read {typedef}");
        let (name, rest) = typedef["PFN_".len()..]
            .rsplit_once("_v")
            .ok_or_else(malformed)?;
        let variants = names.entry(name.to_owned()).or_default();
        match rest.split_once('_') {
            Some((version, suffix)) => variants.per_thread.insert(version.parse()?, suffix.into()),
            None => {
                let function = function_type(&alias.ty).ok_or_else(malformed)?;
                variants.plain.insert(rest.parse()?, parameters(function))
            }
        };
    }

    let mut rows = String::new();
    for (name, Variants { plain, per_thread }) in &names {
        for (index, (version, parameters)) in plain.iter().enumerate() {
            let symbol = match index {
                0 => name.clone(),
                _ => format!("{name}_v{}", index + 1),
            };
            write!(rows, "    {name} {version} {symbol}")?;
            let next = plain.keys().nth(index + 1).unwrap_or(&u32::MAX);
            for (version, suffix) in per_thread.range(version..next) {
                write!(rows, " [{version} {symbol}_{suffix}]")?;
            }
            writeln!(rows, " ({parameters});")?;
        }
    }
    Ok(format!(
        "/// Hands the table of functions, described in the crate's documentation, to a macro.\n\
         #[macro_export]\n\
         #[rustfmt::skip]\n\
         macro_rules! functions {{ ($consumer:ident) => {{ $consumer! {{\n{rows}}} }}; }}\n"
    ))
}

/// Looks inside `Option<unsafe extern "C" fn(..)>`.
fn function_type(ty: &Type) -> Option<&TypeBareFn> {
    let Type::Path(path) = ty else { return None };
    let PathArguments::AngleBracketed(generics) = &path.path.segments.last()?.arguments else {
        return None;
    };
    match generics.args.first()? {
        GenericArgument::Type(Type::BareFn(function)) => Some(function),
        _ => None,
    }
}

fn parameters(function: &TypeBareFn) -> String {
    let inputs = &function.inputs;
    let text = crate::print(vec![syn::parse_quote!(fn f(#inputs) {})]);
    let words: Vec<_> = text.split_whitespace().collect();
    let line = words.join(" ");
    line["fn f(".len()..line.len() - ") {}".len()]
        .trim_matches([' ', ','])
        .to_owned()
}
