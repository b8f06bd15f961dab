//! The commands that a queue has accepted and not yet sent, whatever a backend makes of them.

use parking_lot::{Condvar, MutexGuard};
use std::{collections::VecDeque, time::Duration};

/// How far a caller may run ahead before it is slowed down. This much room is made in advance.
const DEPTH: usize = 1024;
const PARAM_BYTES: usize = 256 << 10;

/// The most parameter bytes that a launch has, hidden ones included, with room to spare.
pub const MAX_PARAMS: usize = 64 << 10;

/// A queue that makes no room in this time may be held for good, so the backlog grows instead.
const STANDSTILL: Duration = Duration::from_millis(20);

/// Whether anyone wants to know that a command has completed, without waiting for later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    None,
    Possible,
    Asked,
}

pub struct Entry<Step> {
    pub step: Step,
    pub param_bytes: usize,
    pub interest: Interest,
}

pub struct Backlog<Step> {
    entries: VecDeque<Entry<Step>>,
    /// The entries' parameters, end to end.
    params: VecDeque<u8>,
    taken: u64,
    /// `taken` when a caller last gave up waiting for room.
    stood_still_at: Option<u64>,
}

impl<Step> Default for Backlog<Step> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            params: VecDeque::new(),
            taken: 0,
            stood_still_at: None,
        }
    }
}

impl<Step> Backlog<Step> {
    /// The count of the last command that has left.
    pub fn taken(&self) -> u64 {
        self.taken
    }

    pub fn submitted(&self) -> u64 {
        self.taken + self.entries.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn front(&self) -> Option<&Step> {
        self.entries.front().map(|entry| &entry.step)
    }

    pub fn front_mut(&mut self) -> Option<&mut Step> {
        self.entries.front_mut().map(|entry| &mut entry.step)
    }

    /// Cuts or pads the parameters to `param_bytes`, and gives the command's count.
    pub fn push(&mut self, step: Step, params: &[u8], param_bytes: usize) -> u64 {
        if self.entries.capacity() == 0 {
            self.entries.reserve(DEPTH);
            self.params.reserve(PARAM_BYTES);
        }
        let end = self.params.len() + param_bytes;
        self.params.extend(&params[..param_bytes.min(params.len())]);
        self.params.resize(end, 0);
        self.entries.push_back(Entry {
            step,
            param_bytes,
            interest: Interest::None,
        });
        self.submitted()
    }

    /// Counts a command that found the backlog empty and did not have to enter it.
    pub fn bypass(&mut self) {
        self.taken += 1;
    }

    /// Takes the first command, and appends its parameters to `params`.
    pub fn pop(&mut self, params: &mut Vec<u8>) -> Option<Entry<Step>> {
        let entry = self.entries.pop_front()?;
        params.extend(self.params.drain(..entry.param_bytes));
        self.taken += 1;
        Some(entry)
    }

    /// Notes an interest in that command, if it is still here.
    pub fn mark(&mut self, count: u64, interest: Interest) {
        let index = count.checked_sub(self.taken + 1);
        if let Some(entry) = index.and_then(|index| self.entries.get_mut(index as usize)) {
            entry.interest = entry.interest.max(interest);
        }
    }

    /// Slows a caller to the queue's pace. `advanced` is notified when commands leave.
    pub fn make_room<State>(
        state: &mut MutexGuard<State>,
        backlog: impl Fn(&mut State) -> &mut Self,
        advanced: &Condvar,
    ) {
        while backlog(state).is_worth_waiting_for() {
            if advanced.wait_for(state, STANDSTILL).timed_out() {
                let backlog = backlog(state);
                backlog.stood_still_at = Some(backlog.taken);
            }
        }
    }

    fn is_worth_waiting_for(&self) -> bool {
        let is_full = self.entries.len() >= DEPTH || self.params.len() + MAX_PARAMS > PARAM_BYTES;
        is_full && self.stood_still_at != Some(self.taken)
    }
}
