//! Records a batch of work into a command buffer, each command after the one before.

use super::work::{Dispatch, Work};
use super::{buffers::Buffers, turns::Turns};
use crate::{gpu::Gpu, memory::Buffer, pipeline::Pipeline};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use std::{mem::offset_of, ops::Range};
use zluda_spirv::shader::{Header, Slice, Turn};

/// Some drivers hold the size of a copy or fill in 32 bits.
const MAX_TRANSFER: u64 = 1 << 30;

/// A stage, and how it uses memory.
#[derive(Clone, Copy)]
struct Use(Stage, Access);

const COMPUTE: Use = Use(
    Stage::COMPUTE_SHADER,
    Access::from_raw(Access::SHADER_READ.as_raw() | Access::SHADER_WRITE.as_raw()),
);
const TRANSFER: Use = Use(
    Stage::TRANSFER,
    Access::from_raw(Access::TRANSFER_READ.as_raw() | Access::TRANSFER_WRITE.as_raw()),
);
const CONDITION: Use = Use(
    Stage::CONDITIONAL_RENDERING_EXT,
    Access::CONDITIONAL_RENDERING_READ_EXT,
);
const HOST: Use = Use(Stage::HOST, Access::HOST_READ);

impl Use {
    fn and(self, other: Use) -> Use {
        Use(self.0 | other.0, self.1 | other.1)
    }
}

