//! The state that a queue's callers and its worker share.
//!
//! No lock of one timeline is taken under another's, and none is held during a wait.

use super::backlog::{Backlog, Hold, Mark, Step, Work};
use super::{Patience, sender::Sender};
use crate::{Health, Vendor, device::Gpu, exit, status::Status};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use zluda_hal::Result;

/// A caller that is this far ahead of the stream is slowed to its pace, unless it stands still.
const DEPTH: usize = 4096;
const STANDSTILL: Duration = Duration::from_millis(20);

/// A wait on the host is cut into slices, between which it notices that the process is exiting.
const WAIT_SLICE: Duration = Duration::from_millis(250);

pub struct Timeline<V: Vendor> {
    pub gpu: Arc<Gpu<V>>,
    state: Mutex<State<V>>,
    /// The backlog is no longer empty, or the queue is gone.
    arrived: Condvar,
    /// Something has left the backlog.
    advanced: Condvar,
    /// The sender's, for reading without the lock.
    completed: AtomicU64,
    /// The count of the last command submitted that may fault.
    risky: AtomicU64,
}

struct State<V: Vendor> {
    sender: Sender<V>,
    backlog: Backlog<V>,
    /// What had been sent when a caller last gave up waiting for room.
    stood_still_at: Option<u64>,
    is_closed: bool,
}

impl<V: Vendor> State<V> {
    fn submitted(&self) -> u64 {
        self.sender.sent + self.backlog.entries.len() as u64
    }

    /// Has a marker follow that command when it is sent, if it is still here.
    fn want_marker(&mut self, count: u64) {
        let index = count.checked_sub(self.sender.sent + 1);
        if let Some(entry) = index.and_then(|index| self.backlog.entries.get_mut(index as usize)) {
            entry.wants_marker = true;
        }
    }

    /// The count that has to complete before the first entry can leave the backlog.
    fn obstacle(&self) -> Option<u64> {
        let count = match &self.backlog.entries.front()?.step {
            Step::Work(_) => self.sender.risky,
            Step::Hold(Some(Hold::Function(_))) => self.sender.sent,
            Step::Hold(_) => 0,
        };
        (count > self.sender.completed).then_some(count)
    }
}

impl<V: Vendor> Timeline<V> {
    pub fn new(gpu: &Arc<Gpu<V>>, status: &Arc<Status>, stream: V::Stream) -> Self {
        Self {
            gpu: gpu.clone(),
            state: Mutex::new(State {
                sender: Sender::new(gpu, status, stream),
                backlog: Backlog::new(),
                stood_still_at: None,
                is_closed: false,
            }),
            arrived: Condvar::new(),
            advanced: Condvar::new(),
            completed: 0.into(),
            risky: 0.into(),
        }
    }

    pub fn health(&self) -> &Health {
        self.gpu.vendor.health()
    }

    fn has_completed(&self, count: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= count
    }

    /// Only a hint, since other threads may submit too.
    pub fn expects_risk(&self) -> bool {
        !self.has_completed(self.risky.load(Ordering::Relaxed))
    }

    pub fn push(
        &self,
        step: Step<V>,
        params: &[u8],
        ensure_worker: impl FnOnce() -> Result<()>,
    ) -> Result<u64> {
        let may_fault = matches!(&step, Step::Work(work) if work.may_fault());
        let mut state = self.state.lock();
        self.make_room(&mut state);
        match step {
            Step::Work(work) if state.backlog.entries.is_empty() && state.sender.accepts(&work) => {
                state.sender.send(work, params)?;
            }
            step => {
                ensure_worker()?;
                state.backlog.push(step, params);
                self.arrived.notify_one();
            }
        }
        if may_fault {
            self.risky.store(state.submitted(), Ordering::Relaxed);
        }
        Ok(state.submitted())
    }

    fn make_room(&self, state: &mut MutexGuard<State<V>>) {
        while state.backlog.entries.len() >= DEPTH
            && state.stood_still_at != Some(state.sender.sent)
        {
            if self.advanced.wait_for(state, STANDSTILL).timed_out() {
                state.stood_still_at = Some(state.sender.sent);
            }
        }
    }

    /// Gives the last count, which someone means to wait for.
    pub fn mark_last(&self) -> u64 {
        let mut state = self.state.lock();
        let count = state.submitted();
        if !state.backlog.entries.is_empty() {
            state.want_marker(count);
        } else if !exit::has_begun() {
            state.sender.mark();
        }
        count
    }

