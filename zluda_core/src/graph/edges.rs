//! The dependencies among a graph's nodes.

use super::{Graph, NODES, Node, State, Type, find};
use crate::{Handle, Result, valid};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The bytes of `CUgraphEdgeData`. They can only let a kernel start early, which none does here.
pub type EdgeData = [u8; 8];

/// Most nodes have one or two on each side.
pub(super) type Edges<T = Edge> = SmallVec<[T; 2]>;

/// Two arrays of one length, as programs pass and receive them.
#[derive(Clone, Default)]
pub struct Dependencies {
    pub nodes: Vec<Handle>,
    pub data: Vec<EdgeData>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The node at the other end.
    pub node: u32,
    data: EdgeData,
}

impl Dependencies {
    pub fn iter(&self) -> impl Iterator<Item = (Handle, EdgeData)> {
        self.nodes.iter().copied().zip(self.data.iter().copied())
    }

    /// Adds those of the others that are not here yet.
    pub(super) fn merge(&mut self, others: &Self) {
        let mut known: FxHashSet<_> = self.nodes.iter().copied().collect();
        for (node, data) in others.iter().filter(|&(node, _)| known.insert(node)) {
            self.nodes.push(node);
            self.data.push(data);
        }
    }
}

impl FromIterator<(Handle, EdgeData)> for Dependencies {
    fn from_iter<I: IntoIterator<Item = (Handle, EdgeData)>>(edges: I) -> Self {
        let (nodes, data) = edges.into_iter().unzip();
        Self { nodes, data }
    }
}

fn check_data(data: EdgeData, from: Type, to: Type) -> Result {
    let [from_port, to_port, kind, reserved @ ..] = data;
    valid(to_port == 0 && reserved == [0; 5])?;
    valid(match (kind, from_port) {
        (0, 0) => true,
        (0, 2) => from == Type::KERNEL,
        (1, 0..=2) => from == Type::KERNEL && to == Type::KERNEL,
        _ => false,
    })
}

impl Graph {
    pub(super) fn id_of(&self, node: Handle) -> Result<u32> {
        let (graph, id) = &*find(&NODES, node)?;
        valid(std::ptr::eq(graph.as_ptr(), self)).map(|()| *id)
    }

    /// The edges that a new node of some kind would get.
    pub(super) fn check_inputs(
        &self,
        state: &State,
        after: &Dependencies,
        kind: Type,
    ) -> Result<Edges<(u32, EdgeData)>> {
        let mut seen = FxHashSet::default();
        let check = |(node, data)| {
            let id = self.id_of(node)?;
            valid(after.nodes.len() == 1 || seen.insert(id))?;
            check_data(data, state.entry(id)?.work.kind(), kind).map(|()| (id, data))
        };
        after.iter().map(check).collect()
    }

    /// Adds an edge from each of some nodes to its counterpart in `to`, or none if any is wrong.
    pub fn connect(&self, from: &Dependencies, to: &[Handle]) -> Result {
        let mut state = self.state.lock();
        for (from, to, data) in self.ends(from, to, |from, to, data| {
            check_data(
                data,
                state.entry(from)?.work.kind(),
                state.entry(to)?.work.kind(),
            )?;
            valid(from != to && state.edge(from, to)?.is_none())
        })? {
            state.connect(from, to, data);
        }
        Ok(())
    }

    pub fn disconnect(&self, from: &Dependencies, to: &[Handle]) -> Result {
        let mut state = self.state.lock();
        state.check_removable()?;
        let exists = |from, to, data| valid(state.edge(from, to)? == Some(data));
        for (from, to, _) in self.ends(from, to, exists)? {
            state.disconnect(from, to);
        }
        Ok(())
    }

    fn ends(
        &self,
        from: &Dependencies,
        to: &[Handle],
        check: impl Fn(u32, u32, EdgeData) -> Result,
    ) -> Result<Vec<(u32, u32, EdgeData)>> {
        let mut seen = FxHashSet::default();
        let resolve = |((from, data), &to)| {
            let (from, to) = (self.id_of(from)?, self.id_of(to)?);
            valid(seen.insert((from, to)))?;
            check(from, to, data).map(|()| (from, to, data))
        };
        from.iter().zip(to).map(resolve).collect()
    }

    /// Where each edge starts and ends.
    pub fn edges(&self) -> (Dependencies, Vec<Handle>) {
        let state = self.state.lock();
        let edges = state.nodes.values().flat_map(|from| {
            let ends = |edge: &Edge| ((from.handle, edge.data), state.nodes[&edge.node].handle);
            from.outputs.iter().map(ends)
        });
        let (starts, ends): (Vec<_>, _) = edges.unzip();
        (starts.into_iter().collect(), ends)
    }
}

impl Node {
    pub fn dependencies(&self) -> Result<Dependencies> {
        let state = self.graph.state.lock();
        Ok(state.far_ends(&state.entry(self.id)?.inputs))
    }

    pub fn dependents(&self) -> Result<Dependencies> {
        let state = self.graph.state.lock();
        Ok(state.far_ends(&state.entry(self.id)?.outputs))
    }
}

impl State {
    fn far_ends(&self, edges: &[Edge]) -> Dependencies {
        let end = |edge: &Edge| (self.nodes[&edge.node].handle, edge.data);
        edges.iter().map(end).collect()
    }

    fn edge(&self, from: u32, to: u32) -> Result<Option<EdgeData>> {
        let (outputs, inputs) = (&self.entry(from)?.outputs, &self.entry(to)?.inputs);
        let (edges, other) = if outputs.len() < inputs.len() {
            (outputs, to)
        } else {
            (inputs, from)
        };
        Ok(edges
            .iter()
            .find(|edge| edge.node == other)
            .map(|edge| edge.data))
    }

    pub(super) fn connect(&mut self, from: u32, to: u32, data: EdgeData) {
        let edge = |node| Edge { node, data };
        self.nodes
            .entry(from)
            .and_modify(|entry| entry.outputs.push(edge(to)));
        self.nodes
            .entry(to)
            .and_modify(|entry| entry.inputs.push(edge(from)));
    }

    fn disconnect(&mut self, from: u32, to: u32) {
        self.nodes
            .entry(from)
            .and_modify(|entry| entry.outputs.retain(|edge| edge.node != to));
        self.nodes
            .entry(to)
            .and_modify(|entry| entry.inputs.retain(|edge| edge.node != from));
    }

    pub(super) fn isolate(&mut self, id: u32) -> Result {
        let entry = self.entry(id)?;
        let inputs = entry.inputs.iter().map(|edge| (edge.node, id));
        let edges: Vec<_> = inputs
            .chain(entry.outputs.iter().map(|edge| (id, edge.node)))
            .collect();
        edges
            .into_iter()
            .for_each(|(from, to)| self.disconnect(from, to));
        Ok(())
    }

    /// The nodes themselves and all that they depend on, looking at none older than `oldest`.
    pub(super) fn ancestors(
        &self,
        nodes: impl IntoIterator<Item = u32>,
        oldest: u32,
    ) -> FxHashSet<u32> {
        let (mut pending, mut found) = (Vec::from_iter(nodes), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if id >= oldest
                && found.insert(id)
                && let Some(entry) = self.nodes.get(&id)
            {
                pending.extend(entry.inputs.iter().map(|edge| edge.node));
            }
        }
        found
    }
}
