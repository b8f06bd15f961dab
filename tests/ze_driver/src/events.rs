//! Events: flags that a list sets and only the host clears.

use crate::boundary::{Array, Outcome, require};
use crate::devices::{Context, Device};
use crate::handles::{self, Object, exclusive};
use crate::progress;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::sync::Arc;
use zluda_ze_sys::*;

pub struct Pool {
    context: Arc<Context>,
    host_visible: bool,
    count: u32,
    creating: Mutex<()>,
    taken: Mutex<BTreeSet<u32>>,
}

pub struct Event {
    pool: Arc<Pool>,
    index: u32,
    /// Whether writes before the signal reach the host.
    flushes_to_host: bool,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    /// The device whose list is to signal the event, or has.
    pub signaller: Option<Arc<Device>>,
    pub signalled: bool,
    /// The queued commands that have yet to get past it.
    pub waiters: usize,
}

impl Object for Pool {
    type Opaque = _ze_event_pool_handle_t;
}

impl Object for Event {
    type Opaque = _ze_event_handle_t;
}

impl Event {
    pub fn context(&self) -> &Arc<Context> {
        &self.pool.context
    }

    /// `None` while there is reason to wait.
    pub fn poll(&self) -> Option<Outcome> {
        let state = self.state.lock();
        match state.signaller.as_ref()?.alive() {
            Ok(()) => state.signalled.then_some(Ok(())),
            lost => Some(lost),
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.pool.taken.lock().remove(&self.index);
    }
}

pub fn zeEventPoolCreate(
    context: Arc<Context>,
    desc: &ze_event_pool_desc_t,
    device_count: u32,
    devices: Array<ze_device_handle_t>,
    out: &mut ze_event_pool_handle_t,
) -> Outcome {
    for &device in devices.read(device_count as usize).unwrap_or_default() {
        context.admits(&*handles::get(device)?)?;
    }
    *out = handles::add(Pool {
        context,
        host_visible: desc.flags & ze_event_pool_flag_t::HOST_VISIBLE.0 != 0,
        count: desc.count,
        creating: Mutex::default(),
        taken: Mutex::default(),
    });
    Ok(())
}

pub fn zeEventPoolDestroy(pool: ze_event_pool_handle_t) -> Outcome {
    handles::destroy::<Pool>(pool)
}

pub fn zeEventCreate(
    pool: Arc<Pool>,
    desc: &ze_event_desc_t,
    out: &mut ze_event_handle_t,
) -> Outcome {
    let _creating = exclusive(&pool.creating)?;
    let is_free = desc.index < pool.count && pool.taken.lock().insert(desc.index);
    require(is_free, "the index is taken, or outside the pool")?;
    *out = handles::add(Event {
        pool: pool.clone(),
        index: desc.index,
        flushes_to_host: desc.signal & ze_event_scope_flag_t::HOST.0 != 0,
        state: Mutex::default(),
    });
    Ok(())
}

pub fn zeEventDestroy(event: ze_event_handle_t) -> Outcome {
    progress::change(|| handles::destroy::<Event>(event))
}

pub fn zeEventHostSynchronize(event: Arc<Event>, timeout: u64) -> Outcome {
    require(
        event.pool.host_visible && event.flushes_to_host,
        "the event's pool or signal scope leaves out the host",
    )?;
    progress::wait(timeout, || event.poll())
}

pub fn zeEventQueryStatus(event: Arc<Event>) -> Outcome {
    zeEventHostSynchronize(event, 0)
}

pub fn zeEventHostReset(event: Arc<Event>) -> Outcome {
    progress::change(|| {
        let mut state = event.state.lock();
        if let Some(device) = &state.signaller {
            device.alive()?;
            require(state.signalled, "a list has yet to signal the event")?;
        }
        require(state.waiters == 0, "a list has yet to get past the event")?;
        *state = State::default();
        Ok(())
    })
}
