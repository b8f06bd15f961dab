//! Finds out whether a block's last fence leaves nothing stale in its multiprocessor's cache, which
//! [`Order::SoleTurn`] relies on.

use crate::queue::{Buffers, Dispatch, Encoder, Recorded, chain};
use crate::{commands::Commands, gpu::Gpu, memory::Buffer, pipeline::Pipeline};
use ash::vk;
use std::sync::Arc;
use zluda_hal::{Error, Result};
use zluda_ptx::with_compiler_stack;
use zluda_spirv::shader::{Layout, Order};

const STEPS: u64 = 64;
/// The size of each of three places: two that take turns as input, and one for unwanted output.
const PLACE: u64 = 256;

/// Every block reads the count, and one passes it on. So each cache has held an older count.
const KERNEL: &str = "
    memory param=32 local=0 shared=0
    from:i64, to:i64 = load.param.8.readonly 0:i32
    waste:i64, writer:i64 = load.param.8.readonly 16:i32
    count:i32 = load.global.4 from
    next:i32 = add count, 1:i32
    block:i32 = block_id.x
    wide_block:i64 = zero_extend block
    is_writer:pred = eq wide_block, writer
    place:i64 = select is_writer, to, waste
    store.global.4 place, next
";

pub fn work(gpu: &Arc<Gpu>) -> bool {
    let examine = || match gpu.info.emulated {
        true => run(gpu),
        false => zluda_cache::cached(("vulkan chains", &gpu.identity), || run(gpu)),
    };
    gpu.chains_work.get_or_try_init(examine) == Ok(&true)
}

fn run(gpu: &Arc<Gpu>) -> Result<bool> {
    let layout = Layout {
        order: Order::SoleTurn,
        ..Layout::plain([1; 3], 0)
    };
    let function = KERNEL.parse().map_err(Error::Compile)?;
    let pipeline = with_compiler_stack(|| Pipeline::new(gpu, &function, &gpu.features, layout))?;
    let (places, result) = (
        Buffer::on_device(gpu, 3 * PLACE)?,
        Buffer::on_host(gpu, 64 << 10)?,
    );
    let (blocks, place) = (gpu.info.multiprocessors, |index| {
        places.address + index * PLACE
    });
    let launch = |step| {
        let to = if step == STEPS - 1 {
            result.address
        } else {
            place(1 - step % 2)
        };
        let params = [place(step % 2), to, place(2), step * 17 % u64::from(blocks)];
        Recorded {
            dispatch: Dispatch::new(pipeline.clone(), [blocks, 1, 1]),
            params: bytemuck::bytes_of(&params).into(),
        }
    };
    let (launches, buffers) = (Vec::from_iter((0..STEPS).map(launch)), Buffers::new(gpu));
    let (twins, counters) = (
        vec![Some(pipeline.clone()); launches.len()],
        buffers.counters()?,
    );

    let level = vk::CommandBufferLevel::PRIMARY;
    let commands = gpu.call(|device| Commands::new(device, gpu.lanes.family, level))?;
    let list = [commands.raw];
    // SAFETY: the commands are new, and all that they use outlives the wait for them.
    let ran = gpu.run_aside(|queue, fence| unsafe {
        commands.record(&gpu.raw, Default::default(), |raw| {
            let mut encoder = Encoder::new(gpu, &buffers, raw, false);
            encoder.zero(&places, places.size);
            chain::encode(&mut encoder, &launches, &twins, counters);
            encoder.finish();
        })?;
        let info = vk::SubmitInfo::default().command_buffers(&list);
        gpu.raw.queue_submit(queue, &[info], fence)
    });
    // SAFETY: they have finished, or the device is lost.
    gpu.destroy(|device| unsafe { commands.destroy(device) });
    ran?;
    let count = result
        .host_word()
        .map(|it| it.load(std::sync::atomic::Ordering::Acquire));
    tracing::debug!("a chain of {STEPS} launches counted to {count:?}");
    Ok(count == Some(STEPS as u32))
}
