//! Which libLLVM would be loaded. A process that finds all its code in the cache needs no more.

use crate::{Error, Llvm, Result, find};
use serde::{Deserialize, Serialize};
use std::{env, ffi::OsString, os::unix::fs::MetadataExt, path::Path};

/// Part of the key of whatever it compiles.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Installed {
    family: String,
    path: OsString,
    stamp: Stamp,
    /// The major version. `None` before LLVM 16, which cannot tell.
    pub release: Option<u32>,
}

/// Changes when a file does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Stamp(Option<(u64, i64, i64)>);

impl Stamp {
    fn of(path: impl AsRef<Path>) -> Self {
        let metadata = path.as_ref().metadata().ok();
        Self(metadata.map(|file| (file.size(), file.mtime(), file.mtime_nsec())))
    }
}

impl Installed {
    /// Finds an LLVM with a family of targets, such as `X86`. It is loaded only if the cache does
    /// not know how the same search ended before.
    pub fn find(family: &str) -> Result<Self> {
        let search = (
            ("llvm", family),
            [find::OVERRIDE, "LD_LIBRARY_PATH"].map(env::var_os),
            find::in_toolchain().collect::<Vec<_>>(),
            Stamp::of("/etc/ld.so.cache"),
        );
        let known = zluda_cache::get::<Self>(&search);
        if let Some(known) = known.filter(|it| it.stamp == Stamp::of(&it.path)) {
            return Ok(known);
        }
        let llvm = load(family)?;
        let path = llvm
            .path()
            .ok_or_else(|| Error("libLLVM has no file".into()))?;
        let found = Self {
            family: family.into(),
            path: path.into(),
            stamp: Stamp::of(path),
            release: llvm.release(),
        };
        zluda_cache::put(&search, &found);
        Ok(found)
    }

    pub fn load(&self) -> Result<&'static Llvm> {
        load(&self.family)
    }
}

fn load(family: &str) -> Result<&'static Llvm> {
    let llvm = Llvm::get()?;
    llvm.enable(family).map(|()| llvm)
}
