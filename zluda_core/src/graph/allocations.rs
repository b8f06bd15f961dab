//! The nodes that allocate and free memory.

use super::{Dependencies, Graph, Operation, Type, Work};
use crate::{Handle, Result, device::Device, memory::Reservation, valid};
use std::sync::Arc;

impl Graph {
    /// Gives the node and the address. That may be one which an earlier node has freed.
    pub fn add_allocation(
        self: &Arc<Self>,
        after: &Dependencies,
        device: &'static Device,
        size: u64,
    ) -> Result<(Handle, u64)> {
        valid(size > 0)?;
        let mut state = self.state.lock();
        let inputs = self.check_inputs(&state, after, Type::MEM_ALLOC)?;
        let freed = state.memory.values().filter_map(|(memory, freer)| {
            Some((memory, (*freer)?)).filter(|_| memory.serves(self.id, device, size))
        });
        let reused = freed.max_by_key(|&(_, freer)| freer).filter(|&(_, freer)| {
            let inputs = inputs.iter().map(|input| input.0);
            state.ancestors(inputs, freer).contains(&freer)
        });
        let memory = match reused {
            Some((memory, _)) => memory.clone(),
            None => Reservation::new(self.id, device, size)?,
        };
        let work = Work::Plain(Operation::Allocate(memory.clone(), size));
        let node = self.insert(&mut state, after, work)?;
        let address = memory.address;
        state.memory.insert(address, (memory, None));
        Ok((node, address))
    }

    pub fn add_free(self: &Arc<Self>, after: &Dependencies, address: u64) -> Result<Handle> {
        let memory = Reservation::find(address)?;
        let mut state = self.state.lock();
        valid(!matches!(state.memory.get(&address), Some((_, Some(_)))))?;
        let id = state.next_node;
        let node = self.insert(
            &mut state,
            after,
            Work::Plain(Operation::Free(memory.clone())),
        )?;
        state.memory.insert(address, (memory, Some(id)));
        Ok(node)
    }
}
