//! The state that a queue's callers and its worker share: what has been sent, and what is done.
//!
//! `sender` is locked before `pending`, and no lock of one timeline is taken under another's.

use super::work::{Hold, Step, Work};
use super::{buffers::Buffers, sender::Sender};
use crate::{exit, gpu::Gpu};
use ash::vk;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use zluda_gpu::{Backlog, Interest};
use zluda_hal::{Error, Result};

/// A blocking wait wakes tens of microseconds late, so a wait polls for this long first.
pub const CALLER_SPIN: Duration = Duration::from_millis(10);

/// A blocking wait is cut into slices, between which it notices that the process is exiting.
const WAIT_SLICE: Duration = Duration::from_millis(50);

/// About how long a running kernel may take to see what the host has written.
const HOST_WRITE_DELAY: Duration = Duration::from_micros(250);

/// Giving the core away costs a system call, which a wait for one small batch would feel.
const BUSY_SPIN: Duration = Duration::from_micros(30);

pub struct Timeline {
    pub gpu: Arc<Gpu>,
    /// Holds the last count of the last batch that finished.
    pub semaphore: vk::Semaphore,
    pub pending: Mutex<Pending>,
    /// The backlog has work for a sleeping worker.
    pub arrived: Condvar,
    /// `sent` has grown.
    advanced: Condvar,
    sender: Mutex<Sender>,
    pub buffers: Arc<Buffers>,
    /// Every command up to this count has completed, or will without the host's help.
    sent: AtomicU64,
    completed: AtomicU64,
    failure: OnceLock<Error>,
    wind_down: zluda_gpu::WindDown,
}

#[derive(Default)]
pub struct Pending {
    pub backlog: Backlog<Step>,
    /// The work in flight needs the worker to nudge the device.
    pub watched: bool,
    pub worker_asleep: bool,
    pub closed: bool,
}

/// Why no more can be sent.
pub enum Obstacle {
    Empty,
    /// This count must complete first.
    InFlight(u64),
    /// Another queue must send this count first.
    Unsent(Arc<Timeline>, u64),
    /// The next command is a [`Hold`], and all before it have completed.
    Hold,
}

