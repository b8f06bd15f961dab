//! Nests the blocks of a graph into `If`s and `Loop`s.
//!
//! Blocks are emitted in order, each inside the statement of its dominator. At any point each
//! lane is bound for exactly one later block, and a predicate per such block says which lanes
//! are. A block runs under its predicate, so lanes meet again at the first block that they share.

use super::{analysis::Shape, ssa::Edges, *};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// Beyond this depth a block's successors follow it instead of nesting inside it, which costs
/// some tests of predicates but keeps within every target's limits.
const MAX_DEPTH: usize = 48;

/// Where lanes are bound, by the target's rank.
type Pending = BTreeMap<u32, Edge>;
const FINISHED: u32 = u32::MAX;

#[derive(Clone)]
struct Edge {
    taken: Value,
    args: Vec<Value>,
}

pub fn structure(graph: &mut Graph, shape: &Shape, edges: Edges) {
    let mut structurer = Structurer {
        graph,
        shape,
        edges,
        inside: SecondaryMap::new(),
        after: SecondaryMap::new(),
    };
    for &block in shape.order[1..].iter().rev() {
        // A block that leaves loops follows the outermost of them.
        let mut owner = shape.dominator[block].unwrap_or(ENTRY);
        let mut list = &mut structurer.inside;
        let mut around = if shape.headers.contains(owner) {
            Some(owner)
        } else {
            shape.enclosing[owner]
        };
        while around != shape.enclosing[block]
            && let Some(header) = around
        {
            (owner, around, list) = (header, shape.enclosing[header], &mut structurer.after);
        }
        list[owner].push(block);
    }
    structurer.tree(ENTRY, Vec::new(), 0, &mut Vec::new());
}

struct Structurer<'a, 'b> {
    graph: &'a mut Graph<'b>,
    shape: &'a Shape,
    edges: Edges,
    /// The blocks emitted after a block and within its loop, last first.
    inside: SecondaryMap<BlockId, Vec<BlockId>>,
    /// The blocks emitted after a header's whole loop, last first.
    after: SecondaryMap<BlockId, Vec<BlockId>>,
}

impl Structurer<'_, '_> {
    /// Emits a block and those that it dominates. If they would nest too deep, the latter are
    /// added to `waiting` instead.
    fn tree(
        &mut self,
        block: BlockId,
        args: Vec<Value>,
        depth: usize,
        waiting: &mut Vec<BlockId>,
    ) -> Pending {
        let mut followers = Vec::new();
        let pending = self.node(block, args, depth, &mut followers);
        if depth >= MAX_DEPTH {
            waiting.append(&mut followers);
        }
        self.sequence(pending, followers, depth)
    }

    /// Emits one block, or the loop that it heads, and adds what follows it to `followers`.
    fn node(
        &mut self,
        block: BlockId,
        args: Vec<Value>,
        depth: usize,
        followers: &mut Vec<BlockId>,
    ) -> Pending {
        let b = self.graph.builder;
        let params: Vec<_> = self.edges.params[block]
            .iter()
            .map(|param| param.1)
            .collect();
        if !self.shape.headers.contains(block) {
            self.graph.aliases.extend(params.into_iter().zip(args));
            followers.append(&mut self.inside[block]);
            return self.block(block);
        }
        let (body, mut exits) = b.nested(|| {
            let (pending, inside) = (self.block(block), std::mem::take(&mut self.inside[block]));
            self.sequence(pending, inside, depth + 1)
        });
        let never = || Edge {
            taken: b.pred(false).value,
            args: params.clone(),
        };
        let Edge {
            taken: repeat,
            args: next,
        } = exits.remove(&self.shape.rank[block]).unwrap_or_else(never);
        b.push(Statement::Loop(Box::new(Loop {
            initial: args,
            params,
            body,
            repeat,
            next,
            yields: Vec::new(),
            results: Vec::new(),
        })));
        followers.append(&mut self.after[block]);
        self.settled(exits)
    }

