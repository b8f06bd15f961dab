//! The files that a path on the command line stands for: those in a folder or a wheel, or a
//! program with the libraries that it loads.

use crate::{check::libraries, output::remark, trace};
use anyhow::{Context, Result, ensure};
use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};
use walkdir::WalkDir;
use zip::ZipArchive;
use zluda_trace::Folder;

/// Above the largest library that is known, and below what would exhaust most machines.
const LARGEST_FILE: u64 = 4 << 30;
const ELF_MAGIC: &[u8] = b"\x7fELF";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub enum Input<'a> {
    File { name: &'a str, bytes: &'a [u8] },
    Trace(Vec<trace::Loaded>),
}

type Visitor<'a> = &'a mut dyn FnMut(Input) -> Result<()>;

pub fn visit(path: &Path, visitor: Visitor) -> Result<()> {
    let mut visit = || {
        if fs::metadata(path)?.is_dir() {
            return visit_folder(path, visitor);
        }
        if visit_file(path, visitor)? == ELF_MAGIC {
            for library in dependencies(path)? {
                visit_inner(&library, visitor)?;
            }
        }
        Ok(())
    };
    visit().with_context(|| format!("cannot read {}", path.display()))
}

fn visit_folder(path: &Path, visitor: Visitor) -> Result<()> {
    let folder = Folder(path.into());
    if !folder.logs()?.is_empty() {
        return visitor(Input::Trace(trace::loaded_modules(&folder)?));
    }
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            visit_inner(entry.path(), visitor)?;
        }
    }
    Ok(())
}

fn visit_inner(path: &Path, visitor: Visitor) -> Result<()> {
    if !libraries::is_known(path) {
        visit_file(path, visitor).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

/// Gives the file's first bytes.
fn visit_file(path: &Path, visitor: Visitor) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let (metadata, mut magic) = (file.metadata()?, Vec::new());
    ensure!(metadata.is_file(), "it is neither a file nor a folder");
    file.by_ref().take(4).read_to_end(&mut magic)?;
    if magic != ZIP_MAGIC {
        let bytes = &contents(magic.chain(file), metadata.len())?;
        let name = &path.display().to_string();
        visitor(Input::File { name, bytes })?;
        return Ok(magic);
    }
    let mut archive = ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let (name, size) = (&member.name().to_owned(), member.size());
        if !libraries::is_known(name.as_ref()) {
            let bytes = &contents(member, size).with_context(|| name.clone())?;
            visitor(Input::File { name, bytes })?;
        }
    }
    Ok(magic)
}

fn contents(file: impl Read, size: u64) -> Result<Vec<u8>> {
    ensure!(
        size <= LARGEST_FILE,
        "it is larger than the limit of {} GiB",
        LARGEST_FILE >> 30
    );
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What the system's loader would load with a program. It runs none of their code.
fn dependencies(program: &Path) -> Result<Vec<PathBuf>> {
    let mut ldd = Command::new("ldd");
    ldd.arg(std::path::absolute(program)?)
        .env_remove("LD_PRELOAD");
    let listing = ldd.output().context("cannot run ldd")?.stdout;
    let mut paths = Vec::new();
    for line in String::from_utf8_lossy(&listing).lines() {
        let line = line.trim_start();
        let (name, found) = line.split_once(" => ").unwrap_or((line, line));
        match found.rsplit_once(" (0x") {
            Some((path, _)) if path.contains('/') => paths.push(path.into()),
            None if found == "not found" && !libraries::is_known(name.as_ref()) => {
                let program = program.display();
                remark(format_args!(
                    "{program} needs {name}, which was not found and so is left out"
                ));
            }
            _ => {}
        }
    }
    Ok(paths)
}
