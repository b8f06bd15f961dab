//! What a context handle names, and each thread's stack of them.

use super::Context;
use crate::{
    Error, Handle, Result,
    device::Device,
    ensure,
    handles::{Kind, Table},
    stream::{LegacyOrder, Stream},
    thread, valid,
};
use cuda_types::{CUctx_flags, CUdevice};
use parking_lot::RwLock;
use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

static CELLS: Table<ContextCell> = Table::new(Kind::Context);

/// Holds a context or nothing. A cell can be current while it is empty: a primary context's before
/// it is retained or after a reset, and another's once it has been destroyed from elsewhere.
pub struct ContextCell {
    pub handle: Handle,
    pub device: CUdevice,
    is_primary: bool,
    /// The context's legacy stream, which leads to the context.
    legacy: RwLock<Option<Arc<Stream>>>,
    flags: AtomicU32,
    /// The count that `cuCtxAttach` and `cuCtxDetach` keep.
    users: AtomicU32,
    /// Its handle is no longer valid.
    is_destroyed: AtomicBool,
}

impl ContextCell {
    pub(super) fn empty(device: CUdevice, is_primary: bool) -> Result<Arc<Self>> {
        let (_, cell) = CELLS.insert(|handle| Self {
            handle,
            device,
            is_primary,
            legacy: RwLock::new(None),
            flags: 0.into(),
            users: 1.into(),
            is_destroyed: false.into(),
        })?;
        Ok(cell)
    }

    /// Creates a context and makes it current.
    pub fn create(device: &'static Device, flags: u32) -> Result<Handle> {
        check_flags(flags)?;
        let cell = Self::empty(device.ordinal, false)?;
        let handle = cell.handle;
        if let Err(error) = cell.activate(flags) {
            CELLS.remove(handle, Error::INVALID_HANDLE)?;
            return Err(error);
        }
        cell.push();
        Ok(handle)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        CELLS.get(handle).map_err(|error| match error {
            Error::INVALID_HANDLE => Error::INVALID_CONTEXT,
            other => other,
        })
    }

    /// Also finds a destroyed context that is still on the thread's stack, so that code which
    /// saves and restores the current context keeps working.
    pub fn find_to_push(handle: Handle) -> Result<Arc<Self>> {
        let is_wanted =
            |cell: &mut Arc<Self>| cell.handle == handle && !cell.is_destroyed.load(Relaxed);
        if let Some(cell) = thread::with(|thread| thread.popped.take_if(is_wanted)) {
            return Ok(cell);
        }
        Self::find(handle).or_else(|error| {
            thread::with(|thread| {
                thread
                    .contexts
                    .iter()
                    .find(|cell| cell.handle == handle)
                    .cloned()
            })
            .ok_or(error)
        })
    }

    pub fn find_or_current(handle: Handle) -> Result<Arc<Self>> {
        match handle {
            Handle::NULL => Self::current().ok_or(Error::INVALID_CONTEXT),
            _ => Self::find(handle),
        }
    }

    pub fn current() -> Option<Arc<Self>> {
        thread::with(|thread| thread.contexts.last().cloned())
    }

    /// Cheaper than [`Self::current`]. `action` must not re-enter the driver.
    pub fn with_current<T>(action: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        thread::with(|thread| action(thread.contexts.last().ok_or(Error::INVALID_CONTEXT)?))
    }

    pub fn push(self: Arc<Self>) {
        thread::with(|thread| thread.contexts.push(self));
    }

    pub fn pop() -> Option<Handle> {
        thread::with(|thread| {
            thread.popped = thread.contexts.pop();
            thread.popped.as_ref().map(|cell| cell.handle)
        })
    }

    /// Looks at the context, even if its device has faulted.
    pub fn peek<T>(&self, look: impl FnOnce(&Arc<Context>) -> T) -> Result<T> {
        let legacy = self.legacy.read();
        Ok(look(
            &legacy.as_ref().ok_or(Error::CONTEXT_IS_DESTROYED)?.context,
        ))
    }

    pub fn context(&self) -> Result<Arc<Context>> {
        self.peek(|context| context.check().map(|()| context.clone()))?
    }

    pub(crate) fn legacy_stream(&self) -> Result<Arc<Stream>> {
        self.legacy
            .read()
            .clone()
            .ok_or(Error::CONTEXT_IS_DESTROYED)
    }

    pub fn is_active(&self) -> bool {
        self.legacy.read().is_some()
    }

    pub fn flags(&self) -> u32 {
        self.flags.load(Relaxed)
    }

    /// `MAP_HOST` stays as it was at creation.
    pub fn set_flags(&self, flags: u32) -> Result {
        check_flags(flags)?;
        let fixed = CUctx_flags::MAP_HOST.0;
        self.flags
            .store(flags & !fixed | self.flags() & fixed, Relaxed);
        Ok(())
    }

    /// Destroys a context that was created, and pops it if it is current.
    pub fn destroy(&self) -> Result {
        ensure(!self.is_primary, Error::INVALID_CONTEXT)?;
        self.release_attachments();
        CELLS.remove(self.handle, Error::CONTEXT_IS_DESTROYED)?;
        self.is_destroyed.store(true, Relaxed);
        self.deactivate();
        thread::with(|thread| thread.contexts.pop_if(|top| top.handle == self.handle));
        Ok(())
    }

    pub fn attach(&self) -> Result<Handle> {
        self.context()?;
        self.users.fetch_add(1, Relaxed);
        Ok(self.handle)
    }

    /// Only the current context can be detached from.
    pub fn detach(&self) -> Result {
        Self::with_current(|current| {
            ensure(current.handle == self.handle, Error::INVALID_CONTEXT)
        })?;
        if !self.is_primary && self.users.fetch_sub(1, Relaxed) == 1 {
            self.destroy()?;
        }
        Ok(())
    }

    pub(super) fn activate(&self, flags: u32) -> Result {
        let device = Device::find(self.device)?;
        device.check()?;
        let id = crate::unique_id();
        let timeline = device.timelines.borrow(&*device.backend, id)?;
        let order = LegacyOrder::new(timeline.queue.clone());
        let context = Arc::new(Context::new(self.handle, device, order, id));
        self.flags.store(flags, Relaxed);
        *self.legacy.write() = Some(Arc::new(Stream::legacy(context, timeline)));
        Ok(())
    }

    /// Comes before [`Self::deactivate`], since the destructors may still use the context.
    pub(super) fn release_attachments(&self) {
        if let Ok(context) = self.peek(Arc::clone) {
            context.attachments.release();
        }
    }

    pub(super) fn deactivate(&self) {
        self.flags.store(0, Relaxed);
        let Some(legacy) = self.legacy.write().take() else {
            return;
        };
        let device = legacy.context.device;
        legacy.context.destroy();
        drop(legacy);
        device.trim();
    }
}

pub(super) fn check_flags(flags: u32) -> Result {
    let scheduling = flags & CUctx_flags::SCHED_MASK.0;
    valid(flags <= CUctx_flags::FLAGS_MASK.0 && scheduling.count_ones() <= 1)
}
