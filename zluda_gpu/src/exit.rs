//! Keeps us out of a vendor's libraries once the process starts to tear them down.

use parking_lot::{RwLock, RwLockReadGuard};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use zluda_hal::{Error, Result};

static BEGUN: AtomicBool = AtomicBool::new(false);
static LIBRARIES_IN_USE: RwLock<()> = RwLock::new(());

/// A kernel may never end, and after a `fork` the thread that we wait for may not exist.
pub const PATIENCE: Duration = Duration::from_secs(1);

/// Call this once the libraries are loaded: exit handlers run in reverse, so ours precedes theirs.
pub fn watch() {
    extern "C" fn begin() {
        if !BEGUN.swap(true, Ordering::SeqCst) {
            drop(LIBRARIES_IN_USE.try_write_for(PATIENCE));
        }
    }
    // SAFETY: the handler is a plain function that cannot unwind.
    unsafe { libc::atexit(begin) };
}

pub fn has_begun() -> bool {
    BEGUN.load(Ordering::SeqCst)
}

pub fn check() -> Result<()> {
    if has_begun() {
        return Err(Error::Backend("the process is exiting".into()));
    }
    Ok(())
}

/// Holds the exit back while the guard lives, which must not be long.
pub fn postpone() -> Result<RwLockReadGuard<'static, ()>> {
    let guard = LIBRARIES_IN_USE.read_recursive();
    check().map(|()| guard)
}
