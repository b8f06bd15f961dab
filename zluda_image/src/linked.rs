//! The image that linking gives: a cubin with no code, and a section of PTX for each unit.
//!
//! Programs store these, so a change to what the sections hold needs a new number in their name.

use crate::{Error, MAX_SIZE, Result, bytes::until_nul, cubin::*};

const FAMILY: &[u8] = b".zluda.ptx.";
const UNIT_SECTION: &[u8] = b".zluda.ptx.1";
const NAMES_SECTION: &[u8] = b".shstrtab";
/// ELF keeps the section numbers from here on for other uses.
const RESERVED_SECTIONS: usize = 0xff00;

pub(crate) fn holds_unit(name: &[u8]) -> Result<bool> {
    match name.starts_with(FAMILY) {
        true if until_nul(name) != UNIT_SECTION => Err(Error::LaterFormat),
        is_ours => Ok(is_ours),
    }
}

pub fn linked_image(units: &[String]) -> Result<Vec<u8>> {
    let names = [b"", NAMES_SECTION, UNIT_SECTION, b""].join(&0);
    let mut sections = vec![(0, 0, &[][..]), (1, STRING_TABLE, &names)];
    let unit_name = NAMES_SECTION.len() + 2;
    sections.extend((units.iter()).map(|unit| (unit_name, PROGRAM_BITS, unit.as_bytes())));

    let mut elf = vec![0; HEADER_SIZE + sections.len() * SECTION_HEADER_SIZE];
    let size = elf.len() + sections.iter().map(|it| it.2.len()).sum::<usize>();
    if size > MAX_SIZE || sections.len() >= RESERVED_SECTIONS {
        return Err(Error::TooLarge);
    }
    let put = |elf: &mut [u8], offset: usize, width: usize, value: usize| {
        elf[offset..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
    };
    elf[..4].copy_from_slice(&MAGIC);
    // Little-endian, of ELF's version 1, an executable, with the names in section 1.
    for (offset, width, value) in [
        (4, 1, CLASS_64),
        (5, 1, 1),
        (6, 1, 1),
        (16, 2, 2),
        (18, 2, MACHINE_CUDA),
        (20, 4, 1),
        (40, 8, HEADER_SIZE),
        (52, 2, HEADER_SIZE),
        (58, 2, SECTION_HEADER_SIZE),
        (60, 2, sections.len()),
        (62, 2, 1),
    ] {
        put(&mut elf, offset, width, value);
    }
    for (index, &(name, kind, bytes)) in sections.iter().enumerate().skip(1) {
        let (header, end) = (HEADER_SIZE + index * SECTION_HEADER_SIZE, elf.len());
        for (offset, width, value) in [
            (0, 4, name),
            (4, 4, kind),
            (24, 8, end),
            (32, 8, bytes.len()),
        ] {
            put(&mut elf, header + offset, width, value);
        }
        elf.extend(bytes);
    }
    Ok(elf)
}
