//! Parameters that a kernel reads from memory, because they are too large or indexed at run time.
//!
//! They wait in pinned memory until the list copies them to its one buffer on the device, just before
//! their launch.

use crate::events::{Event, Events};
use crate::{device::Gpu, memory::Block};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc};
use zluda_gpu::{Marker, Stream};
use zluda_hal::{MemoryKind, Result};

/// More than CUDA's limit and the hidden parameters together.
const BUFFER_SIZE: u64 = 64 << 10;
const CHUNK_SIZE: u64 = 256 << 10;
const ALIGNMENT: u64 = 64;

pub struct ParamBuffer {
    gpu: Arc<Gpu>,
    events: Arc<Mutex<Events>>,
    on_device: Block,
    current: Chunk,
    used: u64,
    /// Oldest first.
    full: VecDeque<Chunk>,
}

struct Chunk {
    memory: Block,
    /// Follows the last copy from it.
    read: Event,
}

impl Chunk {
    fn new(gpu: &Arc<Gpu>, events: &Arc<Mutex<Events>>) -> Result<Self> {
        Ok(Self {
            memory: Block::new(gpu, MemoryKind::Host, CHUNK_SIZE)?,
            read: Event::new(gpu, events, false)?,
        })
    }
}

impl ParamBuffer {
    pub fn new(gpu: &Arc<Gpu>, events: &Arc<Mutex<Events>>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            events: events.clone(),
            on_device: Block::new(gpu, MemoryKind::Device, BUFFER_SIZE)?,
            current: Chunk::new(gpu, events)?,
            used: 0,
            full: VecDeque::new(),
        })
    }

    /// Gives the address at which the list's next command finds the parameters.
    pub fn upload(&mut self, list: &mut impl Stream<Marker = Event>, params: &[u8]) -> Result<u64> {
        let size = (params.len() as u64).max(1).next_multiple_of(ALIGNMENT);
        assert!(
            size <= BUFFER_SIZE,
            "the compiler limits a kernel's parameters"
        );
        if self.used + size > CHUNK_SIZE {
            self.change_chunk(list)?;
        }
        let staged = self.current.memory.address + self.used;
        // SAFETY: the chunk has room there, and no pending copy reads it.
        unsafe { (staged as *mut u8).copy_from_nonoverlapping(params.as_ptr(), params.len()) };
        list.copy(self.on_device.address, staged, size)?;
        self.used += size;
        Ok(self.on_device.address)
    }

    fn change_chunk(&mut self, list: &mut impl Stream<Marker = Event>) -> Result<()> {
        let is_free = |oldest: &mut Chunk| oldest.read.is_reached() == Ok(true);
        let next = match self.full.pop_front_if(is_free) {
            Some(chunk) => chunk,
            None => Chunk::new(&self.gpu, &self.events)?,
        };
        list.record(&self.current.read)?;
        self.full
            .push_back(std::mem::replace(&mut self.current, next));
        self.used = 0;
        Ok(())
    }
}
