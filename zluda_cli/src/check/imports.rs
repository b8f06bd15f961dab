//! What an ELF file asks of the system's loader.

use object::{
    Endianness, Object, ObjectSymbol, elf,
    read::elf::{Dyn, ElfFile64},
};

#[derive(Default)]
pub struct Imports<'a> {
    pub libraries: Vec<&'a str>,
    pub symbols: Vec<&'a str>,
}

/// `None` for any other file.
pub fn of(bytes: &[u8]) -> Option<Imports<'_>> {
    let file = ElfFile64::<Endianness>::parse(bytes).ok()?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let mut libraries = Vec::new();
    if let Some((entries, names)) = sections.dynamic(endian, bytes).ok()? {
        let names = sections.strings(endian, bytes, names).ok()?;
        let needed = entries
            .iter()
            .filter(|it| it.tag32(endian) == Some(elf::DT_NEEDED));
        libraries
            .extend(needed.filter_map(|it| str::from_utf8(it.string(endian, names).ok()?).ok()));
    }
    let undefined = file
        .dynamic_symbols()
        .chain(file.symbols())
        .filter(|it| it.is_undefined());
    let symbols = undefined.filter_map(|it| it.name().ok()).collect();
    Some(Imports { libraries, symbols })
}
