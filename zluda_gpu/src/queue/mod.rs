//! A queue is a vendor's stream, with a backlog on the host in front of it.
//!
//! A command normally goes straight to the stream, as one call on the caller's thread. Progress shows
//! at markers, which are recorded only where someone asks about it.
//!
//! Streams share a few hardware queues, so what could hold a stream for an unknown time never enters
//! one. A host function, or a wait for work that has not been sent, stays at the front of the backlog
//! until the queue's worker thread has dealt with it. So does work that could not be skipped if a
//! kernel before it faults.

mod backlog;
mod patience;
mod sender;
mod timeline;
mod work;
mod worker;

pub use backlog::{Backlog, Interest, MAX_PARAMS};
pub use patience::Patience;
pub use work::{Hold, Step, Work};
pub use worker::{Duty, Worker};

use crate::transfer::{Bounce, Transfers};
use crate::{Shape, Vendor, device::Gpu, program::Program, status::Status, timestamp::Timestamp};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use timeline::Timeline;
use zluda_hal::{Command, NativeWork, Point, Result, ours};

pub struct Queue<V: Vendor> {
    worker: OnceCell<Worker>,
    timeline: Arc<Timeline<V>>,
    transfers: Arc<Transfers<V>>,
    pub bounce: Bounce,
}

impl<V: Vendor> Queue<V> {
    pub fn new(
        gpu: &Arc<Gpu<V>>,
        status: &Arc<Status>,
        transfers: &Arc<Transfers<V>>,
        stream: V::Stream,
    ) -> Self {
        Self {
            worker: OnceCell::new(),
            timeline: Arc::new(Timeline::new(gpu, status, stream)),
            transfers: transfers.clone(),
            bounce: Bounce::default(),
        }
    }

    pub fn launch(&self, program: &Program<V>, shape: Shape, params: &[u8]) -> Result<u64> {
        let code = program.code(shape, self.timeline.expects_risk())?;
        self.push(Step::Work(Work::Launch(code, shape)), params)
    }

    pub fn push(&self, step: Step<V>, params: &[u8]) -> Result<u64> {
        let start_worker = || Worker::start(self.timeline.clone());
        let ensure_worker = || self.worker.get_or_try_init(start_worker).map(drop);
        self.timeline.push(step, params, ensure_worker)
    }

    fn wait_for(&self, Point { queue, count }: Point) -> Step<V> {
        let other = &ours::<Self>(&*queue).timeline;
        let work = if Arc::ptr_eq(other, &self.timeline) {
            Some(Work::Nothing)
        } else {
            other.work_to_follow(count, &self.timeline.gpu)
        };
        let hold = || Step::Hold(Some(Hold::Queue(other.clone(), count)));
        work.map_or_else(hold, Step::Work)
    }
}

impl<V: Vendor> zluda_hal::Queue for Queue<V> {
    fn submit(&self, command: Command<'_>) -> Result<u64> {
        let step = match command {
            Command::Launch(launch) => {
                let shape = Shape::from(&launch);
                return self.launch(ours(&**launch.program), shape, launch.params);
            }
            Command::Copy(transfer) => return self.transfers.copy(self, transfer),
            Command::Fill(fill) => return self.transfers.fill(self, fill),
            Command::Wait(point) => self.wait_for(point),
            Command::Host(function) => Step::Hold(Some(Hold::Function(function))),
            Command::Timestamp(timestamp) => {
                let timestamp = ours::<Timestamp<V>>(&**timestamp);
                Step::Work(Work::Record(timestamp.renew(&self.timeline.gpu.vendor)?))
            }
        };
        self.push(step, &[])
    }

    fn submit_native(&self, work: NativeWork) -> Result<u64> {
        self.push(Step::Work(Work::Native(work)), &[])
    }

    fn submitted(&self) -> u64 {
        self.timeline.mark_last()
    }

    fn submitted_so_far(&self) -> u64 {
        self.timeline.submitted()
    }

    fn reached(&self, count: u64) -> Result<bool> {
        let reached = self.timeline.poll(count);
        self.timeline.health().check().map(|()| reached)
    }

    fn wait(&self, count: u64) -> Result<()> {
        self.timeline.wait(count, Patience::of_a_caller);
        self.timeline.health().check()
    }
}
