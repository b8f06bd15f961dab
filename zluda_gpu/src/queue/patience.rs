//! Paces a thread that polls.
//!
//! The runtimes' own waits are no use, since they never end once a page fault has stopped a queue.

use std::thread;
use std::time::{Duration, Instant};

/// A sleep is this many times shorter than the wait so far, which bounds the delay that it adds.
const SLEEP_DIVISOR: u32 = 128;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

pub struct Patience {
    start: Instant,
    spin: Duration,
}

impl Patience {
    /// The shortest sleep lasts tens of microseconds, which a program would notice in a short wait.
    pub fn of_a_caller() -> Self {
        Self::spinning_for(Duration::from_millis(10))
    }

    pub fn of_a_worker() -> Self {
        Self::spinning_for(Duration::from_micros(200))
    }

    fn spinning_for(spin: Duration) -> Self {
        let start = Instant::now();
        Self { start, spin }
    }

    pub fn pause(&self) {
        match self.start.elapsed() {
            waited if waited < self.spin => thread::yield_now(),
            waited => thread::sleep((waited / SLEEP_DIVISOR).min(LONGEST_SLEEP)),
        }
    }
}
