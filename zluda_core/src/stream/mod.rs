//! Streams are timelines: each counts the work given to its queue.

mod attributes;
mod joining;
mod legacy;
mod words;

pub(crate) use legacy::LegacyOrder;
pub use words::Words;

use crate::{
    Error, Handle, Result,
    context::{Context, ContextCell},
    graph::capture,
    handles::{Kind, Table},
    memory::Allocation,
    thread,
    timeline::{Borrowed, Points, is_past},
    valid,
};
use attributes::Attributes;
use cuda_types::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream_flags};
use legacy::Blocking;
use parking_lot::Mutex;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};
use zluda_hal::{Command, Launch, Point, Recording, Timestamp};

static STREAMS: Table<Stream> = Table::new(Kind::Stream);

/// What the null handle means to an entry point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultStream {
    Legacy,
    PerThread,
}

enum Role {
    Legacy,
    /// Takes turns with the legacy stream.
    Blocking(Arc<Blocking>),
    NonBlocking,
}

pub struct Stream {
    pub id: u64,
    pub context: Arc<Context>,
    pub(crate) timeline: Borrowed,
    role: Role,
    attributes: Mutex<Attributes>,
    pub(crate) has_been_captured: AtomicBool,
    /// What its work was given before the program could free it; see [`Self::run_aside`].
    pub(crate) held: Vec<Arc<Allocation>>,
}

impl Stream {
    pub fn create(context: Arc<Context>, flags: u32, priority: i32) -> Result<Handle> {
        valid(flags <= CUstream_flags::NON_BLOCKING.0)?;
        let stream = Self::new(context, flags == CUstream_flags::DEFAULT.0)?;
        stream.attributes.lock().set_priority(priority);
        Ok(STREAMS.insert(|_| stream)?.0)
    }

    /// Returns at once. Work that the stream has been given still runs.
    pub fn destroy(handle: Handle) -> Result {
        STREAMS.get(handle)?.context.check()?;
        let device = STREAMS
            .remove(handle, Error::INVALID_HANDLE)?
            .context
            .device;
        device.timelines.tidy();
        Ok(())
    }

    /// The stream that a handle names, for work that cannot be captured.
    pub fn find(default: DefaultStream, handle: Handle) -> Result<Arc<Self>> {
        let stream = Self::find_any(default, handle)?;
        capture::spoil(&stream, Error::STREAM_CAPTURE_UNSUPPORTED).map(|()| stream)
    }

    /// The stream that a handle names, if its context can be used. It may be being captured.
    pub fn find_any(default: DefaultStream, handle: Handle) -> Result<Arc<Self>> {
        let stream = match (handle.0, default) {
            (0, DefaultStream::Legacy) | (CU_STREAM_LEGACY, _) => {
                ContextCell::with_current(ContextCell::legacy_stream)?
            }
            (0, DefaultStream::PerThread) | (CU_STREAM_PER_THREAD, _) => Self::per_thread()?,
            _ => STREAMS.get(handle)?,
        };
        stream.context.check()?;
        Ok(stream)
    }

    fn per_thread() -> Result<Arc<Self>> {
        let context = Context::current()?;
        thread::with(|thread| {
            if let Some(known) = thread
                .streams
                .iter()
                .find(|known| known.context.id == context.id)
            {
                return Ok(known.clone());
            }
            thread.streams.retain(|known| !known.context.is_destroyed());
            let stream = Arc::new(Self::new(context, true)?);
            thread.streams.push(stream.clone());
            Ok(stream)
        })
    }

    /// A stream that waits for none of the program's work, and that the context does not wait for.
    pub(crate) fn aside(context: &Arc<Context>) -> Result<Self> {
        const NO_CONTEXT: u64 = 0;
        let device = context.device;
        let timeline = device.timelines.borrow(&*device.backend, NO_CONTEXT)?;
        Ok(Self::with_role(
            context.clone(),
            timeline,
            Role::NonBlocking,
        ))
    }

    /// A stream for what the driver does on the program's behalf, as part of the context's work.
    pub(crate) fn internal(context: &Arc<Context>) -> Result<Self> {
        Self::new(context.clone(), false)
    }

    pub(crate) fn legacy(context: Arc<Context>, timeline: Borrowed) -> Self {
        Self::with_role(context, timeline, Role::Legacy)
    }

    fn new(context: Arc<Context>, blocking: bool) -> Result<Self> {
        let timeline = context.borrow_timeline()?;
        let role = match blocking {
            true => Role::Blocking(context.legacy_order.enlist(timeline.queue.clone())),
            false => Role::NonBlocking,
        };
        Ok(Self::with_role(context, timeline, role))
    }

    fn with_role(context: Arc<Context>, timeline: Borrowed, role: Role) -> Self {
        Self {
            id: crate::unique_id(),
            context,
            timeline,
            role,
            attributes: Mutex::default(),
            has_been_captured: false.into(),
            held: Vec::new(),
        }
    }

    pub fn is_legacy(&self) -> bool {
        matches!(self.role, Role::Legacy)
    }

    pub fn flags(&self) -> u32 {
        match self.role {
            Role::NonBlocking => CUstream_flags::NON_BLOCKING.0,
            Role::Legacy | Role::Blocking(_) => CUstream_flags::DEFAULT.0,
        }
    }

