//! Graphs: work that is described once and launched many times.
//!
//! A [`Graph`] is what the program edits. Instantiating it sorts its nodes into a list, and a
//! launch gives that list to one stream. Backends hear which launches may overlap, and may record them.

mod allocations;
pub mod capture;
mod conditional;
mod dot;
mod edges;
mod executable;
mod kernel;
mod operation;
mod plan;
mod recapture;
mod replay;
mod update;
mod user_object;

pub use conditional::Conditional;
pub use edges::{Dependencies, EdgeData};
pub use executable::{Executable, Refusal};
pub use kernel::KernelCall;
pub use operation::{Fill, HostCall, Operation, Stated, Transfer};
pub use update::Mismatch;
pub use user_object::UserObject;

use crate::{
    Error, Handle, Result, ensure,
    handles::{Kind, Table},
    memory::Reservation,
    valid,
};
use conditional::Condition;
use cuda_types::CUgraphNodeType as Type;
use edges::Edges;
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, HashMap},
    ops::Deref,
    sync::{Arc, Weak},
};
use user_object::References;

static GRAPHS: Table<Graph> = Table::new(Kind::Graph);
/// Each node's graph and its id there.
static NODES: Table<(Weak<Graph>, u32)> = Table::new(Kind::Node);

pub struct Graph {
    pub handle: Handle,
    pub id: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Ids rise in the order of creation.
    nodes: BTreeMap<u32, Entry>,
    next_node: u32,
    owner: Owner,
    objects: References,
    conditions: Vec<Arc<Condition>>,
    /// By address, the memory that nodes allocate or free, and the node that has freed it.
    memory: BTreeMap<u64, (Arc<Reservation>, Option<u32>)>,
    /// It owns memory or conditions, so it cannot be copied, taken apart or instantiated twice.
    is_exclusive: bool,
    instance: Weak<Executable>,
    /// In a clone, the id of each node by its original's handle.
    originals: HashMap<Handle, u32>,
}

#[derive(Clone, Default)]
enum Owner {
    #[default]
    Program,
    Capture,
    Parent(Weak<Graph>),
}

struct Entry {
    handle: Handle,
    work: Work,
    inputs: Edges,
    outputs: Edges,
}

/// What a node does. `G` is how it holds the graphs inside it.
#[derive(Clone)]
pub enum Work<G = Inner> {
    Plain(Operation),
    Child(G),
    Conditional(Conditional, Vec<G>),
}

/// A graph that goes with the node that holds it.
pub struct Inner(Arc<Graph>);

#[derive(Clone)]
pub struct Node {
    pub graph: Arc<Graph>,
    pub id: u32,
}

/// To these functions, a bad handle is a bad value.
fn find<T>(table: &Table<T>, handle: Handle) -> Result<Arc<T>> {
    table.get(handle).map_err(|_| Error::INVALID_VALUE)
}

impl Graph {
    pub fn create() -> Result<Arc<Self>> {
        let (id, state) = (crate::unique_id() as u32, Mutex::default());
        Ok(GRAPHS.insert(|handle| Self { handle, id, state })?.1)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        find(&GRAPHS, handle)
    }

    pub fn destroy(&self) -> Result {
        match self.state.lock().owner {
            Owner::Program => {}
            Owner::Capture => return Err(Error::ILLEGAL_STATE),
            Owner::Parent(_) => return Err(Error::INVALID_VALUE),
        }
        GRAPHS.remove(self.handle, Error::INVALID_VALUE).map(drop)
    }

    pub fn add(self: &Arc<Self>, after: &Dependencies, work: Work) -> Result<Handle> {
        let inner = work.graphs().iter();
        let holds_exclusive = inner.clone().any(|graph| graph.state.lock().is_exclusive);
        let inner: Vec<_> = inner.map(|graph| graph.0.clone()).collect();
        let mut state = self.state.lock();
        let handle = self.insert(&mut state, after, work)?;
        state.is_exclusive |= holds_exclusive;
        drop(state);
        inner.iter().for_each(|graph| self.adopt(graph));
        Ok(handle)
    }

