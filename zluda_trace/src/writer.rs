//! Appends records to a log through shared memory, so that a record costs no system call and
//! outlives a crash.

use crate::{Folder, LENGTH_SIZE, MAGIC, Process, Record, VERSION};
use std::{
    fs::File,
    io::{self, Write},
    os::fd::AsRawFd,
    path::PathBuf,
    ptr, slice,
    sync::atomic::{Ordering, fence},
};

/// Also a multiple of any page size.
const SMALLEST_WINDOW: usize = 64 << 10;
/// The call that fills a window waits while the next is made.
const LARGEST_USUAL_WINDOW: usize = 256 << 10;

pub struct Writer {
    /// The file is opened anew for each window, since programs may close any descriptor.
    path: PathBuf,
    window: Window,
    /// Where the next record goes in the file.
    end: usize,
}

impl Writer {
    pub fn create(folder: &Folder, process: Process) -> io::Result<Self> {
        let (path, mut file) = folder.create_log(process.id)?;
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        file.write_all(&header)?;
        let mut writer = Self {
            path,
            window: Window::map(&file, 0, SMALLEST_WINDOW)?,
            end: header.len(),
        };
        writer.append(&Record::Process(process))?;
        Ok(writer)
    }

    pub fn append(&mut self, record: &Record) -> io::Result<()> {
        loop {
            let position = self.end - self.window.start;
            let free = &mut self.window.bytes()[position..];
            if let Some((length, body)) = free.split_first_chunk_mut::<LENGTH_SIZE>()
                && let Ok(body) = postcard::to_slice(record, body)
            {
                let size = u32::try_from(body.len()).map_err(io::Error::other)?;
                // Until it has a length, the record does not exist.
                fence(Ordering::Release);
                *length = size.to_le_bytes();
                self.end += LENGTH_SIZE + body.len();
                return Ok(());
            }
            let wanted = (2 * free.len()).max(self.end.min(LARGEST_USUAL_WINDOW));
            let file = File::options().read(true).write(true).open(&self.path)?;
            let start = self.end - self.end % SMALLEST_WINDOW;
            self.window = Window::map(&file, start, SMALLEST_WINDOW + wanted)?;
        }
    }
}

/// A part of the file.
struct Window {
    start: usize,
    address: *mut u8,
    size: usize,
}

// SAFETY: the window owns its mapping.
unsafe impl Send for Window {}

impl Window {
    fn map(file: &File, start: usize, size: usize) -> io::Result<Self> {
        let (file, access) = (file.as_raw_fd(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the calls touch no memory that exists.
        let address = unsafe {
            // Without its blocks, a full disk would show as a signal.
            match libc::posix_fallocate(file, start as _, size as _) {
                0 => libc::mmap(
                    ptr::null_mut(),
                    size,
                    access,
                    libc::MAP_SHARED,
                    file,
                    start as _,
                ),
                code => return Err(io::Error::from_raw_os_error(code)),
            }
        };
        if address == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: it changes no contents. If it fails, the pages come one fault at a time.
        unsafe { libc::madvise(address, size, libc::MADV_POPULATE_WRITE) };
        Ok(Self {
            start,
            address: address.cast(),
            size,
        })
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping lives as long as `self`, and nothing else writes to the file.
        unsafe { slice::from_raw_parts_mut(self.address, self.size) }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: nothing refers to the mapping any more.
        unsafe { libc::munmap(self.address.cast(), self.size) };
    }
}
