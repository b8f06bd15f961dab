//! Times launches on the device, between events of the tracer's own. It never waits for one.

use crate::{call::Call, capture, kernels::Kernel, log, tracer::Tracer};
use cuda_types::*;
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};
use zluda_loader::{Driver, Result, get};
use zluda_trace::{KernelTimes, Record};

/// Two events cost several times as much as logging a call, so after this many launches of a
/// kernel only a sample is timed.
const ALWAYS_TIMED: u64 = 256;
const SAMPLE_ONE_IN: u64 = 32;
/// From this many, a launch looks for those that have finished.
const MANY_PENDING: usize = 1024;

/// By context.
static CLOCKS: Mutex<BTreeMap<usize, Clock>> = Mutex::new(BTreeMap::new());

struct Clock {
    id: u32,
    spare: Vec<CUevent>,
    pending: VecDeque<Pending>,
    /// The start of the last launch that was logged. Each start is measured from the one before,
    /// since the driver answers in single precision.
    last: Option<(CUevent, i64)>,
}

#[derive(Clone, Copy)]
struct Pending {
    launch: u64,
    submitted: u64,
    events: [CUevent; 2],
}

// SAFETY: handles belong to no thread.
unsafe impl Send for Clock {}

pub fn around(call: &Call, launch: u64, kernel: &Kernel, stream: CUstream, compile: impl FnOnce()) {
    let tracer = call.tracer;
    if !is_wanted(tracer, kernel.launches.fetch_add(1, Relaxed)) {
        return;
    }
    let Some(_no_capture) = capture::exclude() else {
        return;
    };
    let driver = &tracer.driver;
    // SAFETY: the pointer is valid.
    let Ok(context) = (unsafe { get(|context| driver.cuCtxGetCurrent(context)) }) else {
        return;
    };
    let Ok(events) = with_clock(context, |clock| clock.two_events(tracer)) else {
        return;
    };
    compile();
    // SAFETY: the event is ours, and the program is about to use the stream.
    let record = |event| unsafe { driver.cuEventRecord(event, stream) }.is_ok();
    let submitted = log::now();
    let is_timed = record(events[0]) && call.succeeds() && record(events[1]);
    with_clock(context, |clock| match is_timed {
        true => clock.pending.push_back(Pending {
            launch,
            submitted,
            events,
        }),
        false => clock.spare.extend(events),
    });
}

fn is_wanted(tracer: &Tracer, earlier_launches: u64) -> bool {
    // Multiples of the golden ratio fall in step with no cycle of the program's.
    let scattered = earlier_launches.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    match tracer.settings.kernel_times {
        KernelTimes::All => true,
        KernelTimes::None => false,
        KernelTimes::Sampled => {
            earlier_launches < ALWAYS_TIMED || scattered < u64::MAX / SAMPLE_ONE_IN
        }
    }
}

fn with_clock<T>(context: CUcontext, action: impl FnOnce(&mut Clock) -> T) -> T {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    action(
        CLOCKS
            .lock()
            .entry(context.addr())
            .or_insert_with(|| Clock {
                id: COUNT.fetch_add(1, Relaxed),
                spare: Vec::new(),
                pending: VecDeque::new(),
                last: None,
            }),
    )
}

/// Logs the launches that have finished.
pub fn collect(tracer: &Tracer) {
    if let Some(_no_capture) = capture::exclude() {
        for clock in CLOCKS.lock().values_mut() {
            _ = clock.collect(tracer);
        }
    }
}

/// Events go with their context, and nothing says whether a call will end one.
pub fn release_events(tracer: &Tracer) {
    collect(tracer);
    for clock in std::mem::take(&mut *CLOCKS.lock()).into_values() {
        let pending = clock.pending.into_iter().flat_map(|it| it.events);
        for event in pending.chain(clock.spare).chain(clock.last.map(|it| it.0)) {
            // SAFETY: the event is ours, and its context is still there.
            _ = unsafe { tracer.driver.cuEventDestroy_v2(event) };
        }
    }
}

impl Clock {
    fn two_events(&mut self, tracer: &Tracer) -> Result<[CUevent; 2]> {
        if self.pending.len() >= MANY_PENDING {
            _ = self.collect(tracer);
        }
        // SAFETY: the pointer is valid.
        let create = || unsafe { get(|event| tracer.driver.cuEventCreate(event, 0)) };
        let mut event = || self.spare.pop().map_or_else(create, Ok);
        Ok([event()?, event()?])
    }

    /// Stops with an error at the first launch that has not finished.
    fn collect(&mut self, tracer: &Tracer) -> Result {
        while let Some(&pending) = self.pending.front() {
            let [first, second] = pending.events;
            let duration = nanoseconds(&tracer.driver, first, second)?;
            let start = match self.last {
                Some((last, time)) => time + nanoseconds(&tracer.driver, last, first)?,
                None => 0,
            };
            self.pending.pop_front();
            let replaced = self.last.replace((first, start));
            self.spare
                .extend(replaced.map(|it| it.0).into_iter().chain([second]));
            tracer.log(&Record::Timing {
                launch: pending.launch,
                submitted: pending.submitted,
                clock: self.id,
                start,
                duration: duration.max(0) as u64,
            });
        }
        Ok(())
    }
}

fn nanoseconds(driver: &Driver, from: CUevent, to: CUevent) -> Result<i64> {
    // SAFETY: the events are ours.
    let milliseconds = unsafe { get(|time| driver.cuEventElapsedTime(time, from, to)) }?;
    Ok((f64::from(milliseconds) * 1e6).round() as i64)
}
