//! Checks a launch and packs its arguments. Once warm, it allocates nothing and takes no lock
//! that all threads share.

use crate::{
    Error, Result,
    device::{MAX_BLOCK, MAX_GRID},
    driver, ensure,
    memory::Snapshot,
    module::{Function, children},
    stream::Stream,
    texture, thread, unsupported, valid,
};
use zluda_hal::{Command, Launch, Recorder};
use zluda_ptx::{Hidden, Signature};

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    /// All blocks run at once, and may meet at the grid's barrier.
    pub cooperative: bool,
}

pub enum Arguments<'a> {
    None,
    /// Gives the bytes of the argument with an index and a size.
    Each(&'a dyn Fn(usize, usize) -> Result<&'a [u8]>),
    /// Already laid out as the kernel's parameters are.
    Packed(&'a [u8]),
}

/// How a launch relates to the one before it in its stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    After,
    /// As [`zluda_hal::Queue::submit_beside`] says.
    Beside,
}

pub fn launch(stream: &Stream, function: &Function, shape: Shape, arguments: Arguments) -> Result {
    let shape = check_shape(function, shape)?;
    submit(stream, function, shape, arguments, Order::After).map(drop)
}

/// Takes a shape that has been checked, and gives the launch's count.
pub(crate) fn submit(
    stream: &Stream,
    function: &Function,
    shape: Shape,
    arguments: Arguments,
    order: Order,
) -> Result<u64> {
    let mut params = thread::with(|thread| std::mem::take(&mut thread.scratch));
    let result = submit_in(&mut params, stream, function, shape, arguments, order);
    thread::with(|thread| thread.scratch = params);

    let count = result?;
    if driver::launch_blocking() {
        stream.context.wait(&*stream.timeline.queue, count)?;
    }
    Ok(count)
}

fn submit_in(
    params: &mut Vec<u8>,
    stream: &Stream,
    function: &Function,
    shape: Shape,
    arguments: Arguments,
    mut order: Order,
) -> Result<u64> {
    let Shape {
        grid,
        block,
        dynamic_shared_size,
        ..
    } = shape;
    let mut lowered = texture::lowered_for_launch(function)?;
    params.clear();
    params.resize(lowered.kernel.function.memory.param as usize, 0);
    pack(params, function.describe().signature(), arguments)?;
    if tracing::event_enabled!(tracing::Level::WARN) {
        note_foreign_arguments(stream, function.describe().signature(), params);
    }
    let mut snapshot = None;
    if let Some(overlap) = lowered.kernel.buffers.overlap(params, grid, block) {
        snapshot = Snapshot::take(stream, &overlap)?;
        if snapshot.is_some() {
            (lowered, order) = (lowered.reading_snapshot(&overlap.inputs), Order::After);
            params.resize(lowered.kernel.function.memory.param as usize, 0);
        }
    }
    let program = lowered.program(stream.context.device)?;
    for &(hidden, offset) in &lowered.kernel.hidden {
        let value = match hidden {
            Hidden::Globals => function.module.segments.globals,
            Hidden::Managed => function.module.segments.managed,
            Hidden::DynamicSharedSize => dynamic_shared_size.into(),
            Hidden::Textures(_) => stream.context.textures.table.address(&stream.context)?,
            Hidden::Reference(variable) => texture::reference_object(&function.module, variable)?,
            Hidden::Messages => stream.context.messages_address()?,
            Hidden::Heap => stream.context.heap()?.0,
            Hidden::HeapSize => stream.context.heap()?.1,
            Hidden::GridWorkspace if shape.cooperative => stream.context.grid_workspace(stream)?,
            Hidden::GridWorkspace => 0,
            Hidden::GridId => crate::unique_id(),
            Hidden::Children => match stream.context.list_of_children(stream) {
                Some(list) => list,
                None => return children::launch_family(stream, function, shape, params),
            },
            Hidden::SnapshotStart => snapshot.as_ref().map_or(0, |it| it.start),
            Hidden::SnapshotSize => snapshot.as_ref().map_or(0, |it| it.size),
            Hidden::SnapshotCopy => snapshot.as_ref().map_or(0, |it| it.copy),
        };
        set_hidden(params, offset, value);
    }
    let launch = Launch {
        program,
        grid,
        block,
        dynamic_shared_size,
        params,
        cooperative: shape.cooperative && lowered.blocks_may_wait(),
    };
    stream.context.stalls.note(stream, &launch)?;
    match order {
        Order::After => stream.submit(Command::Launch(launch)),
        Order::Beside => stream.submit_beside(launch),
    }
}

