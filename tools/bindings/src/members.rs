//! Prints the table of what each enumeration and structure holds.

use crate::Result;
use syn::{Fields, Ident, ImplItem, Item, Type};

const FILLERS: [&str; 3] = ["_unused", "pad", "reserved"];

pub fn render(types: &str) -> Result<String> {
    let items = syn::parse_file(types)?.items;
    let rows: String = items.iter().filter_map(row).collect();
    Ok(format!(
        "/// Hands the table of members, described in the crate's documentation, to a macro.\n\
         #[macro_export]\n\
         #[rustfmt::skip]\n\
         macro_rules! members {{ ($consumer:ident) => {{ $consumer! {{\n{rows}}} }}; }}\n"
    ))
}

fn row(item: &Item) -> Option<String> {
    let (kind, name, members): (_, _, Vec<_>) = match item {
        Item::Impl(block) if let Type::Path(name) = &*block.self_ty => {
            let enumerators = block.items.iter().filter_map(enumerator);
            ("enum", name.path.get_ident()?, enumerators.collect())
        }
        Item::Struct(item) if let Fields::Named(fields) = &item.fields => {
            let names = fields.named.iter().flat_map(|field| &field.ident);
            let names = names.map(Ident::to_string);
            let is_used = |name: &String| !FILLERS.iter().any(|start| name.starts_with(start));
            ("struct", &item.ident, names.filter(is_used).collect())
        }
        Item::Union(item) => ("union", &item.ident, Vec::new()),
        _ => return None,
    };
    Some(format!("    {kind} {name} [{}];\n", members.join(" ")))
}

fn enumerator(item: &ImplItem) -> Option<String> {
    match item {
        ImplItem::Const(constant) => Some(constant.ident.to_string()),
        _ => None,
    }
}