pub struct Encoder<'a> {
    gpu: &'a Gpu,
    buffers: &'a Buffers,
    turns: &'a mut Turns,
    commands: vk::CommandBuffer,
    bound: vk::Pipeline,
    /// The last command, unless a barrier already follows it.
    unordered: Option<Use>,
    /// The last command is a launch that follows a barrier, or is beside one that does.
    allows_overlap: bool,
    /// Whether an earlier launch may have faulted without the host knowing yet.
    at_risk: bool,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// `commands` is recording, and nothing else uses its pool while the encoder lives.
    pub unsafe fn new(
        gpu: &'a Gpu,
        buffers: &'a Buffers,
        turns: &'a mut Turns,
        commands: vk::CommandBuffer,
        at_risk: bool,
    ) -> Self {
        turns.end_chain();
        let bound = vk::Pipeline::null();
        Encoder {
            gpu,
            buffers,
            turns,
            commands,
            bound,
            unordered: None,
            allows_overlap: false,
            at_risk,
        }
    }

    /// Comes first if earlier work may still be running.
    pub fn follow_a_batch(&mut self) {
        if self.gpu.signals_flush {
            self.unordered = Some(COMPUTE.and(TRANSFER));
        }
    }

    pub fn record(&mut self, work: &Work, params: &[u8], next: Option<&Work>) {
        if work.dispatch().is_none() {
            self.turns.end_chain();
            self.allows_overlap = false;
        }
        let (device, commands) = (&self.gpu.raw, self.commands);
        match *work {
            Work::Dispatch(ref launch) => {
                self.launch(launch, params, next.and_then(Work::dispatch))
            }
            Work::Copy { from, to, region } => {
                self.order(TRANSFER);
                for part in parts(0..region.size) {
                    let region = vk::BufferCopy {
                        src_offset: region.src_offset + part.start,
                        dst_offset: region.dst_offset + part.start,
                        size: part.end - part.start,
                    };
                    // SAFETY: core checked the ranges, and they do not overlap.
                    unsafe { device.cmd_copy_buffer(commands, from, to, &[region]) };
                }
            }
            Work::Fill {
                to,
                ref range,
                pattern,
            } => {
                self.order(TRANSFER);
                for Range { start, end } in parts(range.clone()) {
                    // SAFETY: core checked the range, and it is aligned.
                    unsafe { device.cmd_fill_buffer(commands, to, start, end - start, pattern) };
                }
            }
            // SAFETY: the query's last use has completed.
            Work::Timestamp { query, .. } => unsafe {
                device.reset_query_pool(query.pool, query.index, 1);
                device.cmd_write_timestamp(
                    commands,
                    Stage::BOTTOM_OF_PIPE,
                    query.pool,
                    query.index,
                );
            },
            Work::Await(..) => {}
        }
    }

    /// Orders the batch before whatever comes next, on the device or the host. Where its semaphore
    /// does the host's part, a barrier would only delay the news, so it is left to the next batch.
    pub fn finish(mut self) {
        if !self.gpu.signals_flush {
            self.order(self.launch_use().and(TRANSFER).and(HOST));
        }
    }

    fn order(&mut self, next: Use) {
        self.turns.end_chain();
        self.allows_overlap = false;
        let Some(last) = self.unordered.replace(next) else {
            return;
        };
        let writes = last.1 & (Access::SHADER_WRITE | Access::TRANSFER_WRITE);
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(writes)
            .dst_access_mask(next.1)];
        let (device, flags) = (&self.gpu.raw, vk::DependencyFlags::empty());
        // SAFETY: the queue has these stages, and the accesses belong to them.
        unsafe {
            device.cmd_pipeline_barrier(self.commands, last.0, next.0, flags, &barrier, &[], &[])
        };
    }

    fn launch_use(&self) -> Use {
        match self.gpu.conditional {
            Some(_) if self.at_risk => COMPUTE.and(CONDITION),
            _ => COMPUTE,
        }
    }

    fn launch(&mut self, launch: &Dispatch, params: &[u8], next: Option<&Dispatch>) {
        let (device, commands) = (&self.gpu.raw, self.commands);
        let interface = launch.pipeline.interface;
        if let Some(buffer) = self
            .buffers
            .params
            .get()
            .filter(|_| interface.reads_param_buffer)
        {
            self.order(TRANSFER);
            // SAFETY: the size is a multiple of 4, and within the command's and the buffer's limits.
            unsafe { device.cmd_update_buffer(commands, buffer.raw, 0, params) };
        }
        // The device tests for a fault before it starts a launch, which only a barrier delays.
        let twin = match self.at_risk {
            true => None,
            false => self.turns.choose(launch, next, self.buffers),
        };
        if let Some(twin) = twin {
            return self.launch_in_turn(launch, twin, params);
        }
        if !(launch.overlaps && self.allows_overlap && launch.scratch.is_none()) {
            self.order(self.launch_use());
        }
        self.allows_overlap = true;
        self.bind(&launch.pipeline, params);
        self.unless_faulted(|encoder| {
            if launch.pipeline.layout.sliced {
                let scratch = launch.scratch.as_deref();
                encoder.dispatch_slices(launch.grid, scratch, interface.scratch_per_block);
            } else {
                encoder.dispatch(launch.grid);
            }
        });
        self.at_risk |= interface.may_fault;
    }

    fn launch_in_turn(&mut self, launch: &Dispatch, twin: &Pipeline, params: &[u8]) {
        let counter = self
            .buffers
            .turns
            .get()
            .expect("a twin is chosen only then");
        if self.turns.blocks.is_none() {
            self.order(TRANSFER);
            // SAFETY: the buffer has that size, and nothing has used it.
            unsafe {
                (self.gpu.raw).cmd_fill_buffer(self.commands, counter.raw, 0, counter.size, 0)
            };
        }
        if !self.turns.has_room_for(launch, self.gpu) {
            self.order(COMPUTE);
        }
        self.bind(twin, params);
        let turn = Turn {
            counter: counter.address,
            blocks_before: self.turns.join(launch),
        };
        self.push(offset_of!(Header, slice), bytemuck::bytes_of(&turn));
        self.dispatch(launch.grid);
    }

    fn bind(&mut self, pipeline: &Pipeline, params: &[u8]) {
        let (device, commands) = (&self.gpu.raw, self.commands);
        if self.bound == vk::Pipeline::null() {
            let header = Header {
                addresses: self.buffers.addresses(),
                ..Header::default()
            };
            self.push(0, bytemuck::bytes_of(&header));
        }
        if self.bound != pipeline.raw {
            self.bound = pipeline.raw;
            // SAFETY: the pipeline outlives the batch.
            unsafe {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, self.bound)
            };
        }
        let pushed = pipeline.interface.pushed_params as usize;
        self.push(size_of::<Header>(), &params[..pushed]);
    }

    /// Has the device skip the dispatches if the status word is set by then.
    fn unless_faulted(&mut self, dispatch: impl FnOnce(&mut Self)) {
        let (gpu, status) = (self.gpu, self.buffers.status.get().filter(|_| self.at_risk));
        let (Some(conditional), Some(status)) = (&gpu.conditional, status) else {
            return dispatch(self);
        };
        let info = vk::ConditionalRenderingBeginInfoEXT::default()
            .buffer(status.raw)
            .flags(vk::ConditionalRenderingFlagsEXT::INVERTED);
        // SAFETY: the extension is enabled, and the buffer was made for this.
        unsafe { (conditional.cmd_begin_conditional_rendering_ext)(self.commands, &info) };
        dispatch(self);
        // SAFETY: it was begun above.
        unsafe { (conditional.cmd_end_conditional_rendering_ext)(self.commands) };
    }

    /// Covers the grid with boxes that the device accepts. With scratch memory, a box has no more
    /// blocks than that holds, and waits until the box before has left it.
    fn dispatch_slices(&mut self, grid: [u32; 3], scratch: Option<&Buffer>, per_block: u64) {
        let slots = scratch.map(|scratch| (scratch.size / per_block) as u32);
        let scratch = scratch.map_or(0, |scratch| scratch.address);
        let limits = self.gpu.limits.max_compute_work_group_count;
        let mut room = slots.unwrap_or(u32::MAX);
        let step = [0, 1, 2].map(|axis| {
            let step = grid[axis].min(limits[axis]).min(room);
            room /= step;
            step
        });
        let starts = |axis: usize| (0..grid[axis]).step_by(step[axis] as usize);
        let rows = starts(2).flat_map(|z| starts(1).map(move |y| (y, z)));
        for origin in rows.flat_map(|(y, z)| starts(0).map(move |x| [x, y, z])) {
            if slots.is_some() && origin != [0; 3] {
                self.order(COMPUTE);
            }
            self.push(
                offset_of!(Header, slice),
                bytemuck::bytes_of(&Slice {
                    scratch,
                    origin,
                    grid,
                }),
            );
            self.dispatch([0, 1, 2].map(|axis| step[axis].min(grid[axis] - origin[axis])));
        }
    }

    fn dispatch(&self, [x, y, z]: [u32; 3]) {
        // SAFETY: a pipeline is bound, its constants are pushed, and the size is within the limits.
        unsafe { self.gpu.raw.cmd_dispatch(self.commands, x, y, z) };
    }

    fn push(&self, offset: usize, bytes: &[u8]) {
        let (gpu, stage) = (self.gpu, vk::ShaderStageFlags::COMPUTE);
        if !bytes.is_empty() {
            // SAFETY: the generator kept the range aligned and inside the layout.
            unsafe {
                gpu.raw
                    .cmd_push_constants(self.commands, gpu.layout, stage, offset as u32, bytes)
            };
        }
    }
}

fn parts(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range
        .step_by(MAX_TRANSFER as usize)
        .map(move |start| start..end.min(start + MAX_TRANSFER))
}
