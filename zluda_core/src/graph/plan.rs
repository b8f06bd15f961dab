//! A graph's nodes in an order in which they can run.

use super::{Condition, Graph, Operation, References, Refusal, State, Work};
use crate::{Error, Handle, Result, memory::Reservation, stream::Stream};
use cuda_types::CUgraphInstantiateResult as Cause;
use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    sync::Arc,
};

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The index of each node's step.
    pub positions: HashMap<Handle, usize>,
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
    pub inputs: Vec<usize>,
    pub is_enabled: bool,
}

impl Plan {
    pub fn new(graph: &Graph) -> std::result::Result<Self, Refusal> {
        let state = graph.state.lock();
        let mut plan = Self {
            objects: state.objects.clone(),
            conditions: state.conditions.clone(),
            ..Self::default()
        };
        let position = |plan: &Self, id| plan.positions[&state.nodes[&id].handle];
        for id in sorted(&state)? {
            let entry = &state.nodes[&id];
            let step = Step {
                node: entry.handle,
                work: entry.work.map(|inner| Self::new(inner).map(Arc::new))?,
                inputs: entry
                    .inputs
                    .iter()
                    .map(|edge| position(&plan, edge.node))
                    .collect(),
                is_enabled: true,
            };
            plan.positions.insert(entry.handle, plan.steps.len());
            plan.steps.push(step);
        }
        let sinks = state
            .nodes
            .iter()
            .filter(|(_, entry)| entry.outputs.is_empty());
        plan.sinks = sinks.map(|(&id, _)| position(&plan, id)).collect();
        Ok(plan)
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
        if let Some(&index) = self.positions.get(&node) {
            return Some(&mut self.steps[index]);
        }
        let mut inner = self.steps.iter_mut().flat_map(|step| match &mut step.work {
            Work::Plain(_) => &mut [],
            Work::Child(plan) => std::slice::from_mut(plan),
            Work::Conditional(_, plans) => &mut plans[..],
        });
        inner.find_map(|plan| Arc::make_mut(plan).step_mut(node))
    }

    /// Gives the count of the last command, where that costs nothing to find out.
    pub fn run(&self, stream: &Stream) -> Result<Option<u64>> {
        let mut steps = self.steps.iter().filter(|step| step.is_enabled);
        steps.try_fold(None, |_, step| match &step.work {
            Work::Plain(operation) => operation.run(stream),
            Work::Child(plan) => plan.run(stream),
            Work::Conditional(conditional, bodies) => {
                conditional.run(bodies, stream).map(|()| None)
            }
        })
    }
}

/// The oldest node that is ready goes first, so a captured graph runs in the order of its calls.
fn sorted(state: &State) -> std::result::Result<Vec<u32>, Refusal> {
    let inputs = state
        .nodes
        .iter()
        .map(|(&id, entry)| (id, entry.inputs.len()));
    let mut waiting: HashMap<_, _> = inputs.clone().collect();
    let mut ready: BinaryHeap<_> = inputs
        .filter(|node| node.1 == 0)
        .map(|node| Reverse(node.0))
        .collect();
    let mut order = Vec::new();
    while let Some(Reverse(id)) = ready.pop() {
        order.push(id);
        for edge in &state.nodes[&id].outputs {
            let left = waiting.entry(edge.node).or_default();
            *left -= 1;
            ready.extend((*left == 0).then_some(Reverse(edge.node)));
        }
    }
    match state.nodes.iter().find(|(id, _)| waiting[id] > 0) {
        None => Ok(order),
        Some((_, entry)) => Err(Refusal {
            code: Error::INVALID_VALUE,
            cause: Cause::INVALID_STRUCTURE,
            node: entry.handle,
        }),
    }
}
