//! Hands a backend whole passages of a plan that is launched again and again.

use super::plan::{self, Step};
use super::{Operation, Work};
use crate::memory::{self, Witness};
use crate::{Handle, Result, driver, launch::Order, module::Module, stream::Stream};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;
use zluda_hal::{Recorder, Recording};

/// Recording costs about as much as a launch, which a graph that keeps changing would not regain.
const LAUNCHES_BEFORE_RECORDING: u32 = 2;
/// Fewer commands gain nothing.
const SHORTEST: usize = 4;

/// Holds for one state of a plan.
#[derive(Default)]
pub(super) struct Replay {
    /// The id of the last launch's stream, and how many in a row that has had.
    stream: u64,
    launches: u32,
    passages: Vec<(Range<usize>, Arc<dyn Recording>)>,
    /// What the recordings count on.
    modules: FxHashMap<Handle, Arc<Module>>,
    memory: FxHashSet<Witness>,
}

impl Replay {
    /// As [`plan::run`].
    pub fn run(&mut self, steps: &[Step], stream: &Stream) -> Result<Option<u64>> {
        if !self.suits(stream) {
            *self = Self {
                stream: stream.id,
                ..Self::default()
            };
        }
        if self.launches == LAUNCHES_BEFORE_RECORDING && !driver::launch_blocking() {
            self.record(steps, stream);
        }
        self.launches = self.launches.saturating_add(1);

        let (mut done, mut count) = (0, None);
        for (passage, recording) in &self.passages {
            plan::run(&steps[done..passage.start], stream)?;
            (done, count) = (passage.end, Some(stream.replay(recording)?));
        }
        match &steps[done..] {
            [] => Ok(count),
            rest => plan::run(rest, stream),
        }
    }

    fn suits(&self, stream: &Stream) -> bool {
        self.stream == stream.id
            && self.modules.values().all(|it| it.check_loaded().is_ok())
            && self.memory.iter().all(Witness::is_there)
    }

    /// A step that fails here is left out, and gives its error when it runs.
    fn record(&mut self, steps: &[Step], stream: &Stream) {
        let mut ordered = plan::ordered(steps).peekable();
        while let Some(&(start, ..)) = ordered.peek()
            && let Some(mut recorder) = stream.timeline.queue.recorder()
        {
            let (mut end, mut length) = (start, 0);
            for (index, work, order) in ordered.by_ref() {
                if self.add(&mut *recorder, work, order, stream) != Ok(true) {
                    break;
                }
                (end, length) = (index + 1, length + 1);
            }
            if length >= SHORTEST
                && let Ok(recording) = recorder.finish()
            {
                tracing::debug!(length, "recorded a passage of a graph");
                self.passages.push((start..end, recording));
            }
        }
    }

    fn add(
        &mut self,
        recorder: &mut dyn Recorder,
        work: &Work<Arc<plan::Plan>>,
        order: Order,
        stream: &Stream,
    ) -> Result<bool> {
        let Work::Plain(operation) = work else {
            return Ok(false);
        };
        Ok(match operation {
            _ if (operation.context()).is_some_and(|own| own.id != stream.context.id) => false,
            Operation::Kernel(call) => {
                let module = &call.function.module;
                self.modules.insert(module.handle, module.clone());
                call.record(recorder, order)?
            }
            Operation::Copy(_, copy) => {
                let used =
                    memory::record_copy(recorder, stream, [copy.to, copy.from], copy.extent)?;
                self.memory.extend(used.iter().flatten());
                used.is_some()
            }
            Operation::Fill(_, fill) => {
                let (place, size) = ((fill.address, fill.pitch), (fill.width, fill.height));
                let value = &fill.value.to_le_bytes()[..fill.element_size as usize];
                let used = memory::record_fill(recorder, stream, place, value, size)?;
                self.memory.extend(used);
                used.is_some()
            }
            Operation::Empty | Operation::Allocate(..) | Operation::Free(_) => true,
            _ => false,
        })
    }
}