    /// Enqueues a command behind all that it has to follow, and returns its count.
    pub(crate) fn submit(&self, command: Command) -> Result<u64> {
        self.in_order(|| self.timeline.queue.submit(command))
    }

    pub(crate) fn submit_beside(&self, launch: Launch) -> Result<u64> {
        self.in_order(|| self.timeline.queue.submit_beside(launch))
    }

    pub(crate) fn replay(&self, recording: &Arc<dyn Recording>) -> Result<u64> {
        self.in_order(|| self.timeline.queue.replay(recording))
    }

    /// Lends the vendor's stream to one of its libraries, which tells whether all went well.
    pub fn call_native(&self, call: impl FnOnce(usize) -> bool + Send + 'static) -> Result {
        let refusal = || zluda_hal::Error::Backend("a vendor's library refused its work".into());
        let work = move |stream| call(stream).then_some(()).ok_or_else(refusal);
        self.in_order(|| self.timeline.queue.submit_native(Box::new(work)))
            .map(drop)
    }

    /// Has the queue take the time, and gives that command's count.
    pub(crate) fn stamp(&self) -> Result<(u64, Arc<dyn Timestamp>)> {
        let device = self.context.device;
        let timestamp = device.timestamps.take(device)?;
        Ok((self.submit(Command::Timestamp(&timestamp))?, timestamp))
    }

    /// The point that a command submitted now would start at.
    pub(crate) fn mark(&self) -> Result<Point> {
        let count = self.in_order(|| Ok(self.timeline.queue.submitted()))?;
        Ok(self.point(count))
    }

    /// The same for what only has to be released then. A queue need not cut a batch short for it.
    pub(crate) fn mark_loosely(&self) -> Result<Point> {
        let count = self.in_order(|| Ok(self.timeline.queue.submitted_so_far()))?;
        Ok(self.point(count))
    }

    pub(crate) fn point(&self, count: u64) -> Point {
        Point {
            queue: self.timeline.queue.clone(),
            count,
        }
    }

    fn in_order(&self, submit: impl FnOnce() -> zluda_hal::Result<u64>) -> Result<u64> {
        let order = &self.context.legacy_order;
        self.context.device.observe(match &self.role {
            Role::Legacy => order.follow_blocking_streams().and_then(|()| submit()),
            Role::Blocking(blocking) => order.follow_legacy_stream(blocking, submit),
            Role::NonBlocking => submit(),
        })
    }

    /// Holds later work until a point of any queue is reached, without blocking the host.
    pub(crate) fn wait_for(&self, point: Point) -> Result {
        let is_own = Arc::ptr_eq(&point.queue, &self.timeline.queue);
        if is_own || is_past(&point) {
            return Ok(());
        }
        self.submit(Command::Wait(point)).map(drop)
    }

    /// Runs a function of the program in stream order, and tells it of any fault before it.
    pub fn call_host(&self, function: impl FnOnce(Result) + Send + 'static) -> Result {
        let context = self.context.clone();
        let call = move |status| {
            let status = context.conclude(status);
            thread::run_host_function(|| function(status));
        };
        self.submit(Command::Host(Box::new(call))).map(drop)
    }

    /// Holds the stream while `work` drives another in a context, which nothing else can hold up.
    /// It has no caller to tell, so its error sticks to the device. It can use the memory at those
    /// addresses, even if the program has by then freed that in the stream's order.
    pub(crate) fn run_aside(
        &self,
        context: Arc<Context>,
        addresses: Vec<u64>,
        work: impl FnOnce(&Self) -> Result + Send + 'static,
    ) -> Result {
        let held = addresses
            .into_iter()
            .filter_map(|it| self.find_memory(it))
            .collect();
        self.call_host(move |status| {
            let device = context.device;
            let result = status.and_then(|()| {
                let mut aside = Self::aside(&context)?;
                aside.held = held;
                crate::contain(|| work(&aside))
            });
            if let Err(error) = result
                && !context.is_destroyed()
            {
                device.fail(error);
            }
        })
    }

    pub(crate) fn find_memory(&self, address: u64) -> Option<Arc<Allocation>> {
        let has_it = |it: &&Arc<Allocation>| address.wrapping_sub(it.address) < it.size;
        let held = self.held.iter().find(has_it).cloned();
        held.or_else(|| crate::memory::find(address))
    }

    /// What the stream counts as its work. The legacy stream counts the blocking streams' too.
    fn ends(&self) -> Points {
        match self.role {
            Role::Legacy => self.context.legacy_order.all_ends(),
            _ => smallvec::smallvec![self.timeline.end()],
        }
    }

    /// All that a command submitted now would have to follow.
    pub(crate) fn predecessors(&self) -> Points {
        let mut ends = self.ends();
        if let Role::Blocking(_) = self.role {
            ends.push(self.context.legacy_order.legacy_end());
        }
        ends
    }

    pub fn query(&self) -> Result {
        self.context.query(&self.ends())
    }

    pub fn synchronize(&self) -> Result {
        self.context.wait_all(&self.ends())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.has_been_captured.load(Relaxed) {
            capture::abandon(|stream, _| stream == self.id);
        }
    }
}

pub(crate) fn remove_all(context: &Context) {
    STREAMS.remove_where(Error::CONTEXT_IS_DESTROYED, |stream| {
        stream.context.id == context.id
    });
}
