//! Events that several processes record and wait for.
//!
//! The events of one exporter are slots in one file, its board. Each record takes the board's next
//! number, puts it in the event's slot, and locks the byte of that number until its stream gets
//! there. So waiting is sleeping on a lock, and a crash releases all who wait.

use super::{Label, Name, Subject, Ticket, fetch, from_system};
use crate::{Error, Result, ensure, error::from_backend, stream::Stream};
use bytemuck::Zeroable;
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

/// The first holds the last number taken.
const SLOTS: usize = 1 << 20;
type Slots = [AtomicU64; SLOTS];

static OWN: OnceLock<Arc<Board>> = OnceLock::new();
/// How many of the own board's slots have been used, and those of them that are free again.
static VACANCIES: Mutex<(u64, Vec<u64>)> = Mutex::new((0, Vec::new()));
/// A process loses its locks when it closes any descriptor of the file, so it keeps only one.
static FOREIGN: Mutex<BTreeMap<Name, Arc<Board>>> = Mutex::new(BTreeMap::new());

struct Board {
    file: OwnedFd,
    address: usize,
}

pub(crate) struct SharedEvent {
    board: Arc<Board>,
    pub ticket: Ticket,
    pub is_imported: bool,
}

impl Board {
    fn new(file: OwnedFd) -> Result<Arc<Self>> {
        use rustix::mm::{MapFlags, ProtFlags, mmap};
        let (anywhere, rights) = (std::ptr::null_mut(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: a new mapping disturbs nothing.
        let mapped = unsafe {
            mmap(
                anywhere,
                size_of::<Slots>(),
                rights,
                MapFlags::SHARED,
                &file,
                0,
            )
        };
        let address = mapped.map_err(from_system)? as usize;
        Ok(Arc::new(Self { file, address }))
    }

    fn slot(&self, index: u64) -> &AtomicU64 {
        // SAFETY: the slots stay mapped for as long as the board lives.
        unsafe { &(*(self.address as *const Slots))[index as usize] }
    }

    /// A record's lock is its process's, which a forked child does not inherit. A waiter's is the
    /// file's, which conflicts with that even in the same process. Gives the kind of any conflict.
    fn lock(&self, command: i32, kind: i32, number: u64) -> Result<i32> {
        let mut lock = libc::flock {
            l_type: kind as i16,
            l_whence: libc::SEEK_SET as i16,
            l_start: number as i64,
            l_len: 1,
            l_pid: 0,
        };
        // SAFETY: each of the commands takes this structure.
        while unsafe { libc::fcntl(self.file.as_raw_fd(), command, &raw mut lock) } != 0 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(from_system(error));
            }
        }
        Ok(lock.l_type.into())
    }

    fn is_pending(&self, number: u64) -> Result<bool> {
        Ok(self.lock(libc::F_OFD_GETLK, libc::F_RDLCK, number)? != libc::F_UNLCK)
    }

    fn wait(&self, number: u64) -> Result {
        self.lock(libc::F_OFD_SETLKW, libc::F_RDLCK, number)?;
        self.lock(libc::F_OFD_SETLK, libc::F_UNLCK, number)
            .map(drop)
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        // SAFETY: the mapping is the board's.
        _ = unsafe { rustix::mm::munmap(self.address as _, size_of::<Slots>()) };
    }
}

/// Is pending until it is dropped.
struct Record(Arc<Board>, u64);

impl Drop for Record {
    fn drop(&mut self) {
        _ = self.0.lock(libc::F_SETLK, libc::F_UNLCK, self.1);
    }
}

impl SharedEvent {
    pub fn export() -> Result<Self> {
        let mut ticket = Ticket::new(Subject::EVENT, 0)?;
        let (used, free) = &mut *VACANCIES.lock();
        let board = match OWN.get() {
            Some(board) => board,
            None => {
                let file = zluda_hal::memory_file(size_of::<Slots>() as u64);
                let board = Board::new(file.map_err(from_backend)?.into())?;
                OWN.get_or_init(|| board)
            }
        };
        if free.is_empty() {
            ensure(*used + 1 < SLOTS as u64, Error::OUT_OF_MEMORY)?;
            *used += 1;
        }
        ticket.place = free.pop().unwrap_or(*used);
        board.slot(ticket.place).store(0, SeqCst);
        Ok(Self {
            board: board.clone(),
            ticket,
            is_imported: false,
        })
    }

    pub fn import(ticket: Ticket) -> Result<Self> {
        let has_slot = (1..SLOTS as u64).contains(&ticket.place);
        ensure(
            ticket.subject == Subject::EVENT && has_slot,
            Error::MAP_FAILED,
        )?;
        ticket.check_foreign()?;
        let mut boards = FOREIGN.lock();
        boards.retain(|name, board| *name == ticket.exporter || Arc::strong_count(board) > 1);
        let board = match boards.get(&ticket.exporter) {
            Some(board) => board.clone(),
            None => Board::new(fetch(&ticket)?.descriptors.pop().ok_or(Error::MAP_FAILED)?)?,
        };
        boards.insert(ticket.exporter, board.clone());
        Ok(Self {
            board,
            ticket,
            is_imported: true,
        })
    }

    pub fn record(&self, stream: &Stream) -> Result {
        let number = self.board.slot(0).fetch_add(1, SeqCst) + 1;
        self.board.lock(libc::F_SETLK, libc::F_WRLCK, number)?;
        let record = Record(self.board.clone(), number);
        self.board.slot(self.ticket.place).fetch_max(number, SeqCst);
        stream.call_host(move |_| drop(record))
    }

    /// The number of the last record, unless it has been reached.
    fn pending(&self) -> Result<Option<u64>> {
        let number = self.board.slot(self.ticket.place).load(SeqCst);
        Ok(self.board.is_pending(number)?.then_some(number))
    }

    pub fn query(&self) -> Result {
        ensure(self.pending()?.is_none(), Error::NOT_READY)
    }

    pub fn synchronize(&self) -> Result {
        self.pending()?
            .map_or(Ok(()), |number| self.board.wait(number))
    }

    pub fn hold(&self, stream: &Stream) -> Result {
        let (board, device) = (self.board.clone(), stream.context.device);
        self.pending()?.map_or(Ok(()), |number| {
            stream.call_host(move |_| _ = board.wait(number).map_err(|error| device.fail(error)))
        })
    }
}

impl Drop for SharedEvent {
    fn drop(&mut self) {
        if !self.is_imported {
            VACANCIES.lock().1.push(self.ticket.place);
        }
    }
}

pub(super) fn send_board(connection: &UnixStream) -> io::Result<()> {
    let send = |board: &Arc<Board>| Label::zeroed().send(connection, &[board.file.as_fd()]);
    OWN.get().map_or(Ok(()), send)
}
