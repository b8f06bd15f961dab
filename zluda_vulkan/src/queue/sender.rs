//! Forms batches, sends them to Vulkan, and keeps them until they have finished.

use super::work::{Step, Work};
use super::{buffers::Buffers, encoder::Encoder, turns::Turns};
use crate::{gpu::Gpu, lanes::Lane, precedence::Precedence};
use ash::vk;
use parking_lot::MutexGuard;
use smallvec::SmallVec;
use std::time::{Duration, Instant};
use std::{collections::VecDeque, sync::Arc};
use zluda_gpu::{Backlog, Interest, MAX_PARAMS};
use zluda_hal::Result;

/// Sending a batch costs as much as several launches. While this many are in flight the backlog
/// grows, so batches get longer just when the device is the bottleneck.
const MAX_IN_FLIGHT: usize = 8;
const MAX_BATCH: usize = 256;
const MAX_AWAITS: usize = 8;

/// Progress shows only between batches. A command that someone may wait for is followed in its
/// batch by at most so many, all of them brief.
const MAX_STRAGGLERS: usize = 32;

pub struct Sender {
    gpu: Arc<Gpu>,
    /// The same one for as long as anything is in flight, which keeps the batches in order.
    lane: Option<Lane>,
    pool: vk::CommandPool,
    spare: Vec<vk::CommandBuffer>,
    in_flight: VecDeque<Batch>,
    /// When the oldest batch became that.
    progressed: Instant,
    /// The work of the batches in flight and then of the gathered one, with its parameters' size.
    work: VecDeque<(Work, usize)>,
    gathered: usize,
    params: Vec<u8>,
    pub turns: Turns,
}

struct Batch {
    commands: vk::CommandBuffer,
    last: u64,
    length: usize,
    may_fault: bool,
    /// A batch that may spin on the host counts as a further user, to keep other queues away.
    listening: Option<Lane>,
}

/// How a batch stands to other queues' work: see [`Precedence`].
#[derive(Default)]
struct Place<'a> {
    awaited: Option<(vk::Semaphore, u64)>,
    /// If it has the GPU to itself, the value that it signals.
    sole: Option<(MutexGuard<'a, Precedence>, u64)>,
}

