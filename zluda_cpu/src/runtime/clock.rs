//! The clock that timestamps and kernels read.

use super::lock;
use std::{
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use zluda_hal::{Result, Timestamp, ours};

pub extern "C" fn nanoseconds() -> u64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is a valid place for the answer.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// Counts the time that a queue has stood idle while a launch of its own was compiled.
///
/// NVIDIA's driver compiles before a launch, so programs that time one between two events take all
/// of that for the kernel's. Some tune themselves by it, and hashcat gives up.
#[derive(Clone, Copy, Default)]
pub(super) struct Stalls {
    queue: u64,
    total: u64,
    /// Empty while the queue works.
    idle_since: Option<u64>,
}

impl Stalls {
    pub fn of_new_queue() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self {
            queue: NEXT.fetch_add(1, Relaxed),
            ..Self::default()
        }
    }

    pub fn rest(&mut self, now: u64) {
        self.idle_since = Some(now);
    }

    /// Precedes each command, with the time in which it was compiled.
    pub fn work(&mut self, compiling: Range<u64>) {
        if let Some(idle) = self.idle_since.take() {
            self.total += compiling.end.saturating_sub(compiling.start.max(idle));
        }
    }
}

#[derive(Default)]
pub struct CpuTimestamp(Mutex<(u64, Stalls)>);

impl CpuTimestamp {
    pub(super) fn record(&self, now: u64, stalls: Stalls) {
        *lock(&self.0) = (now, stalls);
    }
}

impl Timestamp for CpuTimestamp {
    fn nanoseconds_since(&self, start: &dyn Timestamp) -> Result<i64> {
        let (start, before) = *lock(&ours::<Self>(start).0);
        let (end, after) = *lock(&self.0);
        let stalled = match before.queue == after.queue {
            true => after.total.wrapping_sub(before.total),
            false => 0,
        };
        Ok(end.wrapping_sub(start).wrapping_sub(stalled) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_compiling_that_keeps_a_queue_idle_is_left_out() {
        let [start, end, elsewhere] = <[CpuTimestamp; 3]>::default();
        let mut stalls = Stalls::of_new_queue();
        start.record(100, stalls);
        stalls.rest(130);
        stalls.work(110..500);
        // This one was compiled while the queue worked.
        stalls.work(500..600);
        end.record(700, stalls);
        elsewhere.record(700, Stalls::of_new_queue());
        assert_eq!(end.nanoseconds_since(&start), Ok(230));
        assert_eq!(start.nanoseconds_since(&end), Ok(-230));
        assert_eq!(elsewhere.nanoseconds_since(&start), Ok(600));
    }
}
