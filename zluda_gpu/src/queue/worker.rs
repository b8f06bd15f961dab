//! The thread that works off a queue's backlog. A queue that never has one needs none.

use super::backlog::{Hold, Work};
use super::timeline::Timeline;
use crate::{Vendor, exit};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use zluda_hal::{Error, Result};

/// Host functions are the program's code, and may expect a thread's usual stack.
const STACK_SIZE: usize = 8 << 20;

pub struct Worker<V: Vendor> {
    timeline: Arc<Timeline<V>>,
    thread: Option<JoinHandle<()>>,
}

impl<V: Vendor> Worker<V> {
    pub fn start(timeline: &Arc<Timeline<V>>) -> Result<Self> {
        let shared = timeline.clone();
        let thread = thread::Builder::new()
            .name("zluda-queue".into())
            .stack_size(STACK_SIZE)
            .spawn(move || serve(&shared));
        Ok(Self {
            timeline: timeline.clone(),
            thread: Some(thread.map_err(|_| Error::OutOfMemory)?),
        })
    }
}

fn serve<V: Vendor>(timeline: &Timeline<V>) {
    while let Some(hold) = timeline.next_hold() {
        timeline.end_hold(match hold {
            Hold::Function(function) => {
                function(timeline.health().check());
                Work::Nothing
            }
            Hold::Queue(other, count) => other.await_work_to_follow(count, &timeline.gpu),
        });
    }
}

impl<V: Vendor> Drop for Worker<V> {
    fn drop(&mut self) {
        self.timeline.close();
        if let Some(thread) = self.thread.take().filter(|_| !exit::has_begun()) {
            _ = thread.join();
        }
    }
}
