//! Prints the types, with each enumerator named by what sets it apart from its siblings.

use syn::{Ident, ImplItem, Item, ItemImpl};

pub fn render(mut items: Vec<Item>) -> String {
    for item in &mut items {
        if let Item::Impl(block) = item {
            shorten_enumerators(block);
        }
    }
    "use core::ffi::*;\n\n".to_owned() + &crate::print(items)
}

fn shorten_enumerators(block: &mut ItemImpl) {
    let constants = block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Const(constant) => Some(constant),
        _ => None,
    });
    let mut constants: Vec<_> = constants.collect();
    let names: Vec<_> = constants
        .iter()
        .map(|constant| constant.ident.to_string().replace("CUDA_ERROR_", "CUDA_"))
        .collect();
    let Some(first) = names.first() else { return };
    let leaves_a_name = |prefix: &str, name: &str| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    let cut = first
        .rmatch_indices('_')
        .map(|(at, _)| at + 1)
        .find(|&cut| names.iter().all(|name| leaves_a_name(&first[..cut], name)))
        .unwrap_or(0);
    for (constant, name) in constants.iter_mut().zip(&names) {
        constant.ident = Ident::new(&name[cut..], constant.ident.span());
        constant.ty = syn::parse_quote!(Self);
        if let syn::Expr::Call(call) = &mut constant.expr {
            call.func = syn::parse_quote!(Self);
        }
    }
}
