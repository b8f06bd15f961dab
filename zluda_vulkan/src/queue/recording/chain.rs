//! A recording's launches as twins that take turns, for when no other queue is running.
//!
//! A step is a launch and those beside it. Its blocks start early and wait until the step before has
//! counted all of its own. A step with many blocks would spend longer on that count than a barrier
//! takes, so a barrier follows it.

use super::Recorded;
use crate::{memory::Buffer, pipeline::Pipeline, queue::encoder::Encoder, twins::Fixed};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use zluda_spirv::shader::Turn;

pub const MOST_LAUNCHES: usize = 1024;
pub const COUNTERS_SIZE: u64 = MOST_COPIES * stride(MOST_LAUNCHES) as u64;

/// For each multiprocessor.
const MOST_COUNTED_BLOCKS: u64 = 20;

/// Blocks that all watch one address slow it down, so a counter has copies. Each costs every block
/// of the step before an atomic.
const WAITERS_PER_COPY: u64 = 4;
const MOST_COPIES: u64 = 32;
const MOST_ATOMICS: u64 = 8192;

/// A counter has a sector of the cache to itself, and so many steps in a row keep far apart.
const SECTOR: usize = 32;
const SPREAD: usize = 8;

/// A kernel that is launched with more sets of integers than this gets one twin, for those that all share.
const MOST_TWINS_OF_A_KERNEL: usize = 8;
const MOST_COMPILERS: usize = 8;

pub type Twin = Option<Arc<Pipeline>>;

/// Compiles one for each launch that can have one.
pub fn twins(launches: &[Recorded]) -> Vec<Twin> {
    let kernel = |launch: &Recorded| Arc::as_ptr(&launch.dispatch.pipeline) as usize;
    let mut fixed: Vec<_> = launches.iter().map(integers).collect();
    let mut sets: HashMap<_, HashSet<_>> = HashMap::new();
    for (launch, own) in launches.iter().zip(&fixed) {
        sets.entry(kernel(launch)).or_default().insert(own.clone());
    }
    for (launch, own) in launches.iter().zip(&mut fixed) {
        let all = &sets[&kernel(launch)];
        if all.len() > MOST_TWINS_OF_A_KERNEL {
            own.retain(|value| all.iter().all(|set| set.contains(value)));
        }
    }

    let keys = || {
        launches
            .iter()
            .map(kernel)
            .zip(fixed.iter().map(Vec::as_slice))
    };
    let wanted = Vec::from_iter(
        keys()
            .zip(launches)
            .collect::<HashMap<(usize, &Fixed), _>>(),
    );
    let (next, cores) = (AtomicUsize::new(0), std::thread::available_parallelism());
    let threads = cores.map_or(1, |cores| (cores.get() / 2).clamp(1, MOST_COMPILERS));
    let compiled = zluda_thread::together("zluda-twin", threads.min(wanted.len()), || {
        let jobs = std::iter::from_fn(|| wanted.get(next.fetch_add(1, Relaxed)));
        let compile = |&(key, launch): &(_, &Recorded)| {
            let (twins, (_, fixed)) = (launch.dispatch.pipeline.twins.as_ref()?, key);
            Some((key, twins.for_recording(fixed).ok()?))
        };
        jobs.filter_map(compile).collect::<Vec<_>>()
    });
    let compiled: HashMap<_, _> = compiled.into_iter().flatten().collect();
    keys().map(|key| compiled.get(&key).cloned()).collect()
}

fn integers(launch: &Recorded) -> Vec<(zluda_ptx::parameters::Integer, u64)> {
    let all = launch.dispatch.pipeline.nature.integers.iter();
    all.filter_map(|&it| Some((it, it.read(&launch.params, launch.dispatch.grid)?)))
        .collect()
}

/// The launches that run side by side.
struct Step<'a> {
    launches: &'a [(&'a Recorded, Option<&'a Pipeline>)],
    /// All have twins.
    can_wait: bool,
    blocks: u64,
}

pub fn encode(encoder: &mut Encoder, launches: &[Recorded], twins: &[Twin], counters: &Buffer) {
    let limits = encoder.gpu.limits.max_compute_work_group_count;
    let fits = |launch: &Recorded| (0..3).all(|axis| launch.dispatch.grid[axis] <= limits[axis]);
    let pairs = launches.iter().zip(twins);
    let pairs = Vec::from_iter(pairs.map(|(it, twin)| (it, twin.as_deref().filter(|_| fits(it)))));
    let steps = Vec::from_iter(
        pairs
            .chunk_by(|_, next| next.0.dispatch.overlaps)
            .map(Step::new),
    );

    let most_blocks = MOST_COUNTED_BLOCKS * u64::from(encoder.gpu.info.multiprocessors);
    let copies = steps
        .windows(2)
        .map(|pair| pair[0].copies_for(&pair[1], most_blocks));
    let copies = Vec::from_iter(copies.chain([0]));
    let stride = stride(steps.len());
    if let Some(&most @ 1..) = copies.iter().max() {
        encoder.zero(counters, u64::from(most * stride));
    }

    let mut turn = Turn {
        stride,
        ..Turn::default()
    };
    for (index, (step, copies)) in steps.iter().zip(copies).enumerate() {
        let slot = index % SPREAD * steps.len().div_ceil(SPREAD) + index / SPREAD;
        (turn.signalled, turn.signalled_copies) =
            (counters.address + (slot * SECTOR) as u64, copies);
        for (Recorded { dispatch, params }, twin) in step.launches {
            match twin {
                Some(twin) => {
                    encoder.launch_twin(twin, dispatch.grid, turn, dispatch.overlaps, params)
                }
                None => encoder.launch(dispatch, params),
            }
        }
        (turn.awaited, turn.awaited_copies) = (turn.signalled, copies);
        turn.blocks_before = step.blocks as u32;
    }
}

/// From one copy of each counter to the next. Not a power of two, so that they spread over the cache.
const fn stride(steps: usize) -> u32 {
    (steps.next_multiple_of(SPREAD) * SECTOR).next_multiple_of(4096) as u32 + 256
}

impl<'a> Step<'a> {
    fn new(launches: &'a [(&'a Recorded, Option<&'a Pipeline>)]) -> Self {
        let blocks = launches.iter().map(|it| it.0.dispatch.blocks());
        Step {
            launches,
            can_wait: launches.iter().all(|it| it.1.is_some()),
            blocks: blocks.fold(0, u64::saturating_add),
        }
    }

    /// How many its counter has, or 0 if a barrier follows it.
    fn copies_for(&self, next: &Step, most_blocks: u64) -> u32 {
        let twins = || self.launches.iter().filter_map(|it| it.1);
        // The device tests for a fault before it starts a launch, which only a barrier delays.
        let may_fault = twins().any(|twin| twin.interface.may_fault);
        if !self.can_wait || !next.can_wait || may_fault || self.blocks > most_blocks {
            return 0;
        }
        // A thread adds to each.
        let threads = twins().map(|twin| twin.layout.threads().into());
        let most = threads.fold(MOST_COPIES.min(MOST_ATOMICS / self.blocks), u64::min);
        1 << (next.blocks / WAITERS_PER_COPY).min(most).max(1).ilog2()
    }
}