    fn block(&mut self, id: BlockId) -> Pending {
        let b = self.graph.builder;
        let block = &mut self.graph.blocks[id];
        block.body.drain(..).for_each(|statement| b.push(statement));
        let always = b.pred(true).value;
        let conditions = match block.exit {
            Exit::Finish => {
                return Pending::from([(
                    FINISHED,
                    Edge {
                        taken: always,
                        args: Vec::new(),
                    },
                )]);
            }
            Exit::Jump(_) => vec![always],
            Exit::Branch(condition, _) => vec![condition, (!b.val(condition)).value],
        };
        let edges = conditions
            .into_iter()
            .zip(self.edges.args[id].drain(..))
            .map(|(taken, args)| Edge { taken, args });
        block
            .exit
            .targets()
            .iter()
            .map(|&target| self.shape.rank[target])
            .zip(edges)
            .collect()
    }

    /// Emits `followers`, which are sorted last first, each for the lanes that are bound for it.
    fn sequence(
        &mut self,
        mut pending: Pending,
        mut followers: Vec<BlockId>,
        depth: usize,
    ) -> Pending {
        let (b, rank) = (self.graph.builder, &self.shape.rank);
        while let Some(block) = followers.pop() {
            let Some(edge) = pending.remove(&rank[block]) else {
                continue;
            };
            let mut added = Vec::new();
            if pending.is_empty() {
                pending = self.node(block, edge.args, depth, &mut added);
            } else {
                let (body, taken) = b.nested(|| self.tree(block, edge.args, depth + 1, &mut added));
                // The other lanes get the other arm if they all go to one block, alone.
                let alternative = followers.last().filter(|&&next| {
                    pending.len() == 1
                        && pending.contains_key(&rank[next])
                        && !taken.contains_key(&rank[next])
                        && added.is_empty()
                });
                let mut otherwise = Vec::new();
                if let Some(&next) = alternative
                    && let Some((_, edge)) = pending.pop_first()
                {
                    followers.pop();
                    (otherwise, pending) =
                        b.nested(|| self.tree(next, edge.args, depth + 1, &mut added));
                    pending = self.join(edge.taken, [otherwise, body], pending, taken, false);
                } else {
                    pending = self.join(edge.taken, [body, otherwise], taken, pending, true);
                }
            }
            for block in added {
                let place = followers.partition_point(|&other| rank[other] > rank[block]);
                followers.insert(place, block);
            }
        }
        pending
    }

    /// Emits an `If`, and merges where its arms' lanes are bound. With `skipped`, the second
    /// arm is empty and `other` dates from before the `If`.
    fn join(
        &mut self,
        condition: Value,
        [then, otherwise]: [Vec<Statement>; 2],
        taken: Pending,
        other: Pending,
        skipped: bool,
    ) -> Pending {
        let b = self.graph.builder;
        let arm = |body| Arm {
            body,
            yields: Vec::new(),
        };
        let mut branch = If {
            condition,
            then: arm(then),
            otherwise: arm(otherwise),
            results: Vec::new(),
        };
        let mut merge = |x: Value, y: Value| {
            let result = b.fresh(b.val(x).ty()).value;
            branch.then.yields.push(x);
            branch.otherwise.yields.push(y);
            branch.results.push(result);
            result
        };
        let never = b.pred(false).value;
        let mut merged = other;
        if !skipped {
            let only_other = merged
                .iter_mut()
                .filter(|(target, _)| !taken.contains_key(target));
            only_other.for_each(|(_, edge)| edge.taken = merge(never, edge.taken));
        }
        for (target, Edge { taken, args }) in taken {
            let edge = match merged.remove(&target) {
                Some(other) => Edge {
                    taken: merge(taken, other.taken),
                    args: args
                        .into_iter()
                        .zip(other.args)
                        .map(|(x, y)| merge(x, y))
                        .collect(),
                },
                None => Edge {
                    taken: merge(taken, never),
                    args,
                },
            };
            merged.insert(target, edge);
        }
        b.push(Statement::If(Box::new(branch)));
        self.settled(merged)
    }

    /// With one place to go, every lane goes there.
    fn settled(&self, mut pending: Pending) -> Pending {
        if pending.len() == 1 {
            pending
                .values_mut()
                .for_each(|edge| edge.taken = self.graph.builder.pred(true).value);
        }
        pending
    }
}
