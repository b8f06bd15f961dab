//! Holds a stream for as long as a case needs, so that order is tested without a race.

use super::{api::*, checks::*};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::{sleep, spawn},
    time::{Duration, Instant},
};

/// Long enough for work that is wrongly running to show. A slow machine can only hide a fault.
const SETTLE: Duration = Duration::from_millis(30);
/// After this a gate gives up and fails the case, since a call must be waiting for it.
const PATIENCE: Duration = Duration::from_secs(10);

pub fn settle() {
    sleep(SETTLE);
}

/// Runs a closure as a host function.
#[track_caller]
pub fn in_stream(stream: impl Argument<CUstream>, function: impl FnOnce() + 'static) {
    type Closure = Box<dyn FnOnce()>;
    extern "C" fn call(data: *mut c_void) {
        // SAFETY: the data is the box below, and the driver calls once.
        let closure = unsafe { Box::from_raw(data.cast::<Closure>()) };
        closure();
    }
    let data = Box::into_raw(Box::<Closure>::new(Box::new(function)));
    ok(cuLaunchHostFunc(
        stream,
        Some(call as _),
        data.cast::<c_void>(),
    ));
}

/// A host function that returns once the gate is dropped.
pub struct Gate(Arc<AtomicBool>);

impl Gate {
    #[track_caller]
    pub fn on(stream: impl Argument<CUstream>) -> Self {
        let is_open = Arc::new(AtomicBool::new(false));
        let (seen, start) = (is_open.clone(), Instant::now());
        in_stream(stream, move || {
            while !seen.load(SeqCst) && start.elapsed() < PATIENCE {
                sleep(Duration::from_micros(200));
            }
            is(
                seen.load(SeqCst).then_some("an open gate"),
                Some("an open gate"),
            );
        });
        Self(is_open)
    }

    /// Checks that a call succeeds, and only after the gate has opened.
    #[track_caller]
    pub fn blocks(self, call: impl FnOnce() -> CUresult) {
        let is_open = self.0.clone();
        let opener = spawn(move || {
            settle();
            drop(self);
        });
        ok(call());
        holds(is_open.load(SeqCst));
        opener.join().unwrap();
    }

    /// Checks that a stream's work waits for the gate, then lets it finish.
    #[track_caller]
    pub fn holds_up(self, stream: impl Argument<CUstream> + Copy) {
        settle();
        is(cuStreamQuery(stream), E::NOT_READY);
        drop(self);
        ok(cuStreamSynchronize(stream));
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}
