//! A trace is a folder: a log for each process, and PTX and data under their digests.

use serde::{Deserialize, Serialize};
use std::{
    fmt,
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

const LOG_EXTENSION: &str = "log";

/// The start of the contents' BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest([u8; 16]);

impl Digest {
    fn of(bytes: &[u8]) -> Self {
        let hash = blake3::hash(bytes);
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Only its owner can read anything that is made in it.
#[derive(Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn create(&self) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.0)
    }

    /// The logs, by the ID of their process.
    pub fn logs(&self) -> io::Result<Vec<PathBuf>> {
        let mut logs = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            if name.starts_with(b"process-") && path.extension() == Some(LOG_EXTENSION.as_ref()) {
                logs.push(path);
            }
        }
        logs.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
        Ok(logs)
    }

    /// A process that replaces its program keeps its ID, so that name may be taken.
    pub(crate) fn create_log(&self, process: u32) -> io::Result<(PathBuf, File)> {
        self.create()?;
        let mut number = 1;
        loop {
            let path = (self.0).join(format!("process-{process}-{number}.{LOG_EXTENSION}"));
            match create_private(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                file => return Ok((path, file?)),
            }
        }
    }

    /// Relative to the folder.
    pub fn ptx_path(digest: Digest) -> String {
        format!("modules/{digest}.ptx")
    }

    fn data_path(digest: Digest) -> String {
        format!("data/{digest}")
    }

    pub fn save_ptx(&self, text: &str) -> io::Result<Digest> {
        self.save(Self::ptx_path, text.as_bytes())
    }

    pub fn save_data(&self, bytes: &[u8]) -> io::Result<Digest> {
        self.save(Self::data_path, bytes)
    }

    /// Not checked against the digest, so that a user may edit a kernel and replay it.
    pub fn ptx(&self, digest: Digest) -> io::Result<String> {
        let bytes = self.read(&Self::ptx_path(digest))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn data(&self, digest: Digest) -> io::Result<Vec<u8>> {
        let name = Self::data_path(digest);
        let bytes = self.read(&name)?;
        match Digest::of(&bytes) == digest {
            true => Ok(bytes),
            false => Err(io::Error::other(format!("{name} is damaged"))),
        }
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(name)).map_err(|error| io::Error::other(format!("{name}: {error}")))
    }

    /// The file appears whole or not at all.
    fn save(&self, name: fn(Digest) -> String, bytes: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(bytes);
        let path = self.0.join(name(digest));
        if !path.exists() {
            Self(path.with_file_name("")).create()?;
            // SAFETY: the call has no preconditions.
            let partial = path.with_extension(format!("{}.part", unsafe { libc::gettid() }));
            create_private(&partial)?.write_all(bytes)?;
            fs::rename(partial, path)?;
        }
        Ok(digest)
    }
}

/// Makes a new file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create_new(true).mode(0o600);
    options.open(path)
}
