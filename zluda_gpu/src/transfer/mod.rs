//! Copies and fills: by the vendor's commands for one row that involves the device's own memory, and
//! otherwise by a kernel.
//!
//! The vendors' other commands are not to be had without a catch. HIP blocks the caller when both ends
//! are host memory, neither runtime fills rows with words, and Level Zero's pitches have 32 bits.

mod bounce;
pub mod kernels;

pub(crate) use bounce::Bounce;

use crate::memory::{Block, Home};
use crate::queue::{Queue, Step, Work};
use crate::{Shape, Vendor, device::Gpu, own_kernel, program::Program};
use kernels::{Params, merge};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use zluda_hal::{Fill, MemoryKind, Place, Result, Rows, Transfer, ours};

pub(crate) struct Transfers<V: Vendor> {
    gpu: Arc<Gpu<V>>,
    copy: OnceCell<Program<V>>,
    fill: OnceCell<Program<V>>,
}

/// One end of a transfer.
#[derive(Clone, Copy)]
struct End {
    address: u64,
    pitch: u64,
    home: Home,
    is_whole: bool,
}

impl From<Place<'_>> for End {
    fn from(place: Place) -> Self {
        let Block {
            allocation, home, ..
        } = ours(&**place.memory);
        Self {
            address: allocation.address + place.offset,
            pitch: place.pitch,
            home: *home,
            is_whole: allocation.is_whole,
        }
    }
}

impl<V: Vendor> Transfers<V> {
    pub fn new(gpu: &Arc<Gpu<V>>) -> Self {
        Self {
            gpu: gpu.clone(),
            copy: OnceCell::new(),
            fill: OnceCell::new(),
        }
    }

    pub fn copy(&self, queue: &Queue<V>, Transfer { from, to, rows }: Transfer) -> Result<u64> {
        let rows = merge(rows, &[from.pitch, to.pitch]);
        let (to, from) = (End::from(to), End::from(from));
        if self.reaches(to) && self.reaches(from) {
            self.copy_directly(queue, to, from, rows)
        } else {
            self.copy_by_bouncing(queue, to, from, rows)
        }
    }

    fn copy_directly(&self, queue: &Queue<V>, to: End, from: End, rows: Rows) -> Result<u64> {
        let is_plain = rows.count == 1 && to.address.abs_diff(from.address) >= rows.bytes;
        if is_plain && (self.owns(to) || self.owns(from)) && to.is_whole && from.is_whole {
            let (to, from, bytes) = (to.address, from.address, rows.bytes);
            return queue.push(Step::Work(Work::Copy { to, from, bytes }), &[]);
        }
        let params = Params::copy((to.address, to.pitch), (from.address, from.pitch), rows);
        launch(
            queue,
            self.program(&self.copy, "copy", kernels::COPY)?,
            params,
        )
    }

    pub fn fill(&self, queue: &Queue<V>, Fill { to, pattern, rows }: Fill) -> Result<u64> {
        let (rows, to) = (merge(rows, &[to.pitch]), End::from(to));
        if !self.reaches(to) {
            return bounce::fill_on_the_host(queue, to, pattern, rows);
        }
        let unit = if (to.address | rows.bytes).is_multiple_of(4) {
            Some(4)
        } else {
            (pattern == [pattern[0]; 4]).then_some(1)
        };
        if let Some(unit) = unit.filter(|_| rows.count == 1 && self.owns(to) && to.is_whole) {
            let work = Work::Fill {
                to: to.address,
                pattern,
                unit,
                bytes: rows.bytes,
            };
            return queue.push(Step::Work(work), &[]);
        }
        let params = Params::fill((to.address, to.pitch), pattern, rows);
        launch(
            queue,
            self.program(&self.fill, "fill", kernels::FILL)?,
            params,
        )
    }

    fn owns(&self, end: End) -> bool {
        end.home == self.gpu.home(MemoryKind::Device)
    }

    fn reaches(&self, end: End) -> bool {
        matches!(end.home, Home::Device(_)) || end.home == self.gpu.home(MemoryKind::Host)
    }

    fn program<'a>(
        &self,
        cell: &'a OnceCell<Program<V>>,
        name: &str,
        text: &str,
    ) -> Result<&'a Program<V>> {
        cell.get_or_try_init(|| Ok(Program::new(&self.gpu, Arc::new(own_kernel(name, text)?))))
    }
}

fn launch<V: Vendor>(queue: &Queue<V>, program: &Program<V>, params: Params) -> Result<u64> {
    let shape = Shape {
        grid: params.grid(),
        block: kernels::BLOCK,
        dynamic_shared_size: 0,
        cooperative: false,
    };
    queue.launch(program, shape, bytemuck::bytes_of(&params))
}
