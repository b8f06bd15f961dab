//! Timestamps, each a slot in a query pool.

use crate::gpu::Gpu;
use ash::vk;
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_hal::{Result, ours};

const POOL_SIZE: u32 = 256;

#[derive(Clone, Copy)]
pub struct Query {
    pub pool: vk::QueryPool,
    pub index: u32,
}

pub struct Timestamps {
    gpu: Arc<Gpu>,
    slots: Mutex<Slots>,
}

#[derive(Default)]
struct Slots {
    pools: Vec<vk::QueryPool>,
    free: Vec<Query>,
}

pub struct Timestamp {
    owner: Arc<Timestamps>,
    pub query: Query,
}

impl Timestamps {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Timestamps {
            gpu: gpu.clone(),
            slots: Mutex::default(),
        }
    }

    pub fn create(self: &Arc<Self>) -> Result<Timestamp> {
        let mut slots = self.slots.lock();
        loop {
            if let Some(query) = slots.free.pop() {
                return Ok(Timestamp {
                    owner: self.clone(),
                    query,
                });
            }
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(POOL_SIZE);
            // SAFETY: `info` is complete.
            let pool = self
                .gpu
                .call(|raw| unsafe { raw.create_query_pool(&info, None) })?;
            slots.pools.push(pool);
            slots
                .free
                .extend((0..POOL_SIZE).map(|index| Query { pool, index }));
        }
    }
}

impl Drop for Timestamps {
    fn drop(&mut self) {
        for &pool in &self.slots.get_mut().pools {
            // SAFETY: pending commands hold their timestamps, which hold us.
            self.gpu
                .destroy(|raw| unsafe { raw.destroy_query_pool(pool, None) });
        }
    }
}

impl zluda_hal::Timestamp for Timestamp {
    fn nanoseconds_since(&self, start: &dyn zluda_hal::Timestamp) -> Result<i64> {
        let start = ours::<Self>(start).nanoseconds()?;
        Ok(self.nanoseconds()?.wrapping_sub(start) as i64)
    }
}

impl Timestamp {
    fn nanoseconds(&self) -> Result<u64> {
        let (gpu, Query { pool, index }) = (&self.owner.gpu, self.query);
        let mut ticks = [0u64];
        // SAFETY: the command that wrote the query has completed.
        gpu.call(|raw| unsafe {
            raw.get_query_pool_results(pool, index, &mut ticks, vk::QueryResultFlags::TYPE_64)
        })?;
        // In fixed point, since a count of nanoseconds since 1970 has more bits than an `f64`.
        let period = (f64::from(gpu.limits.timestamp_period) * 2f64.powi(32)) as u128;
        Ok(((u128::from(ticks[0]) * period) >> 32) as u64)
    }
}

impl Drop for Timestamp {
    fn drop(&mut self) {
        self.owner.slots.lock().free.push(self.query);
    }
}
