//! Gives every loop a single entry. A loop with several gets a new header, which jumps on to
//! the one that a variable names. No code is duplicated.

use super::{
    analysis::{postorder, reachable},
    *,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

pub fn reduce(graph: &mut Graph) {
    let (order, mut predecessors) = reachable(&graph.blocks);
    let mut regions = vec![order];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(graph, &predecessors, &region) {
            let members: FxHashSet<_> = cycle.iter().copied().collect();
            let is_entry = |block: &BlockId| {
                predecessors[*block]
                    .iter()
                    .any(|from| !members.contains(from))
            };
            let mut entries: Vec<_> = cycle.iter().copied().filter(is_entry).collect();
            entries.sort_unstable();
            // Without its entries, what is left of a loop holds only the loops inside it.
            cycle.retain(|block| entries.binary_search(block).is_err());
            if entries.len() > 1 {
                add_header(graph, &entries, &mut predecessors);
            }
            regions.push(cycle);
        }
    }
}

/// The strongly connected parts of a region that have more than one block.
fn cycles(
    graph: &Graph,
    predecessors: &SecondaryMap<BlockId, Vec<BlockId>>,
    region: &[BlockId],
) -> Vec<Vec<BlockId>> {
    let mut unseen: FxHashSet<_> = region.iter().copied().collect();
    let mut unassigned = unseen.clone();
    let order = postorder(
        region.iter().copied(),
        |block| graph.blocks[block].exit.targets(),
        |block| unseen.remove(&block),
    );
    let part = |root| {
        postorder(
            [root],
            |block| &predecessors[block],
            |block| unassigned.remove(&block),
        )
    };
    order
        .into_iter()
        .rev()
        .map(part)
        .filter(|part| part.len() > 1)
        .collect()
}

fn add_header(
    graph: &mut Graph,
    entries: &[BlockId],
    predecessors: &mut SecondaryMap<BlockId, Vec<BlockId>>,
) {
    let choice = graph.vars.push(Type::I32);
    let header = graph.new_block();
    for (index, &entry) in (0..).zip(entries) {
        // A block shared by edges from inside and outside would be another entry.
        for from in std::mem::replace(&mut predecessors[entry], vec![header]) {
            graph.current = graph.new_block();
            let targets = graph.blocks[from].exit.targets_mut().iter_mut();
            targets
                .filter(|target| **target == entry)
                .for_each(|target| *target = graph.current);
            graph.write(choice, graph.builder.i32(index));
            graph.close(Exit::Jump(header), header);
        }
    }
    let index = graph.read(choice);
    graph.switch(index, entries);
}
