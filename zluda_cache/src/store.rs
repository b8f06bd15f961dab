//! Entries as files, within a size limit. It takes no lock, so a stopped process holds up no other.
//!
//! An entry is a checksum and the bytes. It is written under a name of its own and then renamed, so
//! readers see all of it or nothing, and the checksum catches what a crash or a bad disk leaves.

use crate::{Key, Settings, folder::Folder, key::CHECKSUM_SIZE};
use std::{
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind, Read, Write},
    path::PathBuf,
    sync::Once,
    time::{Duration, SystemTime},
};

/// Files take whole blocks of the disk.
const BLOCK_SIZE: u64 = 4096;

/// This file's length is the number of blocks in use, or a little more. Appending is atomic, so all
/// processes can keep count without listing the folder.
const TALLY: &str = "tally";

/// An entry's time is that of its last use, to this precision.
const USE_PRECISION: Duration = Duration::from_secs(600);

pub struct Store {
    folder: PathBuf,
    max_blocks: u64,
    warned: Once,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    /// On disk, as the limit counts them.
    pub bytes: u64,
}

/// An entry, or what a writer that was killed has left of one.
struct Listed {
    used: SystemTime,
    blocks: u64,
    path: PathBuf,
}

impl Store {
    pub fn new(settings: &Settings) -> Self {
        Self {
            folder: settings.folder.clone(),
            max_blocks: settings.max_size / BLOCK_SIZE,
            warned: Once::new(),
        }
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        self.try_read(key).ok()
    }

    pub fn write(&self, key: Key, bytes: &[u8]) {
        if let Err(why) = self.try_write(key, bytes) {
            let folder = self.folder.display();
            let warn = || tracing::warn!("cannot write to the cache in {folder}: {why}");
            self.warned.call_once(warn);
        }
    }

    pub fn usage(&self) -> io::Result<Usage> {
        self.if_present(|folder| {
            let entries = list(folder)?;
            Ok(Usage {
                entries: entries.len(),
                bytes: entries.iter().map(|it| it.blocks * BLOCK_SIZE).sum(),
            })
        })
    }

    /// Removes our files and no others.
    pub fn clear(&self) -> io::Result<()> {
        self.if_present(|folder| {
            let entries = list(folder)?.into_iter().map(|entry| entry.path);
            entries.chain([folder.path(TALLY)]).try_for_each(remove)
        })
    }

    fn if_present<T: Default>(&self, work: impl Fn(&Folder) -> io::Result<T>) -> io::Result<T> {
        match Folder::open(&self.folder) {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(T::default()),
            folder => work(&folder?),
        }
    }

    fn try_read(&self, key: Key) -> io::Result<Vec<u8>> {
        let folder = Folder::open(&self.folder)?;
        let (mut file, metadata) = folder.file(&key.to_string(), File::options().read(true))?;
        if metadata.len() > self.max_blocks * BLOCK_SIZE {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let (mut checksum, mut bytes) = ([0; CHECKSUM_SIZE], Vec::new());
        file.read_exact(&mut checksum)?;
        file.read_to_end(&mut bytes)?;
        if checksum != key.checksum(&bytes) {
            return Err(ErrorKind::InvalidData.into());
        }
        let age = metadata.modified()?.elapsed();
        if !age.is_ok_and(|age| age < USE_PRECISION) {
            // A read-only cache still serves.
            _ = file.set_modified(SystemTime::now());
        }
        Ok(bytes)
    }

    fn try_write(&self, key: Key, bytes: &[u8]) -> io::Result<()> {
        let size = (CHECKSUM_SIZE + bytes.len()) as u64;
        let blocks = size.div_ceil(BLOCK_SIZE);
        // The tally may overshoot while several processes write.
        if blocks > self.max_blocks || size.max(2 * self.max_blocks) > largest_file() {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let folder = Folder::create(&self.folder)?;
        self.make_room(&folder, blocks)?;
        let draft = format!(
            "{key}.{:x}",
            RandomState::new().hash_one(std::process::id())
        );
        let (mut file, _) = folder.file(&draft, File::options().write(true).create_new(true))?;
        let draft = folder.path(&draft);
        file.write_all(&key.checksum(bytes))
            .and_then(|()| file.write_all(bytes))
            .and_then(|()| fs::rename(&draft, folder.path(&key.to_string())))
            .inspect_err(|_| _ = remove(draft))
    }

    /// Counts the blocks before they are written, so that a kill leaves none uncounted.
    fn make_room(&self, folder: &Folder, blocks: u64) -> io::Result<()> {
        let (mut tally, metadata) =
            folder.file(TALLY, File::options().append(true).create(true))?;
        let counted = metadata.len();
        if counted == 0 || counted + blocks > self.max_blocks {
            // Leaving a margin makes this rare.
            let kept = evict(folder, (self.max_blocks - blocks) * 7 / 8)?;
            let added_meanwhile = tally.metadata()?.len().saturating_sub(counted);
            tally.set_len(kept + added_meanwhile)?;
        }
        tally.write_all(&vec![0; blocks as usize])
    }
}

/// Keeps the most recently used entries that fit, and gives their blocks.
fn evict(folder: &Folder, room: u64) -> io::Result<u64> {
    let mut entries = list(folder)?;
    entries.sort_unstable_by_key(|entry| entry.used);
    let mut total = entries.iter().map(|entry| entry.blocks).sum();
    for entry in entries {
        if total <= room {
            break;
        }
        remove(entry.path)?;
        total -= entry.blocks;
    }
    Ok(total)
}

fn list(folder: &Folder) -> io::Result<Vec<Listed>> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok().filter(|it| !it.is_dir())?;
        Some(Listed {
            used: metadata.modified().ok()?,
            blocks: metadata.len().div_ceil(BLOCK_SIZE).max(1),
            path: entry.path(),
        })
    };
    let is_ours = |entry: &fs::DirEntry| Key::starts(entry.file_name().as_encoded_bytes());
    Ok(folder
        .list()?
        .filter(is_ours)
        .filter_map(describe)
        .collect())
}

/// Another process may get there first.
fn remove(path: PathBuf) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Writing past `ulimit -f` would end the program with a signal.
fn largest_file() -> u64 {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the pointer is to a place for the answer.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
