//! Copies and fills: by Vulkan's commands where those apply, and otherwise by a kernel.

use crate::memory::{Block, View};
use crate::queue::Work;
use crate::{gpu::Gpu, ours, pipeline::Pipeline};
use ash::vk;
use bytemuck::{Pod, Zeroable};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use zluda_hal::{Error, Fill, Place, Result, Rows, Transfer};
use zluda_ptx::with_compiler_stack;
use zluda_spirv::shader::Layout;

const COPY: &str = concat!(include_str!("prelude.ir"), include_str!("copy.ir"));
const FILL: &str = concat!(include_str!("prelude.ir"), include_str!("fill.ir"));

const BLOCK_THREADS: u32 = 128;
const CHUNK: u64 = 16;
const SMALL_COPY: u64 = 16 << 10;
const GRID_WIDTH: u64 = 1 << 30;

/// What the kernels are told.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    row_bytes: u64,
    rows: u64,
    row_shift: u64,
}

pub struct Transfers {
    gpu: Arc<Gpu>,
    copy: OnceCell<Arc<Pipeline>>,
    fill: OnceCell<Arc<Pipeline>>,
}

impl Transfers {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Transfers {
            gpu: gpu.clone(),
            copy: OnceCell::new(),
            fill: OnceCell::new(),
        }
    }

    pub fn copy(&self, transfer: Transfer) -> Result<(Work, Params)> {
        let Transfer { from, to, rows } = transfer;
        let rows = merge(rows, &[from.pitch, to.pitch]);
        let (source, target) = (self.view(from)?, self.view(to)?);
        // Vulkan forbids a copy onto itself.
        let overlap =
            source.buffer == target.buffer && from.offset.abs_diff(to.offset) < rows.bytes;
        // A copy engine keeps up with the bus but not with device memory, and handing over to it
        // takes longer than a small copy does.
        let by_words = from.offset.abs_diff(to.offset).is_multiple_of(4);
        let on_device = !source.on_host && !target.on_host;
        let kernel_is_faster = rows.bytes <= SMALL_COPY || on_device && by_words;
        if rows.count == 1 && !overlap && !kernel_is_faster {
            let region = vk::BufferCopy {
                src_offset: from.offset,
                dst_offset: to.offset,
                size: rows.bytes,
            };
            let work = Work::Copy {
                from: source.buffer,
                to: target.buffer,
                region,
            };
            return Ok((work, Params::default()));
        }
        let (work, params) = dispatch(self.pipeline(&self.copy, COPY)?, target, to, rows);
        Ok((
            work,
            Params {
                from: source.address + from.offset,
                from_pitch: from.pitch,
                ..params
            },
        ))
    }

    pub fn fill(&self, fill: Fill) -> Result<(Work, Params)> {
        let (to, pattern) = (fill.to, u32::from_le_bytes(fill.pattern));
        let (rows, target) = (merge(fill.rows, &[to.pitch]), self.view(to)?);
        if rows.count == 1 && (to.offset | rows.bytes).is_multiple_of(4) {
            let range = to.offset..to.offset + rows.bytes;
            return Ok((
                Work::Fill {
                    to: target.buffer,
                    range,
                    pattern,
                },
                Params::default(),
            ));
        }
        let (work, params) = dispatch(self.pipeline(&self.fill, FILL)?, target, to, rows);
        Ok((
            work,
            Params {
                from: pattern.into(),
                ..params
            },
        ))
    }

    fn view(&self, place: Place) -> Result<View> {
        ours::<Block>(&**place.memory).view(&self.gpu)
    }

    fn pipeline(&self, cell: &OnceCell<Arc<Pipeline>>, text: &str) -> Result<Arc<Pipeline>> {
        let layout = Layout {
            sliced: true,
            ..Layout::plain([BLOCK_THREADS, 1, 1], 0)
        };
        let compile = || {
            let function = text.parse().map_err(Error::Compile)?;
            Pipeline::new(&self.gpu, &function, &self.gpu.features, layout)
        };
        cell.get_or_try_init(|| with_compiler_stack(compile))
            .cloned()
    }
}

/// Makes one row of rows that have no gaps.
fn merge(rows: Rows, pitches: &[u64]) -> Rows {
    if pitches.iter().all(|&pitch| pitch == rows.bytes) {
        return Rows {
            bytes: rows.bytes * rows.count,
            count: 1,
        };
    }
    rows
}

fn dispatch(pipeline: Arc<Pipeline>, target: View, to: Place, rows: Rows) -> (Work, Params) {
    let start = target.address + to.offset;
    let in_phase = rows.count == 1 || to.pitch.is_multiple_of(CHUNK);
    let lead = if in_phase { start % CHUNK } else { CHUNK - 1 };
    let row_threads = (lead + rows.bytes).div_ceil(CHUNK).next_power_of_two();
    let blocks = (row_threads * rows.count).div_ceil(BLOCK_THREADS.into());
    let grid = [
        blocks.min(GRID_WIDTH) as u32,
        blocks.div_ceil(GRID_WIDTH) as u32,
        1,
    ];
    let params = Params {
        to: start,
        to_pitch: to.pitch,
        row_bytes: rows.bytes,
        rows: rows.count,
        row_shift: row_threads.ilog2().into(),
        ..Params::default()
    };
    (
        Work::Dispatch {
            pipeline,
            grid,
            scratch: None,
        },
        params,
    )
}
