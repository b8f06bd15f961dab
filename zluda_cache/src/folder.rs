//! A folder in which no other user can have put anything.

use std::{
    fs::{self, DirBuilder, File, Metadata, OpenOptions},
    io::{self, ErrorKind},
    os::{
        fd::AsRawFd,
        unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
};

pub fn user() -> u32 {
    // SAFETY: the function has no preconditions.
    unsafe { libc::geteuid() }
}

/// Names go through the handle, so whoever controls a parent cannot swap the folder after the check.
/// It is held only for one operation, since programs close descriptors that they do not know.
pub struct Folder(File);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
        let handle = File::options().read(true).custom_flags(flags).open(path)?;
        check_private(&handle.metadata()?)?;
        Ok(Self(handle))
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        Self::open(path)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        format!("/proc/thread-self/fd/{}/{name}", self.0.as_raw_fd()).into()
    }

    /// Refuses links, and does not wait at a pipe.
    pub fn file(&self, name: &str, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let options = options.mode(0o600).custom_flags(flags);
        let file = options.open(self.path(name))?;
        let metadata = file.metadata()?;
        check_private(&metadata)?;
        match metadata.is_file() {
            true => Ok((file, metadata)),
            false => Err(ErrorKind::InvalidData.into()),
        }
    }

    pub fn list(&self) -> io::Result<impl Iterator<Item = fs::DirEntry>> {
        Ok(fs::read_dir(self.path(""))?.flatten())
    }
}

fn check_private(metadata: &Metadata) -> io::Result<()> {
    if metadata.uid() == user() && metadata.mode() & 0o022 == 0 {
        return Ok(());
    }
    let why = "another user owns it or can write to it";
    Err(io::Error::new(ErrorKind::PermissionDenied, why))
}
