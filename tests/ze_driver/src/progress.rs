//! One lock for all that threads wait on, which keeps waits simple and lets a fault end them all.

use crate::boundary::Outcome;
use parking_lot::{Condvar, Mutex};
use std::time::{Duration, Instant};
use zluda_ze_sys::ze_result_t;

static LOCK: Mutex<()> = Mutex::new(());
static CHANGED: Condvar = Condvar::new();

/// Makes a change that a waiter may be looking for.
pub fn change<T>(change: impl FnOnce() -> T) -> T {
    let _guard = LOCK.lock();
    CHANGED.notify_all();
    change()
}

/// Waits until `poll` gives an outcome. The timeout is in nanoseconds, and the largest is none.
pub fn wait(timeout: u64, poll: impl Fn() -> Option<Outcome>) -> Outcome {
    let deadline = Instant::now() + Duration::from_nanos(timeout);
    let mut guard = LOCK.lock();
    loop {
        if let Some(outcome) = poll() {
            return outcome;
        }
        if timeout == 0 || CHANGED.wait_until(&mut guard, deadline).timed_out() {
            return Err(ze_result_t::NOT_READY.into());
        }
    }
}
