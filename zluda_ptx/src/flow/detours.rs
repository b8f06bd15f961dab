//! Keeps variables from riding through a dispatcher for threads that have no more use for them.
//!
//! A dispatcher can go on anywhere, so all that is live at any of its targets seems live on every
//! edge into it. Merging those edges would then cost their number times that of the variables.

use super::{BlockId, Graph, Var};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

impl Graph<'_> {
    /// Each detour is a block that jumps to a dispatcher, and the block where its threads go on.
    /// Only detours lead there, and the dispatcher itself does not touch `vars`.
    pub fn forget_on_detours(&mut self, detours: &FxHashMap<BlockId, BlockId>, vars: &[Var]) {
        let ends: FxHashSet<_> = detours.values().collect();
        let mut predecessors = SecondaryMap::<_, Vec<_>>::new();
        let mut readers = SecondaryMap::<_, Vec<_>>::new();
        for (id, block) in &self.blocks {
            let direct = block
                .exit
                .targets()
                .iter()
                .filter(|target| !ends.contains(target));
            match detours.get(&id) {
                Some(&end) => predecessors[end].push(id),
                None => direct.for_each(|&target| predecessors[target].push(id)),
            }
            block.reads.keys().for_each(|&var| readers[var].push(id));
        }
        for &var in vars {
            let live = self.live_blocks(var, &readers[var], |block| &predecessors[block]);
            if live.iter().any(|block| ends.contains(block)) {
                let undefined = self.builder.undefined(self.vars[var]).value;
                for (&start, _) in detours.iter().filter(|(_, end)| !live.contains(end)) {
                    self.blocks[start].writes.insert(var, undefined);
                }
            }
        }
    }
}
