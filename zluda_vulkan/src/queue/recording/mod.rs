//! Launches that are encoded once, and replayed by one command.
//!
//! A recording starts with barriers between its launches. If it is replayed often and its launches
//! are short, it gets a [`chain`] in the background, and keeps whichever of the two is faster.

pub mod chain;
mod recorder;
mod trials;

pub use recorder::Recorder;

use super::{buffers::Buffers, encoder::Encoder, work::Dispatch};
use crate::{commands::Commands, gpu::Gpu, pipeline::Pipeline, probe, twins::ENOUGH_DEMAND};
use ash::vk;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock, atomic::Ordering};
use trials::{Contender, Trials};
use zluda_hal::Result;
use zluda_spirv::shader::Interface;

/// Longer launches gain nothing from a chain, and would hold other queues up.
const LONGEST_MEAN_NANOSECONDS: i64 = 50_000;

pub struct Recorded {
    pub dispatch: Dispatch,
    pub params: Vec<u8>,
}

pub struct Recording {
    gpu: Arc<Gpu>,
    buffers: Arc<Buffers>,
    launches: Vec<Recorded>,
    /// What any of its launches may do.
    pub interface: Interface,
    /// The device skips its launches after a fault, its own or an earlier one.
    pub is_guarded: bool,
    plain: Encoded,
    chained: OnceLock<Encoded>,
    state: Mutex<State>,
}

struct State {
    stage: Stage,
    /// The launches that have been replayed.
    demand: usize,
    trials: Trials,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TimingPlain,
    /// While the chain is compiled, and for good if it is of no use.
    Plain,
    TimingChained,
    Chained,
}

/// A secondary command buffer, and the pipelines that only it may need.
struct Encoded {
    gpu: Arc<Gpu>,
    commands: Commands,
    _twins: Vec<Option<Arc<Pipeline>>>,
}

impl zluda_hal::Recording for Recording {}

impl Recording {
    fn new(gpu: Arc<Gpu>, buffers: Arc<Buffers>, launches: Vec<Recorded>) -> Result<Self> {
        let pipelines = || launches.iter().map(|it| &it.dispatch.pipeline);
        let interface = Interface {
            may_fault: pipelines().any(|it| it.interface.may_fault),
            listens: pipelines().any(|it| it.interface.listens),
            ..Interface::default()
        };
        let is_guarded = buffers.status.get().is_some() && gpu.conditional.is_some();
        let plain = Encoded::new(&gpu, &buffers, is_guarded, Vec::new(), |encoder| {
            (launches.iter()).for_each(|it| encoder.launch(&it.dispatch, &it.params));
        })?;
        // What waits for others must not hold them up.
        let waits = interface.listens || pipelines().any(|it| it.nature.may_wait);
        let state = State {
            stage: match waits || !gpu.starts_blocks_in_order {
                true => Stage::Plain,
                false => Stage::TimingPlain,
            },
            demand: 0,
            trials: Trials::new(&gpu)?,
        };
        Ok(Recording {
            gpu,
            buffers,
            launches,
            interface,
            is_guarded,
            plain,
            chained: OnceLock::new(),
            state: Mutex::new(state),
        })
    }

    pub fn length(&self) -> usize {
        self.launches.len()
    }

    /// Whether it is known to be short, and would like the GPU to itself.
    pub fn has_a_chain(&self) -> bool {
        matches!(
            self.state.lock().stage,
            Stage::TimingChained | Stage::Chained
        )
    }

    /// `is_sole` says that no other queue runs meanwhile.
    pub fn replay(&self, encoder: &mut Encoder, is_sole: bool) {
        let mut state = self.state.lock();
        let (encoded, contender) = match (state.stage, self.chained.get().filter(|_| is_sole)) {
            (Stage::TimingPlain, _) => (&self.plain, Some(Contender::Plain)),
            (Stage::TimingChained, Some(chained)) => (chained, Some(Contender::Chained)),
            (Stage::Chained, Some(chained)) => (chained, None),
            _ => (&self.plain, None),
        };
        let queries = contender.and_then(|it| state.trials.next(it));
        encoder.execute(encoded.commands.raw, self.interface.may_fault, queries);
    }

    /// Comes before each replay is queued, and acts on the times of earlier ones.
    pub fn tend(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.demand = state.demand.saturating_add(self.length());
        let is_wanted = state.stage == Stage::TimingPlain && state.demand > ENOUGH_DEMAND as usize;
        if is_wanted && self.gpu.info.emulated {
            // Only tests use such a device, and its times mean nothing.
            state.stage = self.make_chain().map_or(Stage::Plain, |()| Stage::Chained);
        } else if is_wanted && let Some(time) = state.trials.best(Contender::Plain) {
            let is_slow = time / self.length() as i64 > LONGEST_MEAN_NANOSECONDS;
            if is_slow || self.start_on_the_chain() {
                state.stage = Stage::Plain;
            }
        } else if state.stage == Stage::TimingChained
            && let Some(chained) = state.trials.best(Contender::Chained)
            && let Some(plain) = state.trials.best(Contender::Plain)
        {
            tracing::debug!(plain, chained, "nanoseconds for {} launches", self.length());
            state.stage = if chained < plain {
                Stage::Chained
            } else {
                Stage::Plain
            };
        }
    }

    /// Gives false while the device is busy with another's.
    fn start_on_the_chain(self: &Arc<Self>) -> bool {
        if self.gpu.is_tuning.swap(true, Ordering::Acquire) {
            return false;
        }
        let this = self.clone();
        let started = zluda_thread::spawn("zluda-chain", move || {
            if this.make_chain().is_some() {
                this.state.lock().stage = Stage::TimingChained;
            }
            this.gpu.is_tuning.store(false, Ordering::Release);
        });
        if started.is_err() {
            self.gpu.is_tuning.store(false, Ordering::Release);
        }
        true
    }

    fn make_chain(&self) -> Option<()> {
        let (gpu, launches) = (&self.gpu, &self.launches);
        let counters = self.buffers.counters().ok()?;
        let twins = probe::chains::work(gpu).then(|| chain::twins(launches))?;
        let encoded = Encoded::new(
            gpu,
            &self.buffers,
            self.is_guarded,
            twins.clone(),
            |encoder| {
                chain::encode(encoder, launches, &twins, counters);
            },
        );
        tracing::debug!("made a chain of {} launches", self.length());
        self.chained.set(encoded.ok()?).ok()
    }
}

impl Encoded {
    fn new(
        gpu: &Arc<Gpu>,
        buffers: &Buffers,
        is_guarded: bool,
        twins: Vec<Option<Arc<Pipeline>>>,
        write: impl FnOnce(&mut Encoder),
    ) -> Result<Self> {
        let level = vk::CommandBufferLevel::SECONDARY;
        let encoded = Encoded {
            gpu: gpu.clone(),
            commands: gpu.call(|device| Commands::new(device, gpu.lanes.family, level))?,
            _twins: twins,
        };
        let flags = vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
        // SAFETY: the commands are new.
        gpu.call(|device| unsafe {
            encoded.commands.record(device, flags, |commands| {
                let mut encoder = Encoder::new(gpu, buffers, commands, is_guarded);
                write(&mut encoder);
                encoder.end_guard();
            })
        })?;
        Ok(encoded)
    }
}

impl Drop for Encoded {
    fn drop(&mut self) {
        // SAFETY: queued work holds the recording, so there is none.
        (self.gpu).destroy(|device| unsafe { self.commands.destroy(device) });
    }
}
