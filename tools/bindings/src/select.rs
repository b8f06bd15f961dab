//! Picks the items that some names need.

use std::collections::BTreeSet;
use syn::{ForeignItem, Ident, Item, Type, UseTree, parse_quote, visit::Visit};

pub fn needed(mut items: Vec<Item>, names: BTreeSet<&str>) -> Result<Vec<Item>, String> {
    for item in &mut items {
        blank_unlisted_entries(item, &names);
    }
    let defined: BTreeSet<_> = items.iter().filter_map(name).collect();
    if let Some(missing) = names.iter().find(|name| !defined.contains(**name)) {
        return Err(format!("the headers have no {missing}"));
    }
    let mut reached = Mentions(names.into_iter().map(str::to_owned).collect());
    loop {
        let known = reached.0.len();
        for item in &items {
            if reached.includes(item) {
                reached.visit_item(item);
            }
        }
        if reached.0.len() == known {
            items.retain(|item| reached.includes(item));
            return Ok(items);
        }
    }
}

struct Mentions(BTreeSet<String>);

impl Mentions {
    fn includes(&self, item: &Item) -> bool {
        name(item).is_some_and(|name| self.0.contains(&name))
    }
}

impl Visit<'_> for Mentions {
    fn visit_ident(&mut self, ident: &Ident) {
        let name = ident.to_string();
        // Level Zero names the bits of each set of flags in a type of their own.
        if let Some(stem) = name.strip_suffix("_flags_t") {
            self.0.insert(format!("{stem}_flag_t"));
        }
        self.0.insert(name);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.visit_type(&field.ty);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.visit_return_type(&signature.output);
        for input in &signature.inputs {
            if let syn::FnArg::Typed(parameter) = input {
                self.visit_type(&parameter.ty);
            }
        }
    }
}

fn name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        Item::Impl(item) => return type_name(&item.self_ty),
        Item::ForeignMod(block) => match &block.items[..] {
            [ForeignItem::Fn(function)] => &function.sig.ident,
            _ => return None,
        },
        Item::Use(item) => match &item.tree {
            UseTree::Path(path) => match &*path.tree {
                UseTree::Rename(alias) => &alias.rename,
                _ => return None,
            },
            _ => return None,
        },
        _ => return None,
    };
    Some(ident.to_string())
}

fn type_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = ty else { return None };
    path.path.get_ident().map(Ident::to_string)
}

/// In a Level Zero driver's table, the entry of a function that is not listed keeps only its place.
fn blank_unlisted_entries(item: &mut Item, names: &BTreeSet<&str>) {
    let Item::Struct(table) = item else { return };
    for field in &mut table.fields {
        let function = type_name(&field.ty).and_then(|name| {
            Some(format!(
                "ze{}",
                name.strip_prefix("ze_pfn")?.strip_suffix("_t")?
            ))
        });
        if function.is_some_and(|function| !names.contains(&*function)) {
            field.ty = parse_quote!(Option<unsafe extern "C" fn()>);
        }
    }
}
