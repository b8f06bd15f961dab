//! Records a batch of work into a command buffer, each command after the one before.

use super::buffers::Buffers;
use super::work::{Dispatch, Work};
use crate::{gpu::Gpu, memory::Buffer, pipeline::Pipeline, timestamp::Query};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use smallvec::SmallVec;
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
    pub gpu: &'a Gpu,
    pub buffers: &'a Buffers,
    commands: vk::CommandBuffer,
    bound: vk::Pipeline,
    /// The last command, unless a barrier already follows it.
    unordered: Option<Use>,
    /// The last command is a launch that follows a barrier, or is beside one that does.
    allows_overlap: bool,
    /// Whether an earlier launch may have faulted without the host knowing yet.
    at_risk: bool,
    /// The device skips dispatches from here on if the status word was set.
    is_guarded: bool,
    /// A launch that may set it has come since the guard was last behind a barrier.
    is_guard_stale: bool,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// `commands` is recording, and nothing else uses its pool while the encoder lives.
    pub unsafe fn new(
        gpu: &'a Gpu,
        buffers: &'a Buffers,
        commands: vk::CommandBuffer,
        at_risk: bool,
    ) -> Self {
        let bound = vk::Pipeline::null();
        Encoder {
            gpu,
            buffers,
            commands,
            bound,
            unordered: None,
            allows_overlap: false,
            at_risk,
            is_guarded: false,
            is_guard_stale: false,
        }
    }

    /// Comes first if earlier work may still be running.
    pub fn follow_a_batch(&mut self) {
        if self.gpu.signals_flush {
            self.unordered = Some(COMPUTE.and(TRANSFER));
        }
    }

    pub fn is_at_risk(&self) -> bool {
        self.at_risk
    }

    /// `is_sole` says that no other queue runs meanwhile.
    pub fn record(&mut self, work: &Work, params: &[u8], is_sole: bool) {
        if work.dispatch().is_none() {
            self.allows_overlap = false;
        }
        let (device, commands) = (&self.gpu.raw, self.commands);
        match *work {
            Work::Dispatch(ref launch) => self.launch(launch, params),
            Work::Replay(ref recording) => recording.replay(self, is_sole),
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
            Work::Timestamp { query, .. } => {
                // SAFETY: the query's last use has completed.
                unsafe { device.reset_query_pool(query.pool, query.index, 1) };
                self.write_time(query);
            }
            Work::Await(..) => {}
        }
    }

    /// Sets a buffer's first bytes to zero. Their number is a multiple of 4.
    pub fn zero(&mut self, buffer: &Buffer, size: u64) {
        self.order(TRANSFER);
        // SAFETY: the buffer has that size.
        unsafe { (self.gpu.raw).cmd_fill_buffer(self.commands, buffer.raw, 0, size, 0) };
    }

    /// Runs a secondary command buffer, between two timestamps if there are queries.
    pub fn execute(
        &mut self,
        secondary: vk::CommandBuffer,
        may_fault: bool,
        queries: Option<[Query; 2]>,
    ) {
        self.end_guard();
        self.order(self.launch_use().and(TRANSFER));
        queries.inspect(|&[start, _]| self.write_time(start));
        // SAFETY: it is complete, may be pending several times over, and outlives the batch.
        unsafe { (self.gpu.raw).cmd_execute_commands(self.commands, &[secondary]) };
        queries.inspect(|&[_, end]| self.write_time(end));
        self.bound = vk::Pipeline::null();
        self.at_risk |= may_fault;
    }

    fn write_time(&self, Query { pool, index }: Query) {
        // SAFETY: the query has been reset.
        unsafe {
            (self.gpu.raw).cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, pool, index)
        };
    }

    /// Orders the batch before whatever comes next, on the device or the host. Where its semaphore
    /// does the host's part, a barrier would only delay the news, so it is left to the next batch.
    pub fn finish(mut self) {
        self.end_guard();
        if !self.gpu.signals_flush {
            self.order(self.launch_use().and(TRANSFER).and(HOST));
        }
    }

    fn order(&mut self, next: Use) {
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
            Some(_) if self.at_risk && !self.is_guarded => COMPUTE.and(CONDITION),
            _ => COMPUTE,
        }
    }

    pub fn launch(&mut self, launch: &Dispatch, params: &[u8]) {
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
        self.precede_launch(launch.overlaps && launch.scratch.is_none());
        self.bind(&launch.pipeline, params);
        if launch.pipeline.layout.sliced {
            let scratch = launch.scratch.as_deref();
            self.dispatch_slices(launch.grid, scratch, interface.scratch_per_block);
        } else {
            self.dispatch(launch.grid);
        }
        self.note_risk(&launch.pipeline);
    }

    /// One that waits for its turn follows no barrier, so the launch before it must not be able to fault.
    pub fn launch_twin(
        &mut self,
        twin: &Pipeline,
        grid: [u32; 3],
        turn: Turn,
        overlaps: bool,
        params: &[u8],
    ) {
        match turn.awaited_copies {
            0 => self.precede_launch(overlaps),
            _ => self.allows_overlap = false,
        }
        self.bind(twin, params);
        self.push(offset_of!(Header, slice), bytemuck::bytes_of(&turn));
        self.dispatch(grid);
        self.note_risk(twin);
    }

    fn precede_launch(&mut self, overlaps: bool) {
        if !(overlaps && self.allows_overlap) {
            if std::mem::take(&mut self.is_guard_stale) {
                self.end_guard();
            }
            self.order(self.launch_use());
        }
        self.allows_overlap = true;
        self.begin_guard();
    }

    fn note_risk(&mut self, launched: &Pipeline) {
        self.at_risk |= launched.interface.may_fault;
        self.is_guard_stale |= launched.interface.may_fault;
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
        let interface = &pipeline.interface;
        if interface.skipped_params == 0 {
            return self.push(
                size_of::<Header>(),
                &params[..interface.pushed_params as usize],
            );
        }
        let packed: SmallVec<[u8; 256]> =
            interface.pushed_parts(params).flatten().copied().collect();
        self.push(size_of::<Header>(), &packed);
    }

    fn begin_guard(&mut self) {
        let status = self
            .buffers
            .status
            .get()
            .filter(|_| self.at_risk && !self.is_guarded);
        let (Some(conditional), Some(status)) = (&self.gpu.conditional, status) else {
            return;
        };
        let info = vk::ConditionalRenderingBeginInfoEXT::default()
            .buffer(status.raw)
            .flags(vk::ConditionalRenderingFlagsEXT::INVERTED);
        // SAFETY: the extension is enabled, and the buffer was made for this.
        unsafe { (conditional.cmd_begin_conditional_rendering_ext)(self.commands, &info) };
        self.is_guarded = true;
    }

    pub fn end_guard(&mut self) {
        if let Some(conditional) = &self.gpu.conditional
            && std::mem::take(&mut self.is_guarded)
        {
            // SAFETY: it has been begun.
            unsafe { (conditional.cmd_end_conditional_rendering_ext)(self.commands) };
        }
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