impl Timeline {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Timeline {
            semaphore: gpu.create_semaphore()?,
            gpu: gpu.clone(),
            pending: Mutex::default(),
            arrived: Condvar::new(),
            advanced: Condvar::new(),
            sender: Mutex::new(Sender::new(gpu)),
            buffers: Arc::new(Buffers::new(gpu)),
            sent: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            failure: OnceLock::new(),
            wind_down: Default::default(),
        })
    }

    pub fn sent(&self) -> u64 {
        self.sent.load(Ordering::Acquire)
    }

    pub fn completed(&self) -> u64 {
        self.completed.load(Ordering::Acquire)
    }

    pub fn health(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    pub fn push(&self, step: Step, params: &[u8]) -> u64 {
        // These two are nearly always followed by the work that they are about, and would only
        // delay it by going out alone.
        let urgent = match &step {
            Step::Work(Work::Await(other, count)) => other.completed() >= *count,
            Step::Work(Work::Timestamp { .. }) | Step::Hold(_) => false,
            Step::Work(_) => true,
        };
        let param_bytes = match &step {
            Step::Work(Work::Dispatch(launch)) => launch.param_bytes(params.len()),
            _ => 0,
        };
        let is_timestamp = matches!(step, Step::Work(Work::Timestamp { .. }));
        let mut pending = self.pending.lock();
        Backlog::make_room(&mut pending, |it| &mut it.backlog, &self.advanced);
        let count = pending.backlog.push(step, params, param_bytes);
        if is_timestamp {
            pending.backlog.mark(count, Interest::Possible);
        }
        if urgent && self.completed() + 1 == count {
            MutexGuard::unlocked(&mut pending, || self.advance());
        }
        self.rouse_worker(pending);
        count
    }

    /// Gives a command's count if the queue is idle and `action` has done all that it asks for.
    pub fn complete_at_once(&self, action: impl FnOnce() -> bool) -> Option<u64> {
        let _sender = self.sender.try_lock()?;
        let backlog = &mut self.pending.lock().backlog;
        let is_idle = self.completed() == backlog.submitted() && self.failure.get().is_none();
        (is_idle && self.gpu.check().is_ok() && action()).then(|| {
            backlog.bypass();
            self.complete_taken(backlog);
            backlog.taken()
        })
    }

    fn rouse_worker(&self, mut pending: MutexGuard<Pending>) {
        let is_needed = pending.watched || !pending.backlog.is_empty();
        if is_needed && std::mem::take(&mut pending.worker_asleep) {
            drop(pending);
            self.arrived.notify_one();
        }
    }

    /// Gives the last count, which someone may wait for.
    pub fn mark_last(&self) -> u64 {
        let backlog = &mut self.pending.lock().backlog;
        let count = backlog.submitted();
        backlog.mark(count, Interest::Possible);
        count
    }

    /// Helps the queue along, and tells whether that count has completed.
    pub fn poll(&self, count: u64, interest: Interest) -> bool {
        if self.completed() < count {
            if self.sent() < count {
                self.pending.lock().backlog.mark(count, interest);
            }
            self.advance();
        }
        self.completed() >= count
    }

    /// Only the worker calls this. Without the counter, launches go on with barriers.
    pub fn provide_for_turns(&self) {
        let wanted = self.sender.lock().turns.wanted.take();
        if let Some(twins) = wanted
            && self.buffers.prepare_turns().is_ok()
        {
            twins.compile_for_streams_in_background();
        }
    }

    pub fn wait(&self, count: u64, mut spin: Duration) {
        if self.completed() >= count {
            return;
        }
        while !self.wait_briefly(count, std::mem::take(&mut spin), WAIT_SLICE) && !exit::has_begun()
        {
        }
        if self.completed() < count
            && let Err(error) = exit::check()
        {
            self.fail(error);
        }
    }

    /// Polls for a while and then sleeps once. Tells whether the count has completed.
    pub fn wait_briefly(&self, count: u64, spin: Duration, sleep: Duration) -> bool {
        let poll = || exit::postpone().is_ok_and(|_driver| self.poll(count, Interest::Asked));
        let start = Instant::now();
        // An emulated device needs the processor itself.
        while !poll() && !self.gpu.info.emulated && start.elapsed() < spin {
            match start.elapsed() < BUSY_SPIN {
                true => std::hint::spin_loop(),
                false => std::thread::yield_now(),
            }
        }
        if self.completed() >= count || exit::has_begun() {
            return self.completed() >= count;
        }
        if self.sent() < count {
            self.wait_until_sent(count);
        } else {
            self.sleep_until_signalled(count, sleep);
        }
        poll()
    }

    /// How long the work in flight can go without a nudge.
    pub fn nudge_interval(&self) -> Duration {
        let listening = self.gpu.needs_nudges() && self.sender.lock().is_listening();
        if listening {
            HOST_WRITE_DELAY
        } else {
            WAIT_SLICE
        }
    }

    /// Helps the queue along, and tells whether the device has work from it.
    pub fn is_busy(&self) -> bool {
        self.advance();
        self.completed() < self.sent()
    }

    pub fn wait_until_sent(&self, count: u64) {
        self.advanced
            .wait_while(&mut self.pending.lock(), |_| self.sent() < count);
    }

    /// May return early. Errors show when the semaphore is next read.
    fn sleep_until_signalled(&self, count: u64, limit: Duration) {
        let (semaphore, value) = ([self.semaphore], [count]);
        let info = vk::SemaphoreWaitInfo::default()
            .semaphores(&semaphore)
            .values(&value);
        let limit = limit.as_nanos() as u64;
        // A command that completed on the host never shows in the semaphore.
        if self.completed() < count
            && let Ok(_driver) = exit::postpone()
        {
            // SAFETY: the semaphore is this device's.
            let wait = |raw: &ash::Device| unsafe { raw.wait_semaphores(&info, limit) };
            _ = self.gpu.call(|raw| match wait(raw) {
                Err(vk::Result::TIMEOUT) => Ok(()),
                result => result,
            });
        }
    }

    /// Notes what has finished, and sends all that can be sent.
    pub fn advance(&self) -> Obstacle {
        let mut sender = self.sender.lock();
        loop {
            self.retire(&mut sender);
            let mut pending = self.pending.lock();
            let backlog = &mut pending.backlog;
            let oldest = sender.oldest();
            if oldest.is_none() {
                self.skip(backlog);
            }
            if self.failure.get().is_none() && sender.gather(backlog) {
                let last = backlog.taken();
                drop(pending);
                match sender.send(&self.buffers, self.semaphore, last) {
                    Ok(()) => self.announce(&self.pending.lock().backlog, last),
                    Err(error) => self.fail(error),
                }
                continue;
            }
            pending.watched = self.gpu.needs_nudges()
                && (sender.is_listening() || sender.has_stalled_for(WAIT_SLICE));
            let backlog = &pending.backlog;
            let obstacle = match (backlog.front(), oldest) {
                (None, _) if self.sent() == backlog.taken() && !pending.watched => Obstacle::Empty,
                (_, Some(oldest)) => Obstacle::InFlight(oldest),
                (Some(Step::Work(Work::Await(other, count))), _) => {
                    Obstacle::Unsent(other.clone(), *count)
                }
                (Some(Step::Hold(_)), _) => Obstacle::Hold,
                _ => Obstacle::Empty,
            };
            self.rouse_worker(pending);
            return obstacle;
        }
    }

    fn retire(&self, sender: &mut Sender) {
        let Some(oldest) = sender.oldest() else {
            return;
        };
        // SAFETY: the semaphore is this device's.
        let value = self
            .gpu
            .call(|raw| unsafe { raw.get_semaphore_counter_value(self.semaphore) });
        let value = value.and_then(|finished| match self.buffers.fault() {
            Some(fault) if finished < oldest && self.wind_down.is_overdue() => {
                self.gpu.abandon();
                Err(Error::Fault(fault))
            }
            _ => Ok(finished),
        });
        let finished = value.unwrap_or_else(|error| {
            self.fail(error);
            self.sent()
        });
        if finished >= oldest {
            if let Some(fault) = self.buffers.fault() {
                self.fail(Error::Fault(fault));
            }
            sender.retire(finished);
            self.completed.store(finished, Ordering::Release);
        }
    }

    /// With nothing in flight, completes the commands that need no device: waits that are over,
    /// and all work after a failure.
    fn skip(&self, backlog: &mut Backlog<Step>) {
        let failed = self.failure.get().is_some();
        while let Some(Step::Work(work)) = backlog.front()
            && (failed || matches!(work, Work::Await(other, count) if other.completed() >= *count))
        {
            backlog.pop(&mut Vec::new());
        }
        self.complete_taken(backlog);
    }

    fn complete_taken(&self, backlog: &Backlog<Step>) {
        if self.completed() < backlog.taken() {
            self.completed.store(backlog.taken(), Ordering::Release);
            self.announce(backlog, backlog.taken());
        }
    }

    /// Takes the locked backlog, so that no waiter can miss the news.
    fn announce(&self, _locked: &Backlog<Step>, sent: u64) {
        self.sent.store(sent, Ordering::Release);
        self.advanced.notify_all();
    }

    /// Carries out the hold that [`Obstacle::Hold`] reported. Only the worker calls this.
    pub fn pass_hold(&self, pass: impl FnOnce(Hold)) {
        // Its entry stays, to keep later commands back.
        let hold = match self.pending.lock().backlog.front_mut() {
            Some(Step::Hold(hold)) => hold.take(),
            _ => None,
        };
        if let Some(hold) = hold {
            pass(hold);
            let _sender = self.sender.lock();
            let backlog = &mut self.pending.lock().backlog;
            backlog.pop(&mut Vec::new());
            self.complete_taken(backlog);
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // SAFETY: the queue is idle, and a batch that waits for the semaphore holds a reference.
        self.gpu
            .destroy(|device| unsafe { device.destroy_semaphore(self.semaphore, None) });
    }
}
