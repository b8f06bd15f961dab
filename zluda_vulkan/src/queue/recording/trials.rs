//! Times the first replays of each form of a recording, on the device.

use crate::{gpu::Gpu, timestamp::Query};
use ash::vk;
use std::{sync::Arc, time::Instant};
use zluda_hal::{Reading, Result};

const ROUNDS: u32 = 3;

#[derive(Clone, Copy)]
pub enum Contender {
    Plain,
    Chained,
}

pub struct Trials {
    gpu: Arc<Gpu>,
    /// Two queries for each round of each contender. None is written twice.
    pool: vk::QueryPool,
    begun: [u32; 2],
}

impl Trials {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let count = 4 * ROUNDS;
        let pool = crate::timestamp::create_pool(gpu, count)?;
        // SAFETY: the pool is new.
        unsafe { gpu.raw.reset_query_pool(pool, 0, count) };
        Ok(Trials {
            gpu: gpu.clone(),
            pool,
            begun: [0; 2],
        })
    }

    /// Those for the start and the end of a replay, unless enough have been timed.
    pub fn next(&mut self, contender: Contender) -> Option<[Query; 2]> {
        let (pool, round) = (self.pool, self.begun[contender as usize]);
        self.begun[contender as usize] = ROUNDS.min(round + 1);
        let first = 2 * (contender as u32 * ROUNDS + round);
        (round < ROUNDS).then(|| [first, first + 1].map(|index| Query { pool, index }))
    }

    /// In nanoseconds, once all rounds have finished.
    pub fn best(&self, contender: Contender) -> Option<i64> {
        if self.begun[contender as usize] < ROUNDS {
            return None;
        }
        let (mut ticks, first) = ([0u64; 2 * ROUNDS as usize], 2 * contender as u32 * ROUNDS);
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: the queries are the pool's. Without waiting, one that is not ready is an error.
        (self.gpu.call(|raw| unsafe {
            raw.get_query_pool_results(self.pool, first, &mut ticks, flags)
        }))
        .ok()?;
        let sent = Instant::now();
        let rounds = ticks.as_chunks().0.iter().map(|round: &[u64; 2]| {
            let [start, end] = round.map(|ticks| Reading { ticks, sent });
            self.gpu.timer.nanoseconds_between(start, end)
        });
        rounds.min()
    }
}

impl Drop for Trials {
    fn drop(&mut self) {
        // SAFETY: queued work holds the recording, so there is none.
        (self.gpu).destroy(|device| unsafe { device.destroy_query_pool(self.pool, None) });
    }
}
