//! The commands that a queue has accepted and not yet sent.

use super::timeline::Timeline;
use crate::{Code, Shape, Vendor};
use std::{collections::VecDeque, sync::Arc};

pub enum Step<V: Vendor> {
    Work(Work<V>),
    /// Empty while the worker is at it.
    Hold(Option<Hold<V>>),
}

/// What a stream can take.
pub enum Work<V: Vendor> {
    Launch(Arc<V::Code>, Shape),
    Copy {
        to: u64,
        from: u64,
        bytes: u64,
    },
    Fill {
        to: u64,
        pattern: [u8; 4],
        unit: usize,
        bytes: u64,
    },
    /// Of a marker with a time.
    Record(Arc<V::Marker>),
    /// The flag says that the work before the marker may yet fault.
    Await(Mark<V>, bool),
    /// A wait that is over, or a host function that has returned.
    Nothing,
}

/// A marker that has been recorded.
pub struct Mark<V: Vendor> {
    pub marker: Arc<V::Marker>,
    pub is_timed: bool,
}

/// What the worker does on the host.
pub enum Hold<V: Vendor> {
    /// Runs once all earlier commands have finished.
    Function(Box<dyn FnOnce(zluda_hal::Result<()>) + Send>),
    /// Waits until a stream can follow that count.
    Queue(Arc<Timeline<V>>, u64),
}

impl<V: Vendor> Work<V> {
    pub fn may_fault(&self) -> bool {
        match self {
            Self::Launch(code, _) => code.may_fault(),
            Self::Await(_, at_risk) => *at_risk,
            _ => false,
        }
    }

    /// Whether it does no harm in a stream whose earlier work faults.
    pub fn can_follow_a_fault(&self) -> bool {
        match self {
            Self::Launch(code, _) => code.is_guarded(),
            Self::Copy { .. } | Self::Fill { .. } => false,
            Self::Record(_) | Self::Await(..) | Self::Nothing => true,
        }
    }
}

pub struct Entry<V: Vendor> {
    pub step: Step<V>,
    param_bytes: usize,
    /// Someone may wait for this very command.
    pub wants_marker: bool,
}

pub struct Backlog<V: Vendor> {
    pub entries: VecDeque<Entry<V>>,
    /// The entries' parameters, end to end.
    params: VecDeque<u8>,
    /// Those of the entry that was taken last.
    taken: Vec<u8>,
}

impl<V: Vendor> Backlog<V> {
    pub fn new() -> Self {
        Self {
            entries: VecDeque::new(),
            params: VecDeque::new(),
            taken: Vec::new(),
        }
    }

    pub fn push(&mut self, step: Step<V>, params: &[u8]) {
        // Taking the entry then allocates nothing, whichever thread does it.
        self.taken.clear();
        self.taken.reserve(params.len());
        self.params.extend(params);
        self.entries.push_back(Entry {
            step,
            param_bytes: params.len(),
            wants_marker: false,
        });
    }

    /// Takes the first entry if it is work that passes a test. Tells whether it wants a marker.
    pub fn pop_if(&mut self, test: impl Fn(&Work<V>) -> bool) -> Option<(Work<V>, &[u8], bool)> {
        let passes = |entry: &mut Entry<V>| matches!(&entry.step, Step::Work(work) if test(work));
        let entry = self.entries.pop_front_if(passes)?;
        let Step::Work(work) = entry.step else {
            return None;
        };
        self.taken.clear();
        self.taken.extend(self.params.drain(..entry.param_bytes));
        Some((work, &self.taken, entry.wants_marker))
    }
}