/// Gives false if the launch might not come out the same each time. Its shape has been checked.
pub(crate) fn record(
    recorder: &mut dyn Recorder,
    function: &Function,
    shape: Shape,
    arguments: &[u8],
    order: Order,
) -> Result<bool> {
    let (lowered, module) = (function.lowered()?, &function.module);
    let (kernel, device) = (&lowered.kernel, module.context.device);
    let mut params = arguments.to_vec();
    params.resize(kernel.function.memory.param as usize, 0);
    let overlap = kernel.buffers.overlap(&params, shape.grid, shape.block);
    if shape.cooperative || kernel.uses_stack || overlap.is_some() {
        return Ok(false);
    }
    for &(hidden, offset) in &kernel.hidden {
        let value = match hidden {
            Hidden::Globals => module.segments.globals,
            Hidden::Managed => module.segments.managed,
            Hidden::DynamicSharedSize => shape.dynamic_shared_size.into(),
            Hidden::Messages => module.context.messages_address()?,
            _ => return Ok(false),
        };
        set_hidden(&mut params, offset, value);
    }
    let launch = Launch {
        program: lowered.program(device)?,
        grid: shape.grid,
        block: shape.block,
        dynamic_shared_size: shape.dynamic_shared_size,
        params: &params,
        cooperative: false,
    };
    device.observe(match order {
        Order::After => recorder.add(Command::Launch(launch)),
        Order::Beside => recorder.add_beside(launch),
    })
}

fn set_hidden(params: &mut [u8], offset: u32, value: u64) {
    params[offset as usize..][..size_of::<u64>()].copy_from_slice(&value.to_le_bytes());
}

#[cold]
fn note_foreign_arguments(stream: &Stream, signature: &Signature, params: &[u8]) {
    for (index, param) in signature.params.iter().enumerate() {
        if let Ok(bytes) = params[param.offset as usize..][..param.size as usize].try_into() {
            let address = u64::from_le_bytes(bytes);
            crate::memory::note_foreign_argument(stream.context.device, index, address);
        }
    }
}

/// Returns the shape to use.
pub(crate) fn check_shape(function: &Function, shape: Shape) -> Result<Shape> {
    let description = function.describe();
    let block = match description.signature().required_threads {
        // A block of one thread stands for whatever the kernel requires.
        Some(required) => {
            valid(shape.block == required || shape.block == [1; 3]).map(|()| required)?
        }
        None => shape.block,
    };
    let within = |sizes: [u32; 3], limits: [u32; 3]| {
        (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]))
    };
    valid(within(shape.grid, MAX_GRID) && within(block, MAX_BLOCK))?;
    valid(block.iter().product::<u32>() <= description.max_threads())?;
    if shape.dynamic_shared_size > 0 {
        valid(shape.dynamic_shared_size <= function.max_dynamic_shared_memory()?)?;
    }
    let shape = Shape { block, ..shape };
    if shape.cooperative {
        check_residence(function, shape)?;
    }
    Ok(shape)
}

fn check_residence(function: &Function, shape: Shape) -> Result {
    let info = &function.module.context.device.info;
    if !info.cooperative_launch {
        return Err(unsupported("a cooperative launch on this device"));
    }
    let threads: u32 = shape.block.iter().product();
    let each = function.active_blocks(threads as i32, shape.dynamic_shared_size as usize)?;
    let blocks: u64 = shape.grid.into_iter().map(u64::from).product();
    ensure(
        blocks <= u64::from(each * info.multiprocessors),
        Error::COOPERATIVE_LAUNCH_TOO_LARGE,
    )
}

pub(crate) fn pack(params: &mut [u8], signature: &Signature, arguments: Arguments) -> Result {
    match arguments {
        Arguments::None | Arguments::Packed([]) => valid(signature.params.is_empty())?,
        Arguments::Each(argument) => {
            for (index, param) in signature.params.iter().enumerate() {
                let bytes = argument(index, param.size as usize)?;
                params[param.offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        Arguments::Packed(bytes) => {
            ensure(
                bytes.len() <= signature.params_size as usize,
                Error::LAUNCH_OUT_OF_RESOURCES,
            )?;
            params[..bytes.len()].copy_from_slice(bytes);
        }
    }
    Ok(())
}
