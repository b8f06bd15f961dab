//! Copies and fills: by Vulkan's commands where those apply, and otherwise by a kernel.

use crate::memory::{Block, View};
use crate::pipeline::{Compiled, Pipeline};
use crate::queue::{Dispatch, Work};
use crate::{gpu::Gpu, ours};
use ash::vk;
use once_cell::sync::OnceCell;
use std::sync::Arc;
use zluda_gpu::transfer::kernels::{BLOCK, COPY, FILL, Params, merge};
use zluda_hal::{Error, Fill, Place, Result, Transfer};
use zluda_ptx::with_compiler_stack;
use zluda_spirv::shader::Layout;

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
        let params = Params::fill((target.address + to.offset, to.pitch), fill.pattern, rows);
        Ok(dispatch(self.pipeline(&self.fill, FILL)?, params))
    }

    fn view(&self, place: Place) -> Result<View> {
        ours::<Block>(&**place.memory).view(&self.gpu)
    }

    fn pipeline(&self, cell: &OnceCell<Arc<Pipeline>>, text: &str) -> Result<Arc<Pipeline>> {
        let layout = Layout {
            sliced: true,
            ..Layout::plain(BLOCK, 0)
        };
        let compile = || {
            let function = text.parse().map_err(Error::Compile)?;
            Compiled::new(&self.gpu, &function, &self.gpu.features, layout)
        };
        let load = || {
            let key = ("vulkan transfer", &self.gpu.identity, text);
            let mut pipeline = zluda_cache::cached(key, compile)?.load(&self.gpu)?;
            // Its loops cover 16 bytes at most.
            pipeline.is_brief = true;
            Ok(Arc::new(pipeline))
        };
        cell.get_or_try_init(|| with_compiler_stack(load)).cloned()
    }
}

fn dispatch(pipeline: Arc<Pipeline>, params: Params) -> (Work, Params) {
    (
        Work::Dispatch(Dispatch::new(pipeline, params.grid())),
        params,
    )
}
