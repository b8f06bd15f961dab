//! Orders a stream's brief launches without barriers, which take longer than such a launch does.
//!
//! In a chain, each launch runs its kernel's twin: the same code, after a wait until the queue's
//! counter shows that all blocks of the earlier launches have finished. A GPU that starts blocks in
//! the order of their launches never has one wait for a block that has not started.

use super::{buffers::Buffers, encoder::Encoder, work::Dispatch};
use crate::{pipeline::Pipeline, twins::Twins};
use std::sync::Arc;
use zluda_spirv::shader::Turn;

/// Waiting threads take room from other queues, and slow the counter down. This is an eighth of
/// what a multiprocessor holds.
const WAITING_THREADS: u64 = 256;
const MOST_SHARED_MEMORY: u32 = 2 << 10;

#[derive(Default)]
pub struct Turns {
    /// What the counter will hold after the launches recorded so far, once it has been zeroed.
    blocks: Option<u32>,
    /// For the worker to provide, since a warm launch must not allocate.
    pub wanted: Option<Arc<Twins>>,
    /// The threads of the chain that the last command belongs to.
    waiting: u64,
    /// What the last launch of the chain waits for.
    turn: u32,
}

impl Turns {
    /// Records the launch and gives true if it should be in a chain, given the launch that follows it.
    pub fn join(
        &mut self,
        encoder: &mut Encoder,
        launch: &Dispatch,
        params: &[u8],
        next: Option<&Dispatch>,
    ) -> bool {
        let (Some(twin), Some(counter)) = (
            self.choose(encoder, launch, next),
            encoder.buffers.turns.get(),
        ) else {
            return false;
        };
        if self.blocks.is_none() {
            encoder.zero(counter, counter.size);
        }
        if self.waiting + launch.threads()
            > WAITING_THREADS * u64::from(encoder.gpu.info.multiprocessors)
        {
            self.end_chain();
        }
        let (before, waits) = (self.blocks.unwrap_or(0), self.waiting > 0);
        if !launch.overlaps || !waits {
            self.turn = before;
        }
        self.waiting += launch.threads();
        self.blocks = Some(before.wrapping_add(launch.blocks() as u32));
        let turn = Turn {
            awaited: counter.address,
            signalled: counter.address,
            blocks_before: self.turn,
            stride: 0,
            awaited_copies: waits.into(),
            signalled_copies: 1,
        };
        // What it is beside may be of the chain before, which only a barrier ends.
        encoder.launch_twin(twin, launch.grid, turn, false, params);
        true
    }

    fn choose<'a>(
        &mut self,
        encoder: &Encoder,
        launch: &'a Dispatch,
        next: Option<&Dispatch>,
    ) -> Option<&'a Pipeline> {
        let twins = candidate(launch).filter(|_| !encoder.is_at_risk())?;
        // Beside a launch that follows a barrier, there is nothing to wait for.
        let starts_a_chain = !launch.overlaps && next.and_then(candidate).is_some();
        if self.waiting == 0 && !starts_a_chain {
            return None;
        }
        let Buffers { turns, .. } = encoder.buffers;
        let ready = twins.for_streams().filter(|_| turns.get().is_some());
        if ready.is_none() && twins.miss() {
            self.wanted = Some(twins.clone());
        }
        ready
    }

    pub fn end_chain(&mut self) {
        self.waiting = 0;
    }
}

fn candidate(launch: &Dispatch) -> Option<&Arc<Twins>> {
    let pipeline = &launch.pipeline;
    let is_light = launch.is_brief() && pipeline.layout.shared_size <= MOST_SHARED_MEMORY;
    (pipeline.twins.as_ref()).filter(|_| is_light && !pipeline.interface.may_fault)
}