    fn insert(
        self: &Arc<Self>,
        state: &mut State,
        after: &Dependencies,
        work: Work,
    ) -> Result<Handle> {
        let inputs = self.check_inputs(state, after, work.kind())?;
        let id = state.next_node;
        let (handle, _) = NODES.insert(|_| (Arc::downgrade(self), id))?;
        state.next_node += 1;
        state.is_exclusive |= work.is_owned();
        state.nodes.insert(id, Entry::new(handle, work));
        for (from, data) in inputs {
            state.connect(from, id, data);
        }
        Ok(handle)
    }

    fn adopt(self: &Arc<Self>, inner: &Graph) {
        inner.state.lock().owner = Owner::Parent(Arc::downgrade(self));
    }

    /// This graph, its parent, and so on.
    fn lineage(self: &Arc<Self>) -> impl Iterator<Item = Arc<Self>> + use<> {
        std::iter::successors(Some(self.clone()), |graph| {
            match &graph.state.lock().owner {
                Owner::Parent(parent) => parent.upgrade(),
                _ => None,
            }
        })
    }

    /// A node's work that runs a copy of this graph.
    pub fn copied_as_child(&self) -> Result<Work> {
        Ok(Work::Child(Inner(self.duplicate()?)))
    }

    /// Adds a node that runs another graph, which the program gives up.
    pub fn add_moved_child(
        self: &Arc<Self>,
        after: &Dependencies,
        child: Arc<Self>,
    ) -> Result<Handle> {
        valid(matches!(child.state.lock().owner, Owner::Program))?;
        valid(self.lineage().all(|graph| graph.id != child.id))?;
        // Checked first, since a failure would destroy the child.
        self.check_inputs(&self.state.lock(), after, Type::GRAPH)?;
        self.add(after, Work::Child(Inner(child)))
    }

    pub fn duplicate(&self) -> Result<Arc<Self>> {
        let state = self.state.lock();
        ensure(!state.is_exclusive, Error::NOT_SUPPORTED)?;
        let clone = Self::create()?;
        let mut copy = State {
            next_node: state.next_node,
            objects: state.objects.clone(),
            ..State::default()
        };
        let copied = state.nodes.iter().try_for_each(|(&id, entry)| {
            let work = entry.work.map(|inner| inner.duplicate().map(Inner))?;
            work.graphs().iter().for_each(|inner| clone.adopt(inner));
            let (handle, _) = NODES.insert(|_| (Arc::downgrade(&clone), id))?;
            let (inputs, outputs) = (entry.inputs.clone(), entry.outputs.clone());
            copy.nodes.insert(
                id,
                Entry {
                    handle,
                    work,
                    inputs,
                    outputs,
                },
            );
            copy.originals.insert(entry.handle, id);
            Ok(())
        });
        *clone.state.lock() = copy;
        copied.inspect_err(|_| _ = clone.destroy()).map(|()| clone)
    }

    /// The node of this clone that was made from another graph's.
    pub fn counterpart(&self, original: Handle) -> Result<Handle> {
        let state = self.state.lock();
        let id = state.originals.get(&original).ok_or(Error::INVALID_VALUE)?;
        Ok(state.entry(*id)?.handle)
    }

    pub fn nodes(&self, only_roots: bool) -> Vec<Handle> {
        let state = self.state.lock();
        let wanted = state
            .nodes
            .values()
            .filter(|entry| !only_roots || entry.inputs.is_empty());
        wanted.map(|entry| entry.handle).collect()
    }
}

impl State {
    fn entry(&self, id: u32) -> Result<&Entry> {
        self.nodes.get(&id).ok_or(Error::INVALID_VALUE)
    }

