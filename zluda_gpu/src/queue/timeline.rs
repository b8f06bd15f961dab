//! The state that a queue's callers and its worker share.
//!
//! No lock of one timeline is taken under another's, and none is held during a wait.

use super::work::{Hold, Mark, Step, Work};
use super::{Backlog, Duty, Interest, Patience, sender::Sender};
use crate::{Health, Vendor, device::Gpu, exit, status::Status};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use zluda_hal::Result;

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
    /// What has left it is what the sender has sent.
    backlog: Backlog<Step<V>>,
    /// Those of the command that left last.
    params: Vec<u8>,
    is_closed: bool,
}

impl<V: Vendor> State<V> {
    /// Has a marker follow that command when it is sent, if it is still here.
    fn want_marker(&mut self, count: u64) {
        self.backlog.mark(count, Interest::Asked);
    }

    /// Takes the first command if the stream can have it now. Tells whether it wants a marker.
    fn pop_work(&mut self) -> Option<(Work<V>, bool)> {
        let is_due =
            |step: &&Step<V>| matches!(step, Step::Work(work) if self.sender.accepts(work));
        self.backlog.front().filter(is_due)?;
        self.params.clear();
        let entry = self.backlog.pop(&mut self.params)?;
        match entry.step {
            Step::Work(work) => Some((work, entry.interest != Interest::None)),
            Step::Hold(_) => None,
        }
    }

    /// The count that has to complete before the first entry can leave the backlog.
    fn obstacle(&self) -> Option<u64> {
        let count = match self.backlog.front()? {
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
                backlog: Backlog::default(),
                params: Vec::new(),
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
        Backlog::make_room(&mut state, |state| &mut state.backlog, &self.advanced);
        match step {
            Step::Work(work) if state.backlog.is_empty() && state.sender.accepts(&work) => {
                state.sender.send(work, params)?;
                state.backlog.bypass();
            }
            step => {
                ensure_worker()?;
                // Taking the entry then allocates nothing, whichever thread does it.
                state.params.clear();
                state.params.reserve(params.len());
                state.backlog.push(step, params, params.len());
                self.arrived.notify_one();
            }
        }
        if may_fault {
            self.risky
                .store(state.backlog.submitted(), Ordering::Relaxed);
        }
        Ok(state.backlog.submitted())
    }

    pub fn submitted(&self) -> u64 {
        self.state.lock().backlog.submitted()
    }

    /// Gives the last count, which someone means to wait for.
    pub fn mark_last(&self) -> u64 {
        let mut state = self.state.lock();
        let count = state.backlog.submitted();
        if !state.backlog.is_empty() {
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
            while let Some((work, wants_marker)) = state.pop_work() {
                let sender = &mut state.sender;
                // The caller has been told that the command will run, so its refusal has to stick.
                if let Err(error) = sender.send(work, &state.params) {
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
    fn await_work_to_follow(&self, count: u64, follower: &Arc<Gpu<V>>) -> Work<V> {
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
    fn next_hold(&self) -> Option<Hold<V>> {
        let mut state = self.state.lock();
        loop {
            self.advance(&mut state, 0);
            if state.is_closed || exit::has_begun() {
                return None;
            }
            if let Some(count) = state.obstacle() {
                MutexGuard::unlocked(&mut state, || self.wait(count, Patience::of_a_worker));
            } else if let Some(step) = state.backlog.front_mut() {
                if let Step::Hold(hold) = step {
                    return hold.take();
                }
            } else {
                self.arrived.wait(&mut state);
            }
        }
    }
}

impl<V: Vendor> Duty for Timeline<V> {
    fn serve(&self) {
        while let Some(hold) = self.next_hold() {
            let work = match hold {
                Hold::Function(function) => {
                    function(self.health().check());
                    Work::Nothing
                }
                Hold::Queue(other, count) => other.await_work_to_follow(count, &self.gpu),
            };
            if let Some(held) = self.state.lock().backlog.front_mut() {
                *held = Step::Work(work);
            }
        }
    }

    fn close(&self) {
        self.state.lock().is_closed = true;
        self.arrived.notify_one();
    }
}
