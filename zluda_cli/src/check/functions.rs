//! The functions that our libraries export but do not implement.

use crate::{
    driver,
    installation::{self, DRIVER, Installation},
};
use anyhow::Result;
use object::{Object, ObjectSymbol};
use std::{collections::HashSet, ffi::CString, fs};
use zluda_loader::Symbol;

pub fn unsupported() -> Result<HashSet<String>> {
    let (installation, (_, tools)) = (Installation::find()?, driver::ours()?);
    // The other libraries pass a function NAME on to `zluda_NAME` in a helper, if there is one.
    let fronts = installation::libraries().map(|names| names[0]);
    let mut functions = exports(&installation, fronts.filter(|name| *name != DRIVER))?;
    let helpers = installation::helpers().filter(|name| name.ends_with(".so"));
    let implemented = exports(&installation, helpers)?;
    functions.retain(|name| !implemented.contains(&format!("zluda_{name}")));

    for symbol in Symbol::ALL {
        let name = CString::new(symbol.name())?;
        // SAFETY: it is a string.
        if !unsafe { (tools.is_implemented)(name.as_ptr()) } {
            functions.insert(symbol.name().into());
        }
    }
    Ok(functions)
}

fn exports(
    installation: &Installation,
    files: impl Iterator<Item = &'static str>,
) -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    for name in files {
        let bytes = fs::read(installation.file(name)?)?;
        let file = object::File::parse(&*bytes)?;
        let defined = file.dynamic_symbols().filter(|it| it.is_definition());
        names.extend(defined.flat_map(|it| it.name()).map(String::from));
    }
    Ok(names)
}
