//! Spreads a range of work over the cores.
//!
//! A queue's own thread always takes part in its job, so a queue advances even while the helpers
//! are all stuck in another queue's kernel.

use super::{
    wakeup::{Progress, lock},
    worker::Worker,
};
use crate::host::cores;
use std::{
    ops::Range,
    sync::{
        LazyLock, Mutex, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering::*},
    },
};
use zluda_hal::{Error, Result};

type Task<'a> = &'a (dyn Fn(&mut Worker, Range<u64>) -> Result<()> + Sync);

struct Job<'a> {
    task: Task<'a>,
    next: AtomicU64,
    end: u64,
    largest_share: u64,
    helpers: AtomicUsize,
    failure: OnceLock<Error>,
}

impl Job<'_> {
    /// Shares go out in rising order, so an item may wait for an earlier one. They shrink toward
    /// the end, so that all threads finish together.
    fn claim(&self) -> Option<Range<u64>> {
        let share =
            |start: u64| ((self.end - start) / (4 * cores() as u64)).clamp(1, self.largest_share);
        let step = |start| (start < self.end).then(|| start + share(start));
        let start = self.next.fetch_update(Relaxed, Relaxed, step).ok()?;
        Some(start..start + share(start))
    }

    fn work(&self, worker: &mut Worker) {
        while let Some(items) = self.claim() {
            if let Err(error) = (self.task)(worker, items) {
                self.next.store(self.end, Relaxed);
                self.failure.get_or_init(|| error);
            }
        }
    }
}

#[derive(Default)]
struct Pool {
    /// Each job really lives only as long as its `spread` call.
    jobs: Mutex<Vec<&'static Job<'static>>>,
    /// The number of helpers.
    size: AtomicU64,
    posted: Progress,
    /// Advances when the last helper leaves a job.
    deserted: Progress,
}

static POOL: LazyLock<&Pool> = LazyLock::new(|| {
    let pool = Pool::new();
    // Fewer helpers only make for slower jobs.
    if let Err(error) = pool.grow(cores() as u64 - 1) {
        tracing::warn!("{error}");
    }
    pool
});

/// Idle pools that serve one job at a time.
static CREWS: Mutex<Vec<&Pool>> = Mutex::new(Vec::new());

impl Pool {
    fn new() -> &'static Self {
        Box::leak(Box::new(Pool {
            jobs: Mutex::new(Vec::with_capacity(64)),
            ..Pool::default()
        }))
    }

    fn grow(&'static self, size: u64) -> Result<()> {
        while self.size.load(Relaxed) < size {
            Worker::spawn("zluda-helper", |worker| self.help(worker))?;
            self.size.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    fn run(
        &self,
        worker: &mut Worker,
        items: Range<u64>,
        largest_share: u64,
        task: Task,
    ) -> Result<()> {
        let job = Job {
            task,
            next: AtomicU64::new(items.start),
            end: items.end,
            largest_share,
            helpers: AtomicUsize::new(0),
            failure: OnceLock::new(),
        };
        // SAFETY: `withdraw` returns only when no other thread has the job or can get it.
        let posted = unsafe { std::mem::transmute::<&Job<'_>, &'static Job<'static>>(&job) };
        lock(&self.jobs).push(posted);
        self.posted.advance();
        job.work(worker);
        self.withdraw(&job);
        job.failure.into_inner().map_or(Ok(()), Err)
    }

    fn help(&self, worker: &mut Worker) {
        loop {
            let seen = self.posted.get();
            while let Some(job) = self.join() {
                job.work(worker);
                // The job may be gone as soon as the count drops.
                if job.helpers.fetch_sub(1, SeqCst) == 1 {
                    self.deserted.advance();
                }
            }
            self.posted.wait_for(seen + 1);
        }
    }

    fn join(&self) -> Option<&Job<'_>> {
        let jobs = lock(&self.jobs);
        let job = jobs.iter().find(|job| job.next.load(Relaxed) < job.end)?;
        job.helpers.fetch_add(1, SeqCst);
        Some(job)
    }

    fn withdraw(&self, job: &Job<'_>) {
        lock(&self.jobs).retain(|&other| !std::ptr::addr_eq(other, job));
        loop {
            let seen = self.deserted.get();
            if job.helpers.load(SeqCst) == 0 {
                return;
            }
            self.deserted.wait_for(seen + 1);
        }
    }
}

/// Runs `task`, which does not panic, on all of `items`, at most `largest_share` at a time.
/// Stops early at a failure.
pub fn spread(
    worker: &mut Worker,
    items: Range<u64>,
    largest_share: u64,
    task: Task,
) -> Result<()> {
    if items.end - items.start == 1 {
        return task(worker, items);
    }
    POOL.run(worker, items, largest_share, task)
}

/// Runs `task` on each of `count` items with a thread for each, so that any may wait for any other.
pub fn all_at_once(worker: &mut Worker, count: u64, task: Task) -> Result<()> {
    let crew = lock(&CREWS).pop().unwrap_or_else(Pool::new);
    let result = (crew.grow(count - 1)).and_then(|()| crew.run(worker, 0..count, 1, task));
    lock(&CREWS).push(crew);
    result
}
