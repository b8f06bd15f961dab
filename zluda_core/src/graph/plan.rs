//! A graph's nodes in an order in which they can run.

use super::{Condition, Edges, Entry, Graph, Operation, References, Refusal, State, Work};
use crate::{Error, Handle, Result, launch::Order, memory::Reservation, stream::Stream};
use cuda_types::CUgraphInstantiateResult as Cause;
use rustc_hash::FxHashMap;
use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    sync::{Arc, OnceLock},
};

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The index of each node's step, once one has been looked for.
    positions: OnceLock<FxHashMap<Handle, usize>>,
    /// The steps that none follows, oldest node first.
    pub sinks: Vec<usize>,
    pub objects: References,
    pub conditions: Vec<Arc<Condition>>,
}

#[derive(Clone)]
pub(super) struct Step {
    pub node: Handle,
    pub work: Work<Arc<Plan>>,
    /// Earlier steps.
    pub inputs: Edges<usize>,
    /// Steps of one rank are neighbours, and none depends on another.
    pub rank: usize,
    pub is_enabled: bool,
}

impl Plan {
    pub fn new(graph: &Graph) -> std::result::Result<Self, Refusal> {
        let state = graph.state.lock();
        let nodes = Nodes::of(&state);
        let mut positions = vec![0; nodes.entries.len()];
        let mut steps = Vec::with_capacity(positions.len());
        for (rank, node) in nodes.ranked(nodes.sorted()?) {
            let entry = nodes.entries[node];
            positions[node] = steps.len();
            steps.push(Step {
                node: entry.handle,
                work: entry.work.map(|inner| Self::new(inner).map(Arc::new))?,
                inputs: nodes
                    .ends(&entry.inputs)
                    .map(|input| positions[input])
                    .collect(),
                rank,
                is_enabled: true,
            });
        }
        let all = nodes.entries.iter().zip(positions);
        let sinks = all.filter(|(entry, _)| entry.outputs.is_empty());
        Ok(Self {
            steps,
            positions: OnceLock::new(),
            sinks: sinks.map(|(_, position)| position).collect(),
            objects: state.objects.clone(),
            conditions: state.conditions.clone(),
        })
    }

    /// Calls `visit` with this plan and all that are inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let inner = self.steps.iter().flat_map(|step| step.work.graphs());
        inner.for_each(|plan| plan.walk(visit));
    }

    /// Appends each piece of memory that a launch allocates or frees, and whether it allocates.
    pub fn list_memory(&self, list: &mut Vec<(Arc<Reservation>, bool)>) {
        for step in &self.steps {
            match &step.work {
                Work::Plain(Operation::Allocate(memory, _)) => list.push((memory.clone(), true)),
                Work::Plain(Operation::Free(memory)) => list.push((memory.clone(), false)),
                work => work.graphs().iter().for_each(|plan| plan.list_memory(list)),
            }
        }
    }

    /// The step of a node of this graph or of one inside it.
    pub fn step_mut(&mut self, node: Handle) -> Option<&mut Step> {
        let list = || self.steps.iter().map(|step| step.node).zip(0..).collect();
        if let Some(&index) = self.positions.get_or_init(list).get(&node) {
            return Some(&mut self.steps[index]);
        }
        let mut inner = self
            .steps
            .iter_mut()
            .flat_map(|step| step.work.graphs_mut());
        inner.find_map(|plan| Arc::make_mut(plan).step_mut(node))
    }

    /// Gives the count of the last command, where that costs nothing to find out.
    pub fn run(&self, stream: &Stream) -> Result<Option<u64>> {
        run(&self.steps, stream)
    }
}

/// As [`Plan::run`], for some of its steps.
pub(super) fn run(steps: &[Step], stream: &Stream) -> Result<Option<u64>> {
    ordered(steps).try_fold(None, |_, (_, work, order)| match work {
        Work::Plain(operation) => operation.run(stream, order),
        Work::Child(plan) => plan.run(stream),
        Work::Conditional(conditional, bodies) => conditional.run(bodies, stream).map(|()| None),
    })
}

/// The index and the work of each enabled step, and how it relates to the one before.
pub(super) fn ordered(steps: &[Step]) -> impl Iterator<Item = (usize, &Work<Arc<Plan>>, Order)> {
    let mut last_rank = None;
    let enabled = steps.iter().enumerate().filter(|(_, step)| step.is_enabled);
    enabled.map(
        move |(index, step)| match last_rank.replace(step.rank) == Some(step.rank) {
            true => (index, &step.work, Order::Beside),
            false => (index, &step.work, Order::After),
        },
    )
}

/// A graph's nodes, numbered from 0 in the order of their creation.
struct Nodes<'a> {
    entries: Vec<&'a Entry>,
    ids: Vec<u32>,
}

impl<'a> Nodes<'a> {
    fn of(state: &'a State) -> Self {
        let (ids, entries) = state.nodes.iter().unzip();
        Self { entries, ids }
    }

    fn ends(&self, edges: &Edges) -> impl Iterator<Item = usize> {
        // A node's number is its id, unless older ones have been destroyed.
        edges
            .iter()
            .map(|edge| match self.ids.get(edge.node as usize) {
                Some(&id) if id == edge.node => id as usize,
                _ => self.ids.partition_point(|&id| id < edge.node),
            })
    }

    /// The oldest node that is ready goes first, which for a captured graph is the order of its calls.
    fn sorted(&self) -> std::result::Result<Vec<usize>, Refusal> {
        let mut waiting: Vec<_> = self.entries.iter().map(|it| it.inputs.len()).collect();
        let roots = (0..waiting.len()).filter(|&node| waiting[node] == 0);
        let mut ready: BinaryHeap<_> = roots.map(Reverse).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for output in self.ends(&self.entries[node].outputs) {
                waiting[output] -= 1;
                ready.extend((waiting[output] == 0).then_some(Reverse(output)));
            }
        }
        match waiting.iter().position(|&inputs| inputs > 0) {
            None => Ok(order),
            Some(stuck) => Err(Refusal {
                code: Error::INVALID_VALUE,
                cause: Cause::INVALID_STRUCTURE,
                node: self.entries[stuck].handle,
            }),
        }
    }

    /// Where kernels follow one another, moves each up to the earliest rank that its edges allow.
    fn ranked(&self, order: Vec<usize>) -> Vec<(usize, usize)> {
        let mut ranks = vec![0; order.len()];
        let (mut earliest, mut unused) = (0, 0);
        let rank = |node: usize| {
            let entry = self.entries[node];
            ranks[node] = match &entry.work {
                Work::Plain(Operation::Kernel(call)) if !call.shape.cooperative => {
                    let after = self.ends(&entry.inputs).map(|input| ranks[input] + 1);
                    after.fold(earliest, usize::max)
                }
                _ => {
                    earliest = unused + 1;
                    unused
                }
            };
            unused = unused.max(ranks[node] + 1);
            (ranks[node], node)
        };
        let mut ranked: Vec<_> = order.into_iter().map(rank).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked
    }
}
