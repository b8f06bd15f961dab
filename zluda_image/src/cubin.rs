//! Cubins are ELF files. Those built with `-lineinfo` or `-G` keep their PTX in a section.

use crate::{
    Error, Result,
    bytes::{field, range, rest, until_nul},
    linked,
};

pub const MAGIC: [u8; 4] = *b"\x7fELF";
pub const HEADER_SIZE: usize = 64;

pub const CLASS_64: usize = 2;
pub const MACHINE_CUDA: usize = 190;
pub const SECTION_HEADER_SIZE: usize = 64;
pub const PROGRAM_BITS: usize = 1;
const SYMBOL_TABLE: usize = 2;
pub const STRING_TABLE: usize = 3;
const SYMBOL_SIZE: usize = 24;
/// Marks a kernel in a symbol's `st_other`.
const ENTRY_POINT: usize = 0x10;
/// A linked cubin has one such section for each unit, with a number appended.
const PTX_SECTION: &[u8] = b".nv_debug_ptx_txt";

struct Section {
    name: usize,
    kind: usize,
    offset: usize,
    size: usize,
    link: usize,
}

pub fn check_header(header: &[u8]) -> Result<()> {
    if field::<1>(header, 4)? != CLASS_64 || field::<2>(header, 18)? != MACHINE_CUDA {
        return Err(Error::Malformed("it is an ELF file but not a cubin"));
    }
    Ok(())
}

/// Where the section headers lie: their offset and length.
pub fn section_table(header: &[u8]) -> Result<(usize, usize)> {
    Ok((
        field::<8>(header, 40)?,
        field::<2>(header, 60)? * SECTION_HEADER_SIZE,
    ))
}

fn sections(elf: &[u8]) -> Result<Vec<Section>> {
    let (offset, length) = section_table(elf)?;
    let read = |header| {
        Ok(Section {
            name: field::<4>(header, 0)?,
            kind: field::<4>(header, 4)?,
            offset: field::<8>(header, 24)?,
            size: field::<8>(header, 32)?,
            link: field::<4>(header, 40)?,
        })
    };
    range(elf, offset, length)?
        .chunks(SECTION_HEADER_SIZE)
        .map(read)
        .collect()
}

/// How much of the file [`embedded_ptx`] reads, given its start up to the section headers' end.
pub fn extent(start: &[u8]) -> Result<usize> {
    Ok(sections(start)?
        .iter()
        .filter(|section| matches!(section.kind, PROGRAM_BITS | STRING_TABLE))
        .map(|section| section.offset.saturating_add(section.size))
        .fold(start.len(), usize::max))
}

/// The name and contents of each section of code or data. A name runs on past its NUL.
pub fn contents(elf: &[u8]) -> Result<Vec<(&[u8], &[u8])>> {
    let sections = sections(elf)?;
    let names = sections
        .get(field::<2>(elf, 62)?)
        .ok_or(Error::Malformed("the ELF file has no section names"))?;
    let names = range(elf, names.offset, names.size)?;
    let filled = sections.iter().filter(|it| it.kind == PROGRAM_BITS);
    filled
        .map(|it| Ok((rest(names, it.name)?, range(elf, it.offset, it.size)?)))
        .collect()
}

/// The PTX of each unit. NVIDIA's tools write it with a NUL in place of each newline.
pub fn embedded_ptx(elf: &[u8]) -> Result<Vec<String>> {
    check_header(elf)?;
    let mut units = Vec::new();
    let mut unclaimed = elf.len();
    for (name, lines) in contents(elf)? {
        if name.starts_with(PTX_SECTION) || linked::holds_unit(name)? {
            unclaimed = unclaimed
                .checked_sub(lines.len())
                .ok_or(Error::Malformed("the cubin's sections overlap"))?;
            units.push(crate::text(lines).replace('\0', "\n"));
        }
    }
    Ok(units)
}

/// The names of the kernels that the cubin defines.
pub fn kernels(elf: &[u8]) -> Result<Vec<String>> {
    check_header(elf)?;
    let sections = sections(elf)?;
    let Some(symbols) = sections.iter().find(|it| it.kind == SYMBOL_TABLE) else {
        return Ok(Vec::new());
    };
    let names =
        (sections.get(symbols.link)).ok_or(Error::Malformed("its symbols have no names"))?;
    let names = range(elf, names.offset, names.size)?;
    let mut kernels = Vec::new();
    for symbol in range(elf, symbols.offset, symbols.size)?.chunks(SYMBOL_SIZE) {
        let is_defined = field::<2>(symbol, 6)? != 0;
        if is_defined && field::<1>(symbol, 5)? & ENTRY_POINT != 0 {
            kernels.push(crate::text(until_nul(rest(names, field::<4>(symbol, 0)?)?)));
        }
    }
    Ok(kernels)
}
