//! Replaces variables by values, with parameters on the blocks where definitions meet.

use super::{analysis::Shape, *};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Edges {
    pub params: SecondaryMap<BlockId, Vec<(Var, Value)>>,
    /// For each of a block's targets, the values of its parameters.
    pub args: SecondaryMap<BlockId, Vec<Vec<Value>>>,
}

pub fn construct(graph: &mut Graph, shape: &Shape) -> Edges {
    let mut edges = Edges::default();
    place_params(graph, shape, &mut edges);
    let mut children = SecondaryMap::<_, Vec<_>>::new();
    for &block in &shape.order[1..] {
        children[shape.dominator[block].unwrap_or(ENTRY)].push(block);
    }
    let undefined = graph
        .vars
        .values()
        .map(|&ty| graph.builder.undefined(ty).value);
    let mut current: PrimaryMap<Var, Value> = undefined.collect();
    // A walk down the dominator tree, each step with the length of the undo log at its parent.
    let mut undo = Vec::new();
    let mut steps = vec![(ENTRY, 0)];
    while let Some((id, kept)) = steps.pop() {
        undo.drain(kept..)
            .rev()
            .for_each(|(var, old)| current[var] = old);
        let block = &graph.blocks[id];
        for &(var, param) in &edges.params[id] {
            undo.push((var, std::mem::replace(&mut current[var], param)));
        }
        graph.aliases.extend(
            block
                .reads
                .iter()
                .map(|(&var, &stand_in)| (stand_in, current[var])),
        );
        for (&var, &value) in &block.writes {
            // Following copies now keeps chains of aliases short.
            let value = graph.aliases.get(&value).copied().unwrap_or(value);
            undo.push((var, std::mem::replace(&mut current[var], value)));
        }
        let args = |&target: &BlockId| {
            edges.params[target]
                .iter()
                .map(|&(var, _)| current[var])
                .collect()
        };
        edges.args[id] = block.exit.targets().iter().map(args).collect();
        steps.extend(children[id].iter().map(|&child| (child, undo.len())));
    }
    edges
}

/// A variable gets a parameter on each block of its writers' iterated dominance frontier that
/// may still read it.
fn place_params(graph: &Graph, shape: &Shape, edges: &mut Edges) {
    let mut frontier = SecondaryMap::<_, Vec<BlockId>>::new();
    let mut writers = SecondaryMap::<Var, Vec<BlockId>>::new();
    let mut readers = SecondaryMap::<Var, Vec<BlockId>>::new();
    for &block in &shape.order {
        for &from in &shape.predecessors[block] {
            let mut runner = from;
            while Some(runner) != shape.dominator[block] && frontier[runner].last() != Some(&block)
            {
                frontier[runner].push(block);
                runner = shape.dominator[runner].unwrap_or(ENTRY);
            }
        }
        graph.blocks[block]
            .writes
            .keys()
            .for_each(|&var| writers[var].push(block));
        graph.blocks[block]
            .reads
            .keys()
            .for_each(|&var| readers[var].push(block));
    }
    for (var, writers) in writers.iter() {
        if writers.iter().all(|&writer| frontier[writer].is_empty()) {
            continue;
        }
        let live = graph.live_blocks(var, &readers[var], |block| &shape.predecessors[block]);
        let mut placed = FxHashSet::default();
        let mut pending = writers.clone();
        while let Some(block) = pending.pop() {
            for &join in &frontier[block] {
                if live.contains(&join) && placed.insert(join) {
                    edges.params[join].push((var, graph.builder.fresh(graph.vars[var]).value));
                    pending.push(join);
                }
            }
        }
    }
}

impl Graph<'_> {
    /// The blocks at whose start the variable's value may still be read.
    pub fn live_blocks<'a>(
        &self,
        var: Var,
        readers: &[BlockId],
        predecessors: impl Fn(BlockId) -> &'a [BlockId],
    ) -> FxHashSet<BlockId> {
        let mut live: FxHashSet<_> = readers.iter().copied().collect();
        let mut pending = readers.to_vec();
        while let Some(block) = pending.pop() {
            let passes_on = |from: &&BlockId| {
                !self.blocks[**from].writes.contains_key(&var) && live.insert(**from)
            };
            pending.extend(predecessors(block).iter().filter(passes_on));
        }
        live
    }
}