impl Sender {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Sender {
            gpu: gpu.clone(),
            lane: None,
            pool: vk::CommandPool::null(),
            spare: Vec::new(),
            in_flight: VecDeque::new(),
            progressed: Instant::now(),
            work: VecDeque::new(),
            gathered: 0,
            params: Vec::new(),
            turns: Turns::default(),
        }
    }

    /// The last count of the oldest batch in flight.
    pub fn oldest(&self) -> Option<u64> {
        self.in_flight.front().map(|batch| batch.last)
    }

    /// Lets go of the batches up to that count.
    pub fn retire(&mut self, count: u64) {
        while let Some(batch) = self.in_flight.pop_front_if(|batch| batch.last <= count) {
            self.work.drain(..batch.length);
            self.spare.push(batch.commands);
            self.progressed = Instant::now();
        }
        if self.in_flight.is_empty() {
            self.lane = None;
        }
    }

    pub fn is_listening(&self) -> bool {
        self.in_flight.iter().any(|batch| batch.listening.is_some())
    }

    pub fn has_stalled_for(&self, time: Duration) -> bool {
        !self.in_flight.is_empty() && self.progressed.elapsed() > time
    }

    fn at_risk(&self) -> bool {
        self.in_flight.iter().any(|batch| batch.may_fault)
    }

    /// Takes from the backlog what can go out now as one batch. Returns whether there is any.
    pub fn gather(&mut self, backlog: &mut Backlog<Step>) -> bool {
        if self.in_flight.len() == MAX_IN_FLIGHT {
            return false;
        }
        let (mut at_risk, mut only_awaits) = (self.at_risk(), true);
        let (mut room, mut is_watched) = (MAX_BATCH, false);
        while let Some(Step::Work(work)) = backlog.front() {
            let fits = match work {
                // A batch waits before it starts. Waiting only for work that has been sent keeps
                // a held queue from holding a lane.
                Work::Await(other, count) => {
                    other.completed() >= *count
                        || only_awaits && self.gathered < MAX_AWAITS && other.sent() >= *count
                }
                // It waits for other queues' cooperative launches, and they for it. Nothing else should.
                _ if work.is_cooperative() && !only_awaits => false,
                // Nothing may run after a fault, and the device can skip only dispatches.
                Work::Dispatch(_) => !at_risk || self.gpu.conditional.is_some(),
                Work::Replay(recording) => !at_risk || recording.is_guarded,
                Work::Copy { .. } | Work::Fill { .. } => !at_risk,
                Work::Timestamp { .. } => true,
            };
            if !fits || is_watched && !work.is_brief() {
                break;
            }
            at_risk |= work.interface().may_fault;
            only_awaits &= matches!(work, Work::Await(..));
            room = if work.is_cooperative() {
                0
            } else {
                room.saturating_sub(work.length())
            };
            match self.take(backlog) {
                Interest::None => {}
                Interest::Possible => (room, is_watched) = (room.min(MAX_STRAGGLERS), true),
                Interest::Asked => break,
            }
            if room == 0 || self.params.len() > MAX_PARAMS {
                break;
            }
        }
        self.gathered > 0
    }

    /// Moves the work at the backlog's front to the batch.
    fn take(&mut self, backlog: &mut Backlog<Step>) -> Interest {
        let Some(entry) = backlog.pop(&mut self.params) else {
            return Interest::Asked;
        };
        if let Step::Work(work) = entry.step {
            self.work.push_back((work, entry.param_bytes));
            self.gathered += 1;
        }
        entry.interest
    }

    /// Sends the gathered batch, which sets the semaphore to `last` when it has finished.
    pub fn send(&mut self, buffers: &Buffers, semaphore: vk::Semaphore, last: u64) -> Result<()> {
        let gpu = self.gpu.clone();
        let _submitting = gpu.submitting();
        let first = self.work.len() - self.gathered;
        let sent = self.take_place(&gpu, first).and_then(|place| {
            let commands = self.record(buffers, first, place.sole.is_some())?;
            self.submit(commands, first, (semaphore, last), place)?;
            self.spare.pop();
            let interfaces = || self.work.range(first..).map(|(work, _)| work.interface());
            let may_fault = interfaces().any(|each| each.may_fault);
            let listening = self
                .lane
                .clone()
                .filter(|_| interfaces().any(|each| each.listens));
            if self.in_flight.is_empty() {
                self.progressed = Instant::now();
            }
            self.in_flight.push_back(Batch {
                commands,
                last,
                length: self.gathered,
                may_fault,
                listening,
            });
            Ok(())
        });
        self.gathered = 0;
        self.params.clear();
        sent.inspect_err(|_| self.work.truncate(first))
    }

    /// Borrows a lane if the queue has none, and asks for the GPU alone if the batch would gain.
    fn take_place<'a>(&mut self, gpu: &'a Gpu, first: usize) -> Result<Place<'a>> {
        let mut batch = self.work.range(first..).map(|(work, _)| work);
        let wants_gpu = batch.clone().any(|work| matches!(work, Work::Replay(_)))
            && self.work.iter().all(|(work, _)| work.is_prompt());
        let mut place = Place::default();
        if self.lane.is_some() && !wants_gpu {
            return Ok(place);
        }
        let mut precedence = gpu.precedence.lock();
        if self.lane.is_none() {
            let (lane, awaited) =
                precedence.enter(gpu, matches!(batch.next(), Some(Work::Await(..))))?;
            (self.lane, place.awaited) = (Some(lane), awaited.map(|it| (precedence.semaphore, it)));
        }
        let offer = precedence.offer(gpu).filter(|_| wants_gpu);
        place.sole = offer.map(|value| (precedence, value));
        Ok(place)
    }

    /// Makes all that batches need at once, so that no later one allocates.
    fn prepare(&mut self) -> Result<()> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.gpu.lanes.family);
        // SAFETY: the device has queues of that family.
        self.pool = self
            .gpu
            .call(|device| unsafe { device.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(MAX_IN_FLIGHT as u32);
        // SAFETY: `&mut self` guards the pool.
        self.spare = self
            .gpu
            .call(|device| unsafe { device.allocate_command_buffers(&info) })?;
        self.in_flight.reserve(MAX_IN_FLIGHT);
        self.work.reserve(MAX_IN_FLIGHT * MAX_BATCH);
        self.params.reserve(2 * MAX_PARAMS);
        Ok(())
    }

    fn record(
        &mut self,
        buffers: &Buffers,
        first: usize,
        is_sole: bool,
    ) -> Result<vk::CommandBuffer> {
        if self.pool == vk::CommandPool::null() {
            self.prepare()?;
        }
        let commands = *self
            .spare
            .last()
            .expect("a batch is gathered only when there is room");
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let (at_risk, is_first) = (self.at_risk(), self.in_flight.is_empty());
        // SAFETY: a spare command buffer is not pending, and `&mut self` guards its pool.
        self.gpu.call(|device| unsafe {
            device.begin_command_buffer(commands, &info)?;
            let mut encoder = Encoder::new(&self.gpu, buffers, commands, at_risk);
            self.turns.end_chain();
            if !is_first {
                encoder.follow_a_batch();
            }
            let mut params = &self.params[..];
            let mut batch = self.work.range(first..).peekable();
            while let Some((work, size)) = batch.next() {
                let (own, next) = (
                    &params[..*size],
                    batch.peek().and_then(|it| it.0.dispatch()),
                );
                let launch = work.dispatch();
                if !launch.is_some_and(|it| self.turns.join(&mut encoder, it, own, next)) {
                    self.turns.end_chain();
                    encoder.record(work, own, is_sole);
                }
                params = &params[*size..];
            }
            encoder.finish();
            device.end_command_buffer(commands)
        })?;
        Ok(commands)
    }

    fn submit(
        &mut self,
        commands: vk::CommandBuffer,
        first: usize,
        end: (vk::Semaphore, u64),
        place: Place,
    ) -> Result<()> {
        const MOST: usize = MAX_AWAITS + 2;
        let mut awaited: SmallVec<[_; MOST]> = place.awaited.into_iter().collect();
        // Whoever sees the batch end then finds nothing to wait for.
        let sole = (place.sole.as_ref()).map(|(it, value)| (it.semaphore, *value));
        let mut signalled: SmallVec<[_; MOST]> = sole.into_iter().chain([end]).collect();
        for (work, _) in self.work.range(first..).take(MAX_AWAITS) {
            if let Work::Await(other, count) = work
                && other.completed() < *count
            {
                awaited.push((other.semaphore, *count));
            }
        }
        let is_cooperative = self.work.back().is_some_and(|(it, _)| it.is_cooperative());
        let mut cooperation = is_cooperative.then(|| self.gpu.cooperation.lock());
        if let Some(cooperation) = &cooperation {
            awaited.push((cooperation.semaphore, cooperation.sent));
            signalled.push((cooperation.semaphore, cooperation.sent + 1));
        }
        let [awaited, signalled]: [(SmallVec<[_; MOST]>, SmallVec<[_; MOST]>); 2] =
            [awaited, signalled].map(|pairs| pairs.into_iter().unzip());
        let (commands, stages) = ([commands], [vk::PipelineStageFlags::ALL_COMMANDS; MOST]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited.1)
            .signal_semaphore_values(&signalled.1);
        let info = [vk::SubmitInfo::default()
            .wait_semaphores(&awaited.0)
            .wait_dst_stage_mask(&stages[..awaited.0.len()])
            .command_buffers(&commands)
            .signal_semaphores(&signalled.0)
            .push_next(&mut values)];
        let queue = self.lane.as_ref().expect("it has taken its place").lock();
        // SAFETY: the queue is locked, and `self.work` keeps what the batch uses.
        let submit =
            |raw: &ash::Device| unsafe { raw.queue_submit(*queue, &info, vk::Fence::null()) };
        self.gpu.call(submit)?;
        cooperation.iter_mut().for_each(|it| it.sent += 1);
        place.sole.into_iter().for_each(|(mut it, _)| it.promise());
        Ok(())
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        // SAFETY: a queue is dropped only when it is idle.
        self.gpu
            .destroy(|device| unsafe { device.destroy_command_pool(self.pool, None) });
    }
}
