//! Finds the images in a file of any kind, for tools that do not run it.

use crate::{
    Format, Image, Result,
    bytes::until_nul,
    cubin,
    fatbin::{self, Entry},
    host_files::RELOCATABLE_SECTION,
};
use memchr::memmem;
use std::ops::Range;

/// The magic number, the version, and the size of the header.
const FATBIN_START: &[u8] = b"\x50\xed\x55\xba\x01\x00\x10\x00";
const PTX_START: &[u8] = b".version";

pub struct Found<'a> {
    pub image: Image<'a>,
    /// How many of the file's bytes it takes.
    pub size: usize,
    /// A string that starts as PTX does, but may be a template or anything else.
    pub is_guess: bool,
}

/// The file itself if it is PTX or a cubin, and otherwise the fatbins and strings of PTX in it.
/// Units that were compiled with `-rdc` count as one image.
pub fn search(file: &[u8]) -> Vec<Found<'_>> {
    let found = |format, size, is_guess| Found {
        image: Image(format),
        size,
        is_guess,
    };
    match Image::new(file).map(|image| image.0) {
        Ok(Format::Text(text)) => return vec![found(Format::Text(text), file.len(), false)],
        Ok(Format::Cubin(elf)) if cubin::check_header(elf).is_ok() => {
            return vec![found(Format::Cubin(elf), file.len(), false)];
        }
        _ => {}
    }
    let relocatable = relocatable_section(file);
    let (mut images, mut units, mut rest) = (Vec::new(), Vec::new(), file);
    loop {
        let start = memmem::find(rest, FATBIN_START).unwrap_or(rest.len());
        let (before, after) = rest.split_at(start);
        images.extend(strings(before).map(|text| found(Format::Text(text), text.len(), true)));
        if after.is_empty() {
            break;
        }
        // Code that makes or reads fatbins has their first bytes too.
        let Some(main) = fatbin::size(after).ok().and_then(|size| after.get(..size)) else {
            rest = &after[FATBIN_START.len()..];
            continue;
        };
        rest = &after[main.len()..];
        if relocatable.contains(&main.as_ptr()) {
            units.push(main);
        } else {
            let units = Vec::new();
            images.push(found(Format::Fatbin { main, units }, main.len(), false));
        }
    }
    if let Some(&main) = units.first() {
        let size = units.iter().map(|unit| unit.len()).sum();
        images.push(found(Format::Fatbin { main, units }, size, false));
    }
    images
}

fn relocatable_section(file: &[u8]) -> Range<*const u8> {
    let is_elf = file.starts_with(&cubin::MAGIC);
    let sections = is_elf.then(|| cubin::contents(file).ok()).flatten();
    let mut sections = sections.into_iter().flatten();
    let section = sections.find(|(name, _)| until_nul(name) == RELOCATABLE_SECTION);
    section.map_or(&[][..], |(_, bytes)| bytes).as_ptr_range()
}

fn strings(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[memmem::find(rest, PTX_START)?..];
        let text = until_nul(rest);
        rest = &rest[text.len()..];
        Some(text)
    })
}

impl Image<'_> {
    /// Whether it is made of units that were compiled with `-rdc`.
    pub fn is_relocatable(&self) -> bool {
        matches!(&self.0, Format::Fatbin { units, .. } if !units.is_empty())
    }

    /// The kernels that it has NVIDIA's machine code for, once for each architecture.
    pub fn machine_code_kernels(&self) -> Result<Vec<String>> {
        let fatbins = match &self.0 {
            Format::Text(_) => return Ok(Vec::new()),
            Format::Cubin(elf) => return Entry::plain_cubin(elf).machine_code_kernels(),
            Format::Fatbin { main, units } if units.is_empty() => std::slice::from_ref(main),
            Format::Fatbin { units, .. } => units,
        };
        let mut kernels = Vec::new();
        for fatbin in fatbins {
            for entry in fatbin::ranked_entries(fatbin, 0)? {
                kernels.extend(entry.machine_code_kernels()?);
            }
        }
        Ok(kernels)
    }
}
