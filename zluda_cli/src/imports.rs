//! What an ELF file asks of the system's loader, and where the loader would find it.
//!
//! `ldd` could tell, but a file can make it run code.

use object::{
    Endianness, Object, ObjectSymbol, elf,
    read::elf::{Dyn, ElfFile64},
};
use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

#[derive(Default)]
pub struct Imports {
    pub libraries: Vec<String>,
    pub symbols: Vec<String>,
    /// Folders that are searched before `LD_LIBRARY_PATH`, and after it.
    rpath: Vec<String>,
    runpath: Vec<String>,
}

/// The libraries that the loader knows by name alone.
static SYSTEMS: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
    let listing = Command::new("/sbin/ldconfig").arg("-p").output();
    let listing = listing.map(|it| it.stdout).unwrap_or_default();
    let row = |line: &str| {
        let (name, rest) = line.trim().split_once(' ')?;
        let (kind, path) = rest.split_once(" => ")?;
        kind.contains("64").then(|| (name.into(), path.into()))
    };
    // The first row for a name counts.
    String::from_utf8_lossy(&listing)
        .lines()
        .rev()
        .filter_map(row)
        .collect()
});

impl Imports {
    /// `None` for any other kind of file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let file = ElfFile64::<Endianness>::parse(bytes).ok()?;
        let (endian, sections) = (file.endian(), file.elf_section_table());
        let symbols = file.dynamic_symbols().chain(file.symbols());
        let undefined = symbols.filter(|it| it.is_undefined());
        let mut imports = Self {
            symbols: undefined
                .flat_map(|it| it.name())
                .map(String::from)
                .collect(),
            ..Self::default()
        };
        if let Some((entries, names)) = sections.dynamic(endian, bytes).ok()? {
            let names = sections.strings(endian, bytes, names).ok()?;
            let with_tag = |tag| {
                let entries = entries.iter().filter(|it| it.tag32(endian) == Some(tag));
                let texts = entries.flat_map(|it| it.string(endian, names));
                texts
                    .map(|it| String::from_utf8_lossy(it).into_owned())
                    .collect()
            };
            [imports.libraries, imports.rpath, imports.runpath] =
                [elf::DT_NEEDED, elf::DT_RPATH, elf::DT_RUNPATH].map(with_tag);
        }
        Some(imports)
    }

    /// The folders that the file at `path` has searched first, for itself and for what it loads.
    pub fn inherited_folders(&self, path: &Path) -> Vec<PathBuf> {
        folders(&self.rpath, path)
    }

    pub fn locate(&self, library: &str, path: &Path, inherited: &[PathBuf]) -> Option<PathBuf> {
        if library.contains('/') {
            return folders(&[library.into()], path)
                .pop()
                .filter(|it| it.is_file());
        }
        let users = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let users = env::split_paths(&users).filter(|_| !users.is_empty());
        let all = inherited
            .iter()
            .cloned()
            .chain(users)
            .chain(folders(&self.runpath, path));
        let found = all
            .map(|folder| folder.join(library))
            .find(|it| it.is_file());
        found.or_else(|| SYSTEMS.get(library).cloned())
    }
}

fn folders(lists: &[String], file: &Path) -> Vec<PathBuf> {
    let origin = file.parent().unwrap_or(file).to_string_lossy();
    let folders = lists.iter().flat_map(|list| list.split(':'));
    let expand = |it: &str| {
        it.replace("${ORIGIN}", "$ORIGIN")
            .replace("$ORIGIN", &origin)
            .into()
    };
    folders.map(expand).collect()
}
