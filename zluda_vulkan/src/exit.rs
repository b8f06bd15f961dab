//! Keeps us out of the Vulkan driver once the process starts to tear it down.

use crate::queue::Timeline;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub use zluda_gpu::exit::*;

static TIMELINES: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());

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
