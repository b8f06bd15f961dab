//! Keeps us out of the Vulkan driver once the process starts to tear it down.

use crate::queue::Timeline;
use parking_lot::{Mutex, Once, RwLock, RwLockReadGuard};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use zluda_hal::{Error, Result};

static BEGUN: AtomicBool = AtomicBool::new(false);
static DRIVER_IN_USE: RwLock<()> = RwLock::new(());
static TIMELINES: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());

/// A kernel may never end, and after a `fork` the thread that we wait for may not exist.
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

/// Has the exit wait, briefly, for the work in flight.
///
/// An emulated device compiles and runs it on threads of this process, using objects that it
/// created for its first kernel and destroys at exit. So call this after that kernel.
pub fn drain_first() {
    extern "C" fn drain() {
        let start = Instant::now();
        let timelines: Vec<_> = TIMELINES.lock().iter().flat_map(Weak::upgrade).collect();
        while timelines.iter().any(|timeline| timeline.is_busy()) && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    // SAFETY: the handler is a plain function that cannot unwind.
    unsafe { libc::atexit(drain) };
}

/// Includes a queue in [`drain_first`].
pub fn track(timeline: &Arc<Timeline>) {
    let mut timelines = TIMELINES.lock();
    timelines.retain(|timeline| timeline.strong_count() > 0);
    timelines.push(Arc::downgrade(timeline));
}
