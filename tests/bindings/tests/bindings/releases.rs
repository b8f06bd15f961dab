//! Compares our declarations with those that `cubecl-hip-sys` made from each ROCm release's headers.

use crate::declarations::{Declarations, Item};
use std::{fs, path::Path};

/// From 6.2 to 7.14.
const RELEASES: usize = 11;

/// The files of a folder that have a word in their names, with their contents.
fn files(folder: &Path, word: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let named = paths.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), path));
    named
        .filter(|(name, _)| name.contains(word))
        .map(|(name, path)| (name, fs::read_to_string(path).unwrap()))
        .collect()
}

pub fn check(ours: &Declarations, backend: &Path, bindings: &Path) {
    let backend: String = files(backend, ".rs")
        .into_iter()
        .map(|(_, code)| code)
        .collect();
    let is_used = |name: &str| {
        let last = name.rsplit("::").next().unwrap();
        name.starts_with("hip") && backend.contains(last)
    };
    let releases = files(bindings, "bindings_");
    assert_eq!(releases.len(), RELEASES);
    for (release, source) in releases {
        let theirs = Declarations::parse(&source);
        let used = ours.0.iter().filter(|(name, _)| is_used(name));
        // Their enumerations are plain numbers.
        let used: Vec<_> = used
            .filter(|(_, item)| !matches!(item, Item::Alias(_)))
            .collect();
        assert!(used.iter().any(|(name, _)| name == "hipDeviceProp_tR0600"));
        for (name, item) in used {
            assert_eq!(
                theirs.get(&name.replace("::", "_")),
                Some(item),
                "{name} in {release}"
            );
        }
    }
}
