//! The commands that a queue has accepted and not yet sent.

use super::timeline::Timeline;
use crate::{memory::Buffer, pipeline::Pipeline, timestamp::Query};
use ash::vk;
use std::{collections::VecDeque, ops::Range, sync::Arc};
use zluda_spirv::shader::Interface;

/// How far a caller may run ahead before it is slowed down. This much room is made in advance.
const DEPTH: usize = 1024;
const PARAM_BYTES: usize = 256 << 10;

/// The most parameter bytes that a launch has, hidden ones included, with room to spare.
pub const MAX_PARAMS: usize = 64 << 10;

pub enum Step {
    Work(Work),
    /// Empty while the worker is at it.
    Hold(Option<Hold>),
}

/// What goes to the device. It is kept until it has finished, and with it all that it needs.
pub enum Work {
    Dispatch {
        pipeline: Arc<Pipeline>,
        grid: [u32; 3],
        scratch: Option<Arc<Buffer>>,
    },
    Copy {
        from: vk::Buffer,
        to: vk::Buffer,
        region: vk::BufferCopy,
    },
    Fill {
        to: vk::Buffer,
        range: Range<u64>,
        pattern: u32,
    },
    Timestamp {
        query: Query,
        _owner: Arc<dyn zluda_hal::Timestamp>,
    },
    /// Waits for a count of a queue on the same device.
    Await(Arc<Timeline>, u64),
}

/// What the worker does on the host, once all earlier commands have finished.
pub enum Hold {
    Function(Box<dyn FnOnce(zluda_hal::Result<()>) + Send>),
    OtherDevice(Arc<Timeline>, u64),
}

impl Work {
    /// How many bytes of parameters go with it.
    pub fn param_bytes(&self, available: usize) -> usize {
        let interface = self.interface();
        let buffered = if interface.reads_param_buffer {
            available.next_multiple_of(4)
        } else {
            0
        };
        buffered.max(interface.pushed_params as usize)
    }

    pub fn interface(&self) -> Interface {
        match self {
            Work::Dispatch { pipeline, .. } => pipeline.interface,
            _ => Interface::default(),
        }
    }
}

pub struct Entry {
    pub step: Step,
    pub param_bytes: usize,
    /// Someone may wait for this very command. Progress shows only between batches.
    pub ends_batch: bool,
}

#[derive(Default)]
pub struct Backlog {
    entries: VecDeque<Entry>,
    /// The entries' parameters, end to end.
    params: VecDeque<u8>,
    /// The count of the last command taken from the front.
    taken: u64,
    /// `taken` when a caller last gave up waiting for room.
    pub stalled_at: Option<u64>,
    /// The work in flight needs the worker to nudge the device.
    pub watched: bool,
    pub worker_asleep: bool,
    pub closed: bool,
}

impl Backlog {
    pub fn taken(&self) -> u64 {
        self.taken
    }

    pub fn submitted(&self) -> u64 {
        self.taken + self.entries.len() as u64
    }

    pub fn front(&self) -> Option<&Entry> {
        self.entries.front()
    }

    pub fn needs_worker(&self) -> bool {
        self.watched || !self.entries.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= DEPTH || self.params.len() + MAX_PARAMS > PARAM_BYTES
    }

    pub fn push(&mut self, step: Step, params: &[u8]) -> u64 {
        if self.submitted() == 0 {
            self.entries.reserve(DEPTH);
            self.params.reserve(PARAM_BYTES);
        }
        let (param_bytes, ends_batch) = match &step {
            Step::Work(work) => (
                work.param_bytes(params.len()),
                matches!(work, Work::Timestamp { .. }),
            ),
            Step::Hold(_) => (0, true),
        };
        let end = self.params.len() + param_bytes;
        self.params.extend(&params[..param_bytes.min(params.len())]);
        self.params.resize(end, 0);
        self.entries.push_back(Entry {
            step,
            param_bytes,
            ends_batch,
        });
        self.submitted()
    }

    /// Takes the first command, and appends its parameters to `params`.
    pub fn pop(&mut self, params: &mut Vec<u8>) -> Option<Entry> {
        let entry = self.entries.pop_front()?;
        params.extend(self.params.drain(..entry.param_bytes));
        self.taken += 1;
        Some(entry)
    }

    /// Takes the hold at the front, whose entry stays to keep later commands back.
    pub fn begin_hold(&mut self) -> Option<Hold> {
        match &mut self.entries.front_mut()?.step {
            Step::Hold(hold) => hold.take(),
            Step::Work(_) => None,
        }
    }

    /// Makes a batch end with that command, if it is still here.
    pub fn mark(&mut self, count: u64) {
        let index = count.checked_sub(self.taken + 1);
        if let Some(entry) = index.and_then(|index| self.entries.get_mut(index as usize)) {
            entry.ends_batch = true;
        }
    }
}
