//! A device's queues, which streams borrow.
//!
//! A queue outlives its stream until its work is done, and then serves the next stream. Its count
//! only grows, so the points that events hold stay meaningful.

use crate::{Result, error::from_backend, memory::Staged};
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;
use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::*},
    },
};
use zluda_hal::{Command, Point, Queue};

/// How many unused queues a device keeps.
const SPARE_QUEUES: usize = 8;

pub(crate) type Points = SmallVec<[Point; 8]>;

pub(crate) struct Timeline {
    pub queue: Arc<dyn Queue>,
    pub staged: Mutex<Staged>,
    /// The id of the context that used the queue last.
    context: AtomicU64,
    borrowed: AtomicBool,
}

impl Timeline {
    /// The point after everything submitted so far.
    pub fn end(&self) -> Point {
        Point {
            queue: self.queue.clone(),
            count: self.queue.submitted(),
        }
    }

    fn is_idle(&self) -> bool {
        self.queue.reached(self.queue.submitted()) == Ok(true)
    }

    fn is_spare(&self) -> bool {
        !self.borrowed.load(Acquire) && self.is_idle()
    }
}

pub(crate) struct Borrowed(Arc<Timeline>);

impl Deref for Borrowed {
    type Target = Timeline;

    fn deref(&self) -> &Timeline {
        &self.0
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        self.0.borrowed.store(false, Release);
    }
}

#[derive(Default)]
pub(crate) struct Timelines(RwLock<Vec<Arc<Timeline>>>);

impl Timelines {
    pub fn borrow(&self, device: &dyn zluda_hal::Device, context: u64) -> Result<Borrowed> {
        let mut all = self.0.write();
        if let Some(spare) = all.iter().find(|timeline| timeline.is_spare()) {
            spare.borrowed.store(true, Relaxed);
            spare.context.store(context, Relaxed);
            return Ok(Borrowed(spare.clone()));
        }
        let timeline = Arc::new(Timeline {
            queue: device.create_queue().map_err(from_backend)?,
            staged: Mutex::default(),
            context: context.into(),
            borrowed: true.into(),
        });
        all.push(timeline.clone());
        Ok(Borrowed(timeline))
    }

    /// The ends of a context's queues, those of its destroyed streams included.
    pub fn ends(&self, context: u64) -> Points {
        let all = self.0.read();
        let own = all
            .iter()
            .filter(|timeline| timeline.context.load(Relaxed) == context);
        own.map(|timeline| timeline.end()).collect()
    }

    /// The queues of a context's live streams.
    pub fn borrowed_queues(&self, context: u64) -> Vec<Arc<dyn Queue>> {
        let all = self.0.read();
        let own = all.iter().filter(|timeline| {
            timeline.context.load(Relaxed) == context && timeline.borrowed.load(Acquire)
        });
        own.map(|timeline| timeline.queue.clone()).collect()
    }

    /// The fault of any queue that has one.
    pub fn health(&self) -> zluda_hal::Result<()> {
        self.0
            .read()
            .iter()
            .try_for_each(|timeline| timeline.queue.reached(0).map(drop))
    }

    /// Whether nothing is running. A queue that has faulted runs nothing.
    pub fn are_idle(&self) -> bool {
        let all = self.0.read();
        all.iter()
            .all(|timeline| timeline.queue.reached(timeline.queue.submitted()) != Ok(false))
    }

    /// Releases the staging memory of finished copies, and the queues that are not worth keeping.
    pub fn trim(&self) {
        let mut all = self.0.write();
        let mut spares = 0;
        let surplus = all.extract_if(.., |timeline| {
            if !timeline.is_spare() {
                return false;
            }
            timeline.staged.lock().release_finished(&*timeline.queue);
            spares += 1;
            spares > SPARE_QUEUES
        });
        let surplus: Vec<_> = surplus.collect();
        // Dropping a queue may join a thread, which other streams need not wait for.
        drop(all);
        drop(surplus);
    }
}

/// Whether the work before a point has finished, without a fault.
pub(crate) fn is_past(point: &Point) -> bool {
    point.queue.reached(point.count) == Ok(true)
}

/// Holds a queue's later commands until a point is reached.
pub(crate) fn follow(follower: &dyn Queue, point: Point) -> zluda_hal::Result<()> {
    if !is_past(&point) {
        follower.submit(Command::Wait(point))?;
    }
    Ok(())
}

/// Keeps something until the work before a point has finished or failed.
pub(crate) fn drop_after(point: Point, kept: impl Send + 'static) {
    if point.queue.reached(point.count) == Ok(false) {
        crate::thread::in_background(move || {
            let _ = point.queue.wait(point.count);
            drop(kept);
        });
    }
}
