//! Lets the process end with commands pending, under which OpenCL's destructors would hang or crash.

use libc::{c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// The commands of all lists that have not finished.
pub static PENDING: AtomicU64 = AtomicU64::new(0);

const PATIENCE: Duration = Duration::from_millis(300);

/// By then OpenCL has made all that it destroys at exit.
const MOST_HANDLERS: u64 = 64;
static HANDLERS: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
}

/// Counts a new command.
///
/// OpenCL adds destructors during its first launch, and those would come before our handler. A
/// thread's own destructors come before any, so there the thread waits for that launch to end.
pub fn expect_command() {
    struct Sender;
    impl Drop for Sender {
        fn drop(&mut self) {
            let start = Instant::now();
            while HANDLERS.load(Ordering::Relaxed) < 2
                && PENDING.load(Ordering::Relaxed) > 0
                && start.elapsed() < 10 * PATIENCE
            {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
    thread_local!(static SENDER: Sender = const { Sender });
    _ = SENDER.try_with(|_| ());
    PENDING.fetch_add(1, Ordering::Relaxed);
}

/// Puts our handler before those registered so far.
pub fn watch() {
    if HANDLERS.fetch_add(1, Ordering::Relaxed) < MOST_HANDLERS {
        // SAFETY: the handler takes no data, and the loader keeps this library until after it has run.
        unsafe { on_exit(end_if_busy, std::ptr::null_mut()) };
    }
}

extern "C" fn end_if_busy(status: c_int, _: *mut c_void) {
    let start = Instant::now();
    while PENDING.load(Ordering::Relaxed) > 0 {
        if start.elapsed() > PATIENCE {
            // SAFETY: this is what `exit` would do last.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status);
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
