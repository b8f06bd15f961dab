//! What a queue's worker thread does.

use super::timeline::{Obstacle, Timeline};
use super::work::Hold;
use crate::exit;
use std::thread;
use std::time::{Duration, Instant};
use zluda_hal::Result;

/// How long the worker polls, for the device or for more work, before it sleeps. Waking it costs
/// a caller more than a launch does.
const SPIN: Duration = Duration::from_micros(200);

/// How long it lets commands gather between looks at the backlog.
const GATHER: Duration = Duration::from_micros(10);

impl zluda_gpu::Duty for Timeline {
    fn serve(&self) {
        while await_work(self) && step(self).is_ok() {}
    }

    fn close(&self) {
        self.pending.lock().closed = true;
        self.arrived.notify_one();
    }
}

/// Returns false when the queue is gone.
fn await_work(timeline: &Timeline) -> bool {
    let mut since = Instant::now();
    loop {
        let mut pending = timeline.pending.lock();
        if pending.closed || pending.watched || timeline.sent() < pending.backlog.submitted() {
            return !pending.closed;
        }
        if timeline.gpu.info.emulated || since.elapsed() > SPIN {
            pending.worker_asleep = true;
            timeline.arrived.wait(&mut pending);
            since = Instant::now();
        } else {
            drop(pending);
            let pause = Instant::now();
            while pause.elapsed() < GATHER {
                thread::yield_now();
            }
        }
    }
}

/// Sends what it can and deals with one obstacle. Fails when the process is exiting.
fn step(timeline: &Timeline) -> Result<()> {
    let obstacle = exit::postpone().map(|_driver| {
        timeline.provide_for_turns();
        timeline.advance()
    })?;
    match obstacle {
        Obstacle::Empty => {}
        Obstacle::InFlight(count) => {
            if !timeline.wait_briefly(count, SPIN, timeline.nudge_interval()) {
                exit::postpone().map(|_driver| timeline.gpu.nudge())?;
            }
        }
        Obstacle::Unsent(other, count) => other.wait_until_sent(count),
        Obstacle::Hold => timeline.pass_hold(|hold| match hold {
            Hold::Function(function) => function(timeline.health()),
            Hold::OtherDevice(other, count) => other.wait(count, SPIN),
        }),
    }
    Ok(())
}
