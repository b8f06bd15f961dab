//! Keeps us out of the Vulkan driver once the process starts to tear it down.

use parking_lot::{Once, RwLock, RwLockReadGuard};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use zluda_hal::{Error, Result};

static BEGUN: AtomicBool = AtomicBool::new(false);
static DRIVER_IN_USE: RwLock<()> = RwLock::new(());

/// After a `fork`, a thread that holds the lock may not exist.
const PATIENCE: Duration = Duration::from_secs(1);

/// Call this once the driver is loaded: exit handlers run in reverse, so ours precedes its own.
pub fn watch() {
    extern "C" fn begin() {
        BEGUN.store(true, Ordering::SeqCst);
        drop(DRIVER_IN_USE.try_write_for(PATIENCE));
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the handler is a plain function that cannot unwind.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(begin) });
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
    let guard = DRIVER_IN_USE.read();
    check().map(|()| guard)
}
