//! Finds and loads the HIP runtime.

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use std::env;
use std::path::PathBuf;

/// Release 5 is of no use, but finding it makes for a better message.
const NAMES: [&str; 4] = [
    "libamdhip64.so.7",
    "libamdhip64.so.6",
    "libamdhip64.so",
    "libamdhip64.so.5",
];

pub struct Found {
    pub library: &'static libloading::Library,
    /// The program had loaded it already, so it may be using HIP itself.
    pub is_shared: bool,
}

/// Takes the program's own copy if it has one, since two would fight over the GPUs. Gives the
/// loader's complaint if a file is there and cannot be loaded.
pub fn load() -> Result<Found, Option<String>> {
    let found = |library: Library, is_shared| Found {
        library: Box::leak(Box::new(library.into())),
        is_shared,
    };
    for name in NAMES {
        // SAFETY: this runs no code.
        if let Ok(library) = unsafe { Library::open(Some(name), RTLD_LAZY | libc::RTLD_NOLOAD) } {
            return Ok(found(library, true));
        }
    }
    let mut complaint = None;
    for (name, path) in candidates() {
        // SAFETY: HIP's initialisers have no preconditions, and it is never unloaded.
        match unsafe { Library::open(Some(&path), RTLD_LAZY | RTLD_LOCAL) } {
            Ok(library) => return Ok(found(library, false)),
            Err(error) => {
                let error = error.to_string();
                if !error.contains(&format!("{name}: cannot open shared object file")) {
                    complaint.get_or_insert(error);
                }
            }
        }
    }
    Err(complaint)
}

/// `ROCM_PATH` is the user's choice, and so the only one.
fn candidates() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let folders = match env::var_os("ROCM_PATH").filter(|path| !path.is_empty()) {
        Some(root) => ["lib", "lib64", "lib/x86_64-linux-gnu"]
            .map(|folder| PathBuf::from(&root).join(folder))
            .to_vec(),
        None => vec![PathBuf::new(), "/opt/rocm/lib".into()],
    };
    NAMES.into_iter().flat_map(move |name| {
        let folders = folders.clone().into_iter();
        folders.map(move |folder| (name, folder.join(name)))
    })
}
