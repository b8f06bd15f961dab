//! The thread that keeps a queue moving when no caller does.

use super::backlog::Hold;
use super::timeline::{Obstacle, Timeline};
use crate::exit;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use zluda_hal::{Error, Result};

/// Host functions are the program's code, and may expect a thread's usual stack.
const STACK_SIZE: usize = 8 << 20;

/// How long the worker polls, for the device or for more work, before it sleeps. Waking it costs
/// a caller more than a launch does.
const SPIN: Duration = Duration::from_micros(200);

/// How long it lets commands gather between looks at the backlog.
const GATHER: Duration = Duration::from_micros(10);

pub struct Worker {
    timeline: Arc<Timeline>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(timeline: &Arc<Timeline>) -> Result<Self> {
        let builder = thread::Builder::new()
            .name("zluda-vulkan".into())
            .stack_size(STACK_SIZE);
        let shared = timeline.clone();
        let thread = builder.spawn(move || while await_work(&shared) && step(&shared).is_ok() {});
        let thread = thread.map_err(|_| Error::OutOfMemory)?;
        Ok(Worker {
            timeline: timeline.clone(),
            thread: Some(thread),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.timeline.backlog.lock().closed = true;
        self.timeline.arrived.notify_one();
        if let Some(thread) = self.thread.take().filter(|_| !exit::has_begun()) {
            _ = thread.join();
        }
    }
}

/// Returns false when the queue is gone.
fn await_work(timeline: &Timeline) -> bool {
    let mut since = Instant::now();
    loop {
        let mut backlog = timeline.backlog.lock();
        if backlog.closed || backlog.watched || timeline.sent() < backlog.submitted() {
            return !backlog.closed;
        }
        if timeline.gpu.info.emulated || since.elapsed() > SPIN {
            backlog.worker_asleep = true;
            timeline.arrived.wait(&mut backlog);
            since = Instant::now();
        } else {
            drop(backlog);
            let pause = Instant::now();
            while pause.elapsed() < GATHER {
                thread::yield_now();
            }
        }
    }
}

/// Sends what it can and deals with one obstacle. Fails when the process is exiting.
fn step(timeline: &Timeline) -> Result<()> {
    let obstacle = exit::postpone().map(|_driver| timeline.advance())?;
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
