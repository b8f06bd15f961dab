//! Order, dominators and loops of a graph.

use super::{Block, BlockId, ENTRY};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

pub type Blocks = PrimaryMap<BlockId, Block>;

/// The blocks that `roots` reach through `follow`ed edges, in postorder.
pub fn postorder<'a>(
    roots: impl IntoIterator<Item = BlockId>,
    edges: impl Fn(BlockId) -> &'a [BlockId],
    mut enter: impl FnMut(BlockId) -> bool,
) -> Vec<BlockId> {
    let mut order = Vec::new();
    for root in roots {
        let mut path = Vec::from_iter(enter(root).then(|| (root, edges(root).iter())));
        while let Some((block, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if enter(next) => path.push((next, edges(next).iter())),
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
    }
    order
}

/// The reachable blocks in reverse postorder, and their predecessors.
pub fn reachable(blocks: &Blocks) -> (Vec<BlockId>, SecondaryMap<BlockId, Vec<BlockId>>) {
    let mut seen = EntitySet::new();
    let mut order = postorder(
        [ENTRY],
        |block| blocks[block].exit.targets(),
        |block| seen.insert(block),
    );
    order.reverse();
    let mut predecessors = SecondaryMap::<_, Vec<_>>::new();
    for &block in &order {
        blocks[block]
            .exit
            .targets()
            .iter()
            .for_each(|&target| predecessors[target].push(block));
    }
    (order, predecessors)
}

/// Facts about a graph in which every loop has one entry.
pub struct Shape {
    /// Reverse postorder: only a loop's back edges go to an earlier block.
    pub order: Vec<BlockId>,
    pub rank: SecondaryMap<BlockId, u32>,
    pub predecessors: SecondaryMap<BlockId, Vec<BlockId>>,
    pub dominator: SecondaryMap<BlockId, Option<BlockId>>,
    pub headers: EntitySet<BlockId>,
    /// The header of the innermost loop around a block. For a header, of the next loop out.
    pub enclosing: SecondaryMap<BlockId, Option<BlockId>>,
}

impl Shape {
    pub fn of(blocks: &Blocks) -> Shape {
        let (order, predecessors) = reachable(blocks);
        let mut rank = SecondaryMap::new();
        (0..)
            .zip(&order)
            .for_each(|(index, &block)| rank[block] = index);
        let mut shape = Shape {
            order,
            rank,
            predecessors,
            dominator: SecondaryMap::new(),
            headers: EntitySet::new(),
            enclosing: SecondaryMap::new(),
        };
        shape.find_dominators();
        shape.find_loops();
        shape
    }

    /// Back edges cannot change dominators here, so one pass is enough.
    fn find_dominators(&mut self) {
        for &block in &self.order {
            let forward = self.predecessors[block]
                .iter()
                .rev()
                .filter(|&&from| self.rank[from] < self.rank[block]);
            self.dominator[block] = forward.copied().reduce(|mut x, mut y| {
                while x != y {
                    let later = if self.rank[x] > self.rank[y] {
                        &mut x
                    } else {
                        &mut y
                    };
                    *later = self.dominator[*later].unwrap_or(ENTRY);
                }
                x
            });
        }
    }

    fn find_loops(&mut self) {
        for &header in self.order.iter().rev() {
            let latches = self.predecessors[header]
                .iter()
                .filter(|&&from| self.rank[from] >= self.rank[header]);
            let mut inside: Vec<_> = latches.copied().collect();
            if !inside.is_empty() {
                self.headers.insert(header);
            }
            while let Some(mut block) = inside.pop() {
                while let Some(outer) = self.enclosing[block] {
                    block = outer;
                }
                if block != header {
                    self.enclosing[block] = Some(header);
                    inside.extend(&self.predecessors[block]);
                }
            }
        }
    }
}
