//! What a backlog holds.

use super::{recording::Recording, timeline::Timeline};
use crate::{memory::Buffer, ours, pipeline::Pipeline, program::Program, timestamp::Query};
use ash::vk;
use std::{ops::Range, sync::Arc};
use zluda_hal::Launch;
use zluda_spirv::shader::Interface;

/// A GPU runs so many threads at once, so they take no longer than one does.
const FEW_THREADS: u64 = 8192;
const FEW_BYTES: u64 = 128 << 10;

pub enum Step {
    Work(Work),
    /// Empty while the worker is at it.
    Hold(Option<Hold>),
}

/// What goes to the device. It is kept until it has finished, and with it all that it needs.
pub enum Work {
    Dispatch(Dispatch),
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
    Replay(Arc<Recording>),
    /// Waits for a count of a queue on the same device.
    Await(Arc<Timeline>, u64),
}

pub struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    pub grid: [u32; 3],
    pub scratch: Option<Arc<Buffer>>,
    /// It may run beside the dispatch before it.
    pub overlaps: bool,
    /// All of its blocks have to run at once.
    pub is_cooperative: bool,
}

/// What the worker does on the host, once all earlier commands have finished.
pub enum Hold {
    Function(Box<dyn FnOnce(zluda_hal::Result<()>) + Send>),
    OtherDevice(Arc<Timeline>, u64),
}

impl Work {
    pub fn interface(&self) -> Interface {
        match self {
            Work::Dispatch(dispatch) => dispatch.pipeline.interface,
            Work::Replay(recording) => recording.interface,
            _ => Interface::default(),
        }
    }

    /// How many commands it stands for.
    pub fn length(&self) -> usize {
        match self {
            Work::Replay(recording) => recording.length(),
            _ => 1,
        }
    }

    pub fn dispatch(&self) -> Option<&Dispatch> {
        match self {
            Work::Dispatch(dispatch) => Some(dispatch),
            _ => None,
        }
    }

    pub fn is_cooperative(&self) -> bool {
        self.dispatch().is_some_and(|it| it.is_cooperative)
    }

    /// Whether it is sure to be over within microseconds.
    pub fn is_brief(&self) -> bool {
        match self {
            Work::Dispatch(dispatch) => dispatch.is_brief(),
            Work::Fill { range, .. } => range.end - range.start <= FEW_BYTES,
            Work::Timestamp { .. } => true,
            Work::Copy { .. } | Work::Replay(_) | Work::Await(..) => false,
        }
    }

    /// Whether other queues can afford to wait for it: it is soon over, whatever they do.
    pub fn is_prompt(&self) -> bool {
        match self {
            Work::Dispatch(dispatch) => dispatch.pipeline.nature.is_brief,
            Work::Replay(recording) => recording.has_a_chain(),
            Work::Await(other, count) => other.completed() >= *count,
            Work::Copy { .. } | Work::Fill { .. } | Work::Timestamp { .. } => true,
        }
    }
}

impl Dispatch {
    pub fn new(pipeline: Arc<Pipeline>, grid: [u32; 3]) -> Self {
        Dispatch {
            pipeline,
            grid,
            scratch: None,
            overlaps: false,
            is_cooperative: false,
        }
    }

    /// May compile.
    pub fn of(launch: &Launch, overlaps: bool) -> zluda_hal::Result<Self> {
        let pipeline = ours::<Program>(&**launch.program).pipeline(launch, || ())?;
        Ok(Dispatch {
            overlaps,
            is_cooperative: launch.cooperative,
            ..Dispatch::new(pipeline, launch.grid)
        })
    }

    /// How many bytes of parameters go with it.
    pub fn param_bytes(&self, available: usize) -> usize {
        let interface = self.pipeline.interface;
        let buffered = if interface.reads_param_buffer {
            available.next_multiple_of(4)
        } else {
            0
        };
        buffered.max(interface.pushed_params as usize)
    }

    pub fn blocks(&self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    /// In whole warps, since those are what a GPU has room for.
    pub fn threads(&self) -> u64 {
        let block = self.pipeline.layout.threads().next_multiple_of(32);
        self.blocks().saturating_mul(block.into())
    }

    pub fn is_brief(&self) -> bool {
        self.pipeline.nature.is_brief && self.threads() <= FEW_THREADS
    }
}
