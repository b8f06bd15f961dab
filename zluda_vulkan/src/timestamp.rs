//! Timestamps, each a slot in a query pool.

use crate::gpu::Gpu;
use ash::vk;
use parking_lot::Mutex;
use std::{sync::Arc, time::Instant};
use zluda_hal::{Reading, Result, ours};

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
    query: Query,
    sent: Mutex<Option<Instant>>,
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
                    sent: Mutex::default(),
                });
            }
            let pool = create_pool(&self.gpu, POOL_SIZE)?;
            slots.pools.push(pool);
            slots
                .free
                .extend((0..POOL_SIZE).map(|index| Query { pool, index }));
        }
    }
}

pub fn create_pool(gpu: &Gpu, size: u32) -> Result<vk::QueryPool> {
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::TIMESTAMP)
        .query_count(size);
    // SAFETY: `info` is complete.
    gpu.call(|raw| unsafe { raw.create_query_pool(&info, None) })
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
        let (start, end) = (ours::<Self>(start).reading()?, self.reading()?);
        Ok(self.owner.gpu.timer.nanoseconds_between(start, end))
    }
}

impl Timestamp {
    /// Gives the query for a command to write.
    pub fn send(&self) -> Query {
        *self.sent.lock() = Some(Instant::now());
        self.query
    }

    fn reading(&self) -> Result<Reading> {
        let (gpu, Query { pool, index }) = (&self.owner.gpu, self.query);
        let mut ticks = [0u64];
        // SAFETY: the command that wrote the query has completed.
        gpu.call(|raw| unsafe {
            raw.get_query_pool_results(pool, index, &mut ticks, vk::QueryResultFlags::TYPE_64)
        })?;
        Ok(Reading {
            ticks: ticks[0],
            sent: self.sent.lock().unwrap_or_else(Instant::now),
        })
    }
}

impl Drop for Timestamp {
    fn drop(&mut self) {
        self.owner.slots.lock().free.push(self.query);
    }
}
