//! NVIDIA's answers: whole outputs in a recording, and their digests in `answers/`.

use crate::case::{Check, Entry, Row, bytes, rows};
use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::LazyLock,
};

/// Digests by the title of the case.
static ANSWERS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let mut answers = HashMap::new();
    for (file, text) in crate::ANSWERS {
        for (digest, name) in text.lines().filter_map(|line| line.split_once(' ')) {
            answers.insert(format!("{file}: {name}"), digest.into());
        }
    }
    answers
});

pub fn answer(entry: &Entry) -> Option<&'static str> {
    ANSWERS.get(&entry.title()).map(String::as_str)
}

/// The digest of what is compared of an output.
pub fn summary(entry: &Entry, outputs: &[Row]) -> String {
    let blurred: Vec<_> = outputs
        .iter()
        .map(|&row| entry.case.check.blur(row))
        .collect();
    digest(&bytes(&blurred))
}

/// Where a recording holds a case's output.
pub fn place(entry: &Entry, recording: &Path) -> PathBuf {
    recording.join(digest(entry.case.name.as_bytes()))
}

pub fn recorded(entry: &Entry, recording: &Path) -> Option<Vec<Row>> {
    Some(rows(&fs::read(place(entry, recording)).ok()?))
}

/// Rewrites the answers of each file of which the recording holds a case.
pub fn adopt(entries: &[Entry], recording: &Path) -> ExitCode {
    let mut status = ExitCode::FAILURE;
    for entries in entries.chunk_by(|x, y| x.file == y.file) {
        if !entries.iter().any(|entry| place(entry, recording).exists()) {
            continue;
        }
        let mut lines = BTreeMap::new();
        for entry in entries {
            let new = recorded(entry, recording).map(|outputs| summary(entry, &outputs));
            let name = &entry.case.name;
            match new.as_deref().or(answer(entry)) {
                _ if matches!(entry.case.check, Check::Within(_)) => {}
                Some(digest) => drop(lines.insert(name, format!("{digest} {name}\n"))),
                None => eprintln!("no answer for {}", entry.title()),
            }
        }
        let file = format!("answers/{}.txt", entries[0].file);
        let text: String = lines.into_values().collect();
        fs::write(crate::folder().join(&file), text).unwrap();
        println!("wrote {file}");
        status = ExitCode::SUCCESS;
    }
    status
}

/// FNV-1a, which no release of a library can change.
fn digest(bytes: &[u8]) -> String {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
