//! An instantiated graph.

use super::{
    Condition, Graph, Mismatch, Node, Type, Work, conditional, find, plan::*, replay::Replay,
    update,
};
use crate::{
    Error, Handle, Result, ensure,
    handles::{Kind, Table},
    memory::Reservation,
    stream::Stream,
    timeline::drop_after,
    valid,
};
use cuda_types::{CUgraphInstantiate_flags as Flags, CUgraphInstantiateResult as Cause};
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_hal::Point;

static EXECUTABLES: Table<Executable> = Table::new(Kind::Executable);

pub struct Executable {
    pub id: u32,
    pub flags: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    plan: Plan,
    replay: Replay,
    holdings: Holdings,
    /// The end of the last launch.
    last: Option<Point>,
}

/// What a plan and those inside it own, and launches in flight still need.
#[derive(Default)]
struct Holdings {
    /// In order, and whether it is allocated or freed.
    memory: Vec<(Arc<Reservation>, bool)>,
    conditions: Vec<Arc<Condition>>,
    objects: Vec<super::References>,
}

/// Why a graph cannot be instantiated.
pub struct Refusal {
    pub code: Error,
    pub cause: Cause,
    pub node: Handle,
}

impl From<Error> for Refusal {
    fn from(code: Error) -> Self {
        let (cause, node) = (Cause::ERROR, Handle::NULL);
        Self { code, cause, node }
    }
}

impl Executable {
    pub fn create(graph: &Graph, flags: u64) -> std::result::Result<Handle, Refusal> {
        let has = |flag: Flags| flags & u64::from(flag.0) != 0;
        valid(flags < u64::from(2 * Flags::USE_NODE_PRIORITY.0))?;
        valid(!has(Flags::AUTO_FREE_ON_LAUNCH) || !has(Flags::DEVICE_LAUNCH))?;
        let plan = Plan::new(graph)?;
        conditional::check(&plan)?;
        let mut state = State::default();
        state.plan = plan;
        state.take_stock();

        let mut source = graph.state.lock();
        ensure(
            !source.is_exclusive || source.instance.strong_count() == 0,
            Error::NOT_SUPPORTED,
        )?;
        let (handle, executable) = EXECUTABLES.insert(|_| Self {
            id: crate::unique_id() as u32,
            flags: flags & !u64::from(Flags::UPLOAD.0),
            state: Mutex::new(state),
        })?;
        source.instance = Arc::downgrade(&executable);
        Ok(handle)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        find(&EXECUTABLES, handle)
    }

    /// Returns at once. Launches in flight still run.
    pub fn destroy(handle: Handle) -> Result {
        Self::find(handle)?;
        EXECUTABLES.remove(handle, Error::INVALID_VALUE).map(drop)
    }

    /// A launch follows the one before, in whichever stream that was.
    pub fn launch(&self, stream: &Stream) -> Result {
        let state = &mut *self.state.lock();
        let frees_first = self.flags & u64::from(Flags::AUTO_FREE_ON_LAUNCH.0) != 0;
        Reservation::apply(&state.holdings.memory, frees_first)?;
        if let Some(last) = &state.last {
            stream.wait_for(last.clone())?;
        }
        let mut conditions = state.holdings.conditions.iter();
        let ran = (conditions.try_for_each(|condition| condition.reset(stream)))
            .and_then(|()| state.replay.run(&state.plan.steps, stream));
        state.last = Some(match ran {
            Ok(Some(count)) => stream.point(count),
            _ => stream.mark()?,
        });
        ran.map(drop)
    }

    pub fn update(&self, graph: &Graph) -> std::result::Result<(), Mismatch> {
        let new = Plan::new(graph).map_err(|_| Mismatch::default())?;
        let mut state = self.state.lock();
        update::plan(&mut state.plan, new)?;
        state.replay = Replay::default();
        state.take_stock();
        Ok(())
    }

    /// Changes later launches as if the node had held other work.
    pub fn set(&self, node: Handle, work: Work) -> Result {
        let work = work.map(|inner| Plan::new(inner).map(Arc::new));
        let work = work.map_err(|refusal| refusal.code)?;
        let is_child = matches!(work, Work::Child(_));
        self.with_step(node, |step| {
            valid(update::can_be_set(&step.work) && update::can_be_set(&work))?;
            let mut work = step.work.succeeded_by(work)?;
            let refusal = match work {
                Work::Child(_) => Error::GRAPH_EXEC_UPDATE_FAILURE,
                _ => Error::INVALID_VALUE,
            };
            update::fit(&step.work, &mut work, node).map_err(|_| refusal)?;
            step.work = work;
            Ok(())
        })?;
        // It may hold other user objects.
        if is_child {
            self.state.lock().take_stock();
        }
        Ok(())
    }

    /// Also gives the setting from before.
    pub fn enable(&self, node: Handle, enabled: Option<bool>) -> Result<bool> {
        self.with_step(node, |step| {
            valid(matches!(
                step.work.kind(),
                Type::KERNEL | Type::MEMCPY | Type::MEMSET
            ))?;
            let was_enabled = step.is_enabled;
            step.is_enabled = enabled.unwrap_or(was_enabled);
            Ok(was_enabled)
        })
    }

    fn with_step<T>(&self, node: Handle, action: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        Node::find(node)?;
        let mut state = self.state.lock();
        state.replay = Replay::default();
        action(state.plan.step_mut(node).ok_or(Error::INVALID_VALUE)?)
    }
}

impl State {
    /// Follows each change of the plan.
    fn take_stock(&mut self) {
        self.retire();
        self.plan.list_memory(&mut self.holdings.memory);
        self.plan.walk(&mut |plan| {
            self.holdings
                .conditions
                .extend(plan.conditions.iter().cloned());
            self.holdings
                .objects
                .extend((!plan.objects.is_empty()).then(|| plan.objects.clone()));
        });
    }

    fn retire(&mut self) {
        let held = std::mem::take(&mut self.holdings);
        let is_empty =
            held.memory.is_empty() && held.conditions.is_empty() && held.objects.is_empty();
        if let Some(last) = self.last.clone().filter(|_| !is_empty) {
            drop_after(last, held);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.retire();
    }
}