    /// Helps the queue along, and tells whether that count has completed.
    pub fn poll(&self, count: u64) -> bool {
        if !self.has_completed(count) {
            self.advance(&mut self.state.lock(), count);
        }
        self.has_completed(count)
    }

    /// Sends all that can be sent, and looks whether a count has completed.
    fn advance(&self, state: &mut State<V>, count: u64) {
        let Ok(_runtime) = exit::postpone() else {
            return;
        };
        state.want_marker(count);
        let before = state.sender.sent;
        loop {
            let sender = &mut state.sender;
            while let Some((work, params, wants_marker)) =
                state.backlog.pop_if(|work| sender.accepts(work))
            {
                // The caller has been told that the command will run, so its refusal has to stick.
                if let Err(error) = sender.send(work, params) {
                    self.health().fail(error);
                    sender.skip();
                }
                if wants_marker {
                    sender.mark();
                }
            }
            if !state
                .obstacle()
                .is_some_and(|count| state.sender.poll(count))
            {
                break;
            }
        }
        if count <= state.sender.sent {
            state.sender.poll(count);
        }
        self.completed
            .store(state.sender.completed, Ordering::Release);
        if state.sender.sent > before {
            self.advanced.notify_all();
        }
    }

    /// Returns early only if the process is exiting, and then the device has failed.
    pub fn wait(&self, count: u64, patience: fn() -> Patience) {
        let mut pace = patience();
        while !self.poll(count) {
            if let Err(error) = exit::check() {
                return self.health().lose(error);
            }
            let mut state = self.state.lock();
            if state.sender.sent < count && state.obstacle().is_none() {
                self.advanced.wait_for(&mut state, WAIT_SLICE);
                pace = patience();
            } else {
                drop(state);
                pace.pause();
            }
        }
    }

    /// What makes a stream of some device wait for a count, unless only the host can do that yet.
    ///
    /// A stream never waits for another device, whose loss would hold it for ever.
    pub fn work_to_follow(&self, count: u64, follower: &Arc<Gpu<V>>) -> Option<Work<V>> {
        let mut state = self.state.lock();
        state.want_marker(count);
        if state.sender.completed >= count {
            return Some(Work::Nothing);
        }
        if state.sender.sent < count || !Arc::ptr_eq(follower, &self.gpu) {
            return None;
        }
        let at_risk = state.sender.is_at_risk();
        let _runtime = exit::postpone().ok()?;
        let (_, Mark { marker, is_timed }) = state.sender.mark_for(count)?;
        let (marker, is_timed) = (marker.clone(), *is_timed);
        Some(Work::Await(Mark { marker, is_timed }, at_risk))
    }

    /// Blocks until [`Self::work_to_follow`] has an answer.
    pub fn await_work_to_follow(&self, count: u64, follower: &Arc<Gpu<V>>) -> Work<V> {
        let mut state = self.state.lock();
        self.advanced
            .wait_while(&mut state, |state| state.sender.sent < count);
        drop(state);
        self.work_to_follow(count, follower).unwrap_or_else(|| {
            self.wait(count, Patience::of_a_worker);
            Work::Nothing
        })
    }

    /// Works off the backlog up to a hold that is due, and takes that. Gives `None` once the queue is
    /// gone or the process is exiting. Only the worker calls this.
    pub fn next_hold(&self) -> Option<Hold<V>> {
        let mut state = self.state.lock();
        loop {
            self.advance(&mut state, 0);
            if state.is_closed || exit::has_begun() {
                return None;
            }
            if let Some(count) = state.obstacle() {
                MutexGuard::unlocked(&mut state, || self.wait(count, Patience::of_a_worker));
            } else if let Some(entry) = state.backlog.entries.front_mut() {
                if let Step::Hold(hold) = &mut entry.step {
                    return hold.take();
                }
            } else {
                self.arrived.wait(&mut state);
            }
        }
    }

    /// Puts work in the place of the hold that [`Self::next_hold`] gave.
    pub fn end_hold(&self, work: Work<V>) {
        if let Some(entry) = self.state.lock().backlog.entries.front_mut() {
            entry.step = Step::Work(work);
        }
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.arrived.notify_one();
    }
}