    fn check_removable(&self) -> Result {
        ensure(!matches!(self.owner, Owner::Capture), Error::ILLEGAL_STATE)?;
        ensure(self.memory.is_empty(), Error::NOT_SUPPORTED)
    }
}

impl Node {
    pub fn find(handle: Handle) -> Result<Self> {
        let (graph, id) = &*find(&NODES, handle)?;
        let graph = graph.upgrade().ok_or(Error::INVALID_VALUE)?;
        Ok(Self { graph, id: *id })
    }

    pub fn destroy(self) -> Result {
        let mut state = self.graph.state.lock();
        state.check_removable()?;
        state.isolate(self.id)?;
        state.nodes.remove(&self.id);
        Ok(())
    }

    /// `look` must not use the node's graph.
    pub fn read<T>(&self, look: impl FnOnce(&Work) -> Result<T>) -> Result<T> {
        look(&self.graph.state.lock().entry(self.id)?.work)
    }

    /// Gives the node new parameters. A kernel keeps its attributes.
    pub fn set(&self, work: Work) -> Result {
        work.graphs()
            .iter()
            .for_each(|inner| self.graph.adopt(inner));
        self.edit(|old| old.succeeded_by(work))
    }

    /// `change` must not use the node's graph.
    pub fn edit(&self, change: impl FnOnce(&Work) -> Result<Work>) -> Result {
        let mut state = self.graph.state.lock();
        let entry = state.nodes.get_mut(&self.id).ok_or(Error::INVALID_VALUE)?;
        entry.work = change(&entry.work)?;
        Ok(())
    }
}

impl<G> Work<G> {
    pub fn kind(&self) -> Type {
        match self {
            Self::Plain(operation) => operation.kind(),
            Self::Child(_) => Type::GRAPH,
            Self::Conditional(..) => Type::CONDITIONAL,
        }
    }

    /// Whether it stands for memory or a condition, which only one executable graph can have.
    fn is_owned(&self) -> bool {
        matches!(
            self.kind(),
            Type::MEM_ALLOC | Type::MEM_FREE | Type::CONDITIONAL
        )
    }

    fn graphs(&self) -> &[G] {
        match self {
            Self::Plain(_) => &[],
            Self::Child(graph) => std::slice::from_ref(graph),
            Self::Conditional(_, bodies) => bodies,
        }
    }

    fn graphs_mut(&mut self) -> &mut [G] {
        match self {
            Self::Plain(_) => &mut [],
            Self::Child(graph) => std::slice::from_mut(graph),
            Self::Conditional(_, bodies) => bodies,
        }
    }

    /// The same work, with its graphs held in another way.
    fn map<H, E>(
        &self,
        mut convert: impl FnMut(&G) -> std::result::Result<H, E>,
    ) -> std::result::Result<Work<H>, E> {
        Ok(match self {
            Self::Plain(operation) => Work::Plain(operation.clone()),
            Self::Child(graph) => Work::Child(convert(graph)?),
            Self::Conditional(conditional, bodies) => Work::Conditional(
                conditional.clone(),
                bodies
                    .iter()
                    .map(convert)
                    .collect::<std::result::Result<_, E>>()?,
            ),
        })
    }

    fn succeeded_by(&self, new: Self) -> Result<Self> {
        valid(self.kind() == new.kind())?;
        match (self, new) {
            (Self::Plain(Operation::Kernel(old)), Self::Plain(Operation::Kernel(new))) => {
                Ok(Self::Plain(Operation::Kernel(new.with_attributes_of(old)?)))
            }
            (_, new) => Ok(new),
        }
    }
}

impl Entry {
    fn new(handle: Handle, work: Work) -> Self {
        let (inputs, outputs) = Default::default();
        Self {
            handle,
            work,
            inputs,
            outputs,
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let _ = NODES.remove(self.handle, Error::INVALID_VALUE);
    }
}

impl Deref for Inner {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.0
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let _ = GRAPHS.remove(self.handle, Error::INVALID_VALUE);
    }
}
