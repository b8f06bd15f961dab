//! Turns LLVM's relocatable object into the shared object that AMD's loader takes.
//!
//! The object stays as it is, loaded whole with each address equal to its offset in the file.
//! A segment, a table of dynamic symbols and new section headers are added at its end.

use crate::{Error, Result};
use object::{
    LittleEndian as LE, U32, U64,
    elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64},
    pod::{Pod, bytes_of, bytes_of_slice},
    read::elf::{FileHeader, SectionHeader, Sym},
};

const REL64: u32 = 5;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;

fn failure(why: impl std::fmt::Display) -> Error {
    Error::Compile(format!("cannot link the compiled kernel: {why}"))
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        failure(error)
    }
}

pub fn link(object: &[u8]) -> Result<Vec<u8>> {
    let mut header = *FileHeader64::<LE>::parse(object)?;
    let sections = header.sections(LE, object)?;
    let symbols = sections.symbols(LE, object, elf::SHT_SYMTAB)?;
    let address = |symbol: &Sym64<LE>| -> Result<u64> {
        let section = sections.section(object::SectionIndex(symbol.st_shndx(LE).into()))?;
        Ok(section.sh_offset(LE) + symbol.st_value(LE))
    };

    let mut image = object.to_vec();
    let mut headers: Vec<SectionHeader64<LE>> = sections.iter().copied().collect();
    for section in &mut headers {
        if let Some((relocations, _)) = section.rela(LE, object)? {
            let start = sections.section(section.info_link(LE))?.sh_offset(LE);
            for relocation in relocations {
                let symbol = object::SymbolIndex(relocation.r_sym(LE, false) as usize);
                let place = start + relocation.r_offset.get(LE);
                let distance = address(symbols.symbol(symbol)?)?.wrapping_sub(place);
                let distance = (distance as i64 + relocation.r_addend.get(LE)).to_le_bytes();
                let bytes = match relocation.r_type(LE, false) {
                    REL64 => &distance[..],
                    REL32_LO => &distance[..4],
                    REL32_HI => &distance[4..],
                    other => return Err(failure(format!("a relocation has type {other}"))),
                };
                image[place as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            section.sh_type.set(LE, elf::SHT_PROGBITS);
        } else if section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0 {
            section.sh_addr = section.sh_offset;
        }
    }

    let mut exported = vec![Sym64::default()];
    for symbol in symbols.iter().filter(|symbol| !symbol.is_local()) {
        let st_value = U64::new(LE, address(symbol)?);
        exported.push(Sym64 {
            st_value,
            ..*symbol
        });
    }
    // The loader wants both kinds of symbol table, and they can share their entries.
    let mut table = headers[symbols.section().0];
    table.sh_offset.set(LE, append(&mut image, &exported));
    table.sh_size.set(LE, size_of_val(&exported[..]) as u64);
    table.sh_info.set(LE, 1);
    headers[symbols.section().0] = table;
    table.sh_type.set(LE, elf::SHT_DYNSYM);
    headers.push(table);

    let (zero, size) = (U64::new(LE, 0), U64::new(LE, image.len() as u64));
    let segment = ProgramHeader64 {
        p_type: U32::new(LE, elf::PT_LOAD),
        p_flags: U32::new(LE, elf::PF_R | elf::PF_X),
        p_offset: zero,
        p_vaddr: zero,
        p_paddr: zero,
        p_filesz: size,
        p_memsz: size,
        p_align: U64::new(LE, 4096),
    };
    header.e_type.set(LE, elf::ET_DYN);
    header.e_phoff.set(LE, append(&mut image, &[segment]));
    header.e_phentsize.set(LE, size_of_val(&segment) as u16);
    header.e_phnum.set(LE, 1);
    // The loader takes the end of these for the end of the image.
    header.e_shoff.set(LE, append(&mut image, &headers));
    header.e_shnum.set(LE, headers.len() as u16);
    image[..size_of_val(&header)].copy_from_slice(bytes_of(&header));
    Ok(image)
}

/// Gives the offset at which the items were put.
fn append<T: Pod>(image: &mut Vec<u8>, items: &[T]) -> u64 {
    let offset = image.len().next_multiple_of(8);
    image.resize(offset, 0);
    image.extend(bytes_of_slice(items));
    offset as u64
}
