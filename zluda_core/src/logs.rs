//! The driver's recent remarks, for programs that ask for them or listen.

use crate::{Handle, Result, thread, valid};
use parking_lot::{Mutex, RwLock};
use std::collections::VecDeque;

/// As on NVIDIA's driver, so that a buffer of this size takes everything.
const CAPACITY: usize = 25_600;
const LONGEST_LINE: usize = 1024;

type Listener = Box<dyn Fn(&str) + Send + Sync>;

static LISTENERS: RwLock<Vec<(Handle, Listener)>> = RwLock::new(Vec::new());
static LOG: Mutex<Log> = Mutex::new(Log {
    lines: VecDeque::new(),
    bytes: 0,
    count: 0,
});

struct Log {
    lines: VecDeque<String>,
    bytes: usize,
    /// How many lines there have ever been.
    count: u32,
}

pub(crate) fn record(message: &str) {
    let line = format!(
        "{}\n",
        &message[..message.floor_char_boundary(LONGEST_LINE)]
    );
    let mut log = LOG.lock();
    log.bytes += line.len();
    log.count = log.count.wrapping_add(1);
    log.lines.push_back(line);
    while log.bytes >= CAPACITY
        && let Some(oldest) = log.lines.pop_front()
    {
        log.bytes -= oldest.len();
    }
    drop(log);
    for (_, listener) in &*LISTENERS.read_recursive() {
        thread::run_host_function(|| listener(message));
    }
}

/// The number that the next line will have.
pub fn position() -> u32 {
    LOG.lock().count
}

/// The newest lines from a position on that fit in some bytes, and the position after them.
pub fn read(from: Option<u32>, mut room: usize) -> Result<(String, u32)> {
    let log = LOG.lock();
    let wanted = from.map_or(usize::MAX, |from| log.count.wrapping_sub(from) as usize);
    let fits = |line: &&String| {
        room.checked_sub(line.len())
            .inspect(|&left| room = left)
            .is_some()
    };
    let count = log.lines.iter().rev().take(wanted).take_while(fits).count();
    valid(count > 0 || wanted.min(log.lines.len()) == 0)?;
    let lines = log.lines.range(log.lines.len() - count..);
    Ok((lines.map(String::as_str).collect(), log.count))
}

pub fn listen(listener: Listener) -> Handle {
    let handle = Handle(crate::unique_id() as usize);
    LISTENERS.write().push((handle, listener));
    handle
}

pub fn stop_listening(handle: Handle) -> Result {
    let mut listeners = LISTENERS.write();
    valid(
        listeners
            .extract_if(.., |listener| listener.0 == handle)
            .count()
            > 0,
    )
}
