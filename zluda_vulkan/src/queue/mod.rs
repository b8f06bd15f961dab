//! A queue is a backlog on the host that drains, in batches, into a Vulkan queue.
//!
//! A command for an idle queue goes out at once, on the caller's thread. Others gather in the
//! backlog until the queue's worker thread, or any thread that asks about progress, sends them.
//! What could hold a Vulkan queue for an unknown time never enters one: it stays at the front of
//! the backlog until the worker has dealt with it.

mod buffers;
mod encoder;
mod recording;
mod sender;
mod timeline;
mod turns;
mod work;
mod worker;

pub use buffers::Buffers;
pub use encoder::Encoder;
pub use recording::{Recorded, chain};
pub use timeline::Timeline;
pub use work::{Dispatch, Work};

use crate::{
    exit, gpu::Gpu, memory::put_off_upload, ours, pipeline::Pipeline, timestamp::Timestamp,
    transfer::Transfers,
};
use once_cell::sync::OnceCell;
use recording::{Recorder, Recording};
use std::sync::Arc;
use work::{Hold, Step};
use zluda_gpu::{Interest, Worker};
use zluda_hal::{Command, Launch, Point, Result, Transfer};

pub struct Queue {
    timeline: Arc<Timeline>,
    transfers: Arc<Transfers>,
    worker: OnceCell<Worker>,
}

impl Queue {
    pub fn new(gpu: &Arc<Gpu>, transfers: &Arc<Transfers>) -> Result<Self> {
        let timeline = Arc::new(Timeline::new(gpu)?);
        exit::track(&timeline);
        Ok(Queue {
            timeline,
            transfers: transfers.clone(),
            worker: OnceCell::new(),
        })
    }

    /// `params` is the whole parameter space.
    pub fn dispatch(&self, pipeline: Arc<Pipeline>, grid: [u32; 3], params: &[u8]) -> Result<u64> {
        self.push_dispatch(Dispatch::new(pipeline, grid), params)
    }

    fn launch(&self, launch: Launch, overlaps: bool) -> Result<u64> {
        self.push_dispatch(Dispatch::of(&launch, overlaps)?, launch.params)
    }

    fn upload_at_once(&self, transfer: Transfer) -> Option<u64> {
        (self.timeline).complete_at_once(|| put_off_upload(&self.timeline.gpu, transfer))
    }

    fn push_dispatch(&self, mut dispatch: Dispatch, params: &[u8]) -> Result<u64> {
        self.timeline.buffers.prepare(&mut dispatch)?;
        self.push(Step::Work(Work::Dispatch(dispatch)), params)
    }

    fn push(&self, step: Step, params: &[u8]) -> Result<u64> {
        self.worker
            .get_or_try_init(|| Worker::start(self.timeline.clone()))?;
        Ok(self.timeline.push(step, params))
    }

    fn wait_for(&self, point: Point) -> Step {
        let other = &ours::<Queue>(&*point.queue).timeline;
        if !Arc::ptr_eq(&other.gpu, &self.timeline.gpu) {
            return Step::Hold(Some(Hold::OtherDevice(other.clone(), point.count)));
        }
        // Once the other queue has sent that work, the device can do the waiting.
        other.poll(point.count, Interest::Asked);
        Step::Work(Work::Await(other.clone(), point.count))
    }
}

impl zluda_hal::Queue for Queue {
    fn submit(&self, command: Command<'_>) -> Result<u64> {
        let (work, params) = match command {
            Command::Launch(launch) => return self.launch(launch, false),
            Command::Wait(point) => return self.push(self.wait_for(point), &[]),
            Command::Host(function) => {
                return self.push(Step::Hold(Some(Hold::Function(function))), &[]);
            }
            Command::Timestamp(timestamp) => {
                let query = ours::<Timestamp>(&**timestamp).send();
                let work = Work::Timestamp {
                    query,
                    _owner: timestamp.clone(),
                };
                return self.push(Step::Work(work), &[]);
            }
            Command::Copy(transfer) if let Some(count) = self.upload_at_once(transfer) => {
                return Ok(count);
            }
            Command::Copy(transfer) => self.transfers.copy(transfer)?,
            Command::Fill(fill) => self.transfers.fill(fill)?,
        };
        self.push(Step::Work(work), bytemuck::bytes_of(&params))
    }

    fn submit_beside(&self, launch: Launch<'_>) -> Result<u64> {
        self.launch(launch, true)
    }

    fn recorder(&self) -> Option<Box<dyn zluda_hal::Recorder>> {
        let Timeline { gpu, buffers, .. } = &*self.timeline;
        Some(Box::new(Recorder::new(gpu, buffers, &self.transfers)))
    }

    fn replay(&self, recording: &Arc<dyn zluda_hal::Recording>) -> Result<u64> {
        let recording = zluda_hal::ours_to_keep::<Recording>(recording.clone());
        recording.tend();
        self.push(Step::Work(Work::Replay(recording)), &[])
    }

    fn submitted(&self) -> u64 {
        self.timeline.mark_last()
    }

    fn submitted_so_far(&self) -> u64 {
        self.timeline.pending.lock().backlog.submitted()
    }

    fn reached(&self, count: u64) -> Result<bool> {
        // Another queue may have waited for a launch whose fault the host has not yet collected.
        if self.timeline.buffers.fault().is_some() {
            self.timeline.advance();
        }
        let reached = self.timeline.poll(count, Interest::Possible);
        self.timeline.health().map(|()| reached)
    }

    fn wait(&self, count: u64) -> Result<()> {
        self.timeline.wait(count, timeline::CALLER_SPIN);
        self.timeline.health()
    }
}
