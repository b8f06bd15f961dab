//! Copies and fills: by Vulkan's commands where those apply, and otherwise by a kernel.

use crate::memory::{Block, View};
use crate::pipeline::{Compiled, Pipeline};
use crate::queue::{Dispatch, Work};
use crate::twins::{Fixed, Twins};
use crate::{gpu::Gpu, ours};
use ash::vk;
use once_cell::sync::OnceCell;
use std::sync::Arc;
use zluda_gpu::transfer::kernels::{BLOCK, COPY, FILL, Params, merge};
use zluda_hal::{Error, Fill, Place, Result, Transfer};
use zluda_ptx::with_compiler_stack;
use zluda_spirv::shader::{Layout, Order};

const SMALL_COPY: u64 = 16 << 10;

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
        let params = Params::copy(
            (target.address + to.offset, to.pitch),
            (source.address + from.offset, from.pitch),
            rows,
        );
        Ok(dispatch(self.pipeline(&self.copy, COPY)?, params))
    }

    pub fn fill(&self, fill: Fill) -> Result<(Work, Params)> {
        let (to, rows) = (fill.to, merge(fill.rows, &[fill.to.pitch]));
        if rows.count > 1 || !(to.offset | rows.bytes).is_multiple_of(4) {
            return self.fill_by_kernel(fill);
        }
        let work = Work::Fill {
            to: self.view(to)?.buffer,
            range: to.offset..to.offset + rows.bytes,
            pattern: u32::from_le_bytes(fill.pattern),
        };
        Ok((work, Params::default()))
    }

    pub fn fill_by_kernel(&self, Fill { to, pattern, rows }: Fill) -> Result<(Work, Params)> {
        let start = self.view(to)?.address + to.offset;
        let params = Params::fill((start, to.pitch), pattern, merge(rows, &[to.pitch]));
        Ok(dispatch(self.pipeline(&self.fill, FILL)?, params))
    }

    fn view(&self, place: Place) -> Result<View> {
        ours::<Block>(&**place.memory).view(&self.gpu)
    }

    fn pipeline(
        &self,
        cell: &OnceCell<Arc<Pipeline>>,
        text: &'static str,
    ) -> Result<Arc<Pipeline>> {
        let make = || {
            let gpu = self.gpu.clone();
            let mut pipeline = load(&gpu, text, Order::Barrier, &[])?;
            let recipe = move |order, fixed: &Fixed| load(&gpu, text, order, fixed);
            pipeline.twins = Twins::of(&self.gpu, &pipeline, recipe);
            Ok(Arc::new(pipeline))
        };
        cell.get_or_try_init(make).cloned()
    }
}

fn load(gpu: &Arc<Gpu>, text: &str, order: Order, fixed: &Fixed) -> Result<Pipeline> {
    let layout = Layout {
        sliced: order == Order::Barrier,
        order,
        ..Layout::plain(BLOCK, 0)
    };
    let compile = || {
        let function = text.parse().map_err(Error::Compile)?;
        Compiled::new(gpu, &function, fixed, &gpu.features, layout)
    };
    let key = ("vulkan transfer", &gpu.identity, text, order, fixed);
    let mut pipeline = with_compiler_stack(|| zluda_cache::cached(key, compile)?.load(gpu))?;
    // Its loops cover 16 bytes at most.
    pipeline.nature.is_brief = true;
    Ok(pipeline)
}

fn dispatch(pipeline: Arc<Pipeline>, params: Params) -> (Work, Params) {
    (
        Work::Dispatch(Dispatch::new(pipeline, params.grid())),
        params,
    )
}
