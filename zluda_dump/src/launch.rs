//! Logs which kernel a call launches and with what, and has it timed or recorded.

use crate::{
    call::Call,
    kernels::{self, Kernel, Origin},
    log, snapshot, timing,
};
use cuda_types::*;
use std::{
    ptr, slice,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use zluda_trace::{Launch, Record, Shape};

static UNKNOWN: LazyLock<Arc<Kernel>> =
    LazyLock::new(|| Kernel::new("(unknown kernel)", None, Origin::Unknown));
static GRAPH: LazyLock<Arc<Kernel>> =
    LazyLock::new(|| Kernel::new("(graph)", None, Origin::Unknown));

/// The two ways in which a program can pass a kernel's arguments.
pub struct Arguments {
    pub pointers: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

pub unsafe fn kernel(
    call: &Call,
    function: CUfunction,
    shape: Shape,
    stream: CUstream,
    arguments: Arguments,
) {
    let tracer = call.tracer;
    let kernel = kernels::find(function).unwrap_or_else(|| UNKNOWN.clone());
    // SAFETY: the program passes what the kernel takes.
    let arguments = unsafe { arguments.pack(&kernel.description(tracer).parameters) };
    if kernel.module.is_some() && tracer.settings.records(&kernel.name) {
        let launch = announce(call, &kernel, shape, stream, arguments.clone());
        snapshot::around(call, launch, &kernel, &arguments);
    } else {
        let launch = announce(call, &kernel, shape, stream, arguments);
        let compile = || kernel.compile(tracer, function, shape.block);
        timing::around(call, launch, &kernel, meant(call, stream), compile);
    }
}

pub fn graph(call: &Call, stream: CUstream) {
    let launch = announce(call, &GRAPH, Shape::default(), stream, Vec::new());
    timing::around(call, launch, &GRAPH, meant(call, stream), || {});
}

/// Gives the launch's number.
fn announce(
    call: &Call,
    kernel: &Kernel,
    shape: Shape,
    stream: CUstream,
    arguments: Vec<u8>,
) -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let launch = COUNT.fetch_add(1, Relaxed);
    call.tracer.log(&Record::Launch(Launch {
        thread: log::thread(),
        launch,
        kernel: kernel.description(call.tracer).kernel,
        stream: meant(call, stream).addr() as u64,
        shape,
        arguments,
    }));
    launch
}

/// The stream's handle for functions that are no per-thread twins.
fn meant(call: &Call, stream: CUstream) -> CUstream {
    match (stream.is_null(), call.function.is_per_thread) {
        (true, true) => ptr::without_provenance_mut(CU_STREAM_PER_THREAD),
        (true, false) => ptr::without_provenance_mut(CU_STREAM_LEGACY),
        (false, _) => stream,
    }
}

impl Arguments {
    /// What the driver will refuse, such as a null pointer, is left as zeros.
    unsafe fn pack(&self, parameters: &[(u32, u32)]) -> Vec<u8> {
        let end = parameters.last().map_or(0, |(offset, size)| offset + size);
        let mut packed = vec![0; end as usize];
        let mut copy = |offset: u32, from: *const c_void, size: usize| {
            if !from.is_null() {
                // SAFETY: the caller vouches for each argument.
                let bytes = unsafe { slice::from_raw_parts(from.cast(), size) };
                packed[offset as usize..][..size].copy_from_slice(bytes);
            }
        };
        // SAFETY: the caller vouches for the lists.
        unsafe {
            if !self.pointers.is_null() {
                for (index, &(offset, size)) in parameters.iter().enumerate() {
                    copy(offset, *self.pointers.add(index), size as usize);
                }
            } else if let Some(buffer) = self.option(CU_LAUNCH_PARAM_BUFFER_POINTER)
                && let Some(size) = self.option(CU_LAUNCH_PARAM_BUFFER_SIZE)
            {
                copy(
                    0,
                    buffer,
                    size.cast::<usize>().read_unaligned().min(end as usize),
                );
            }
        }
        packed
    }

    unsafe fn option(&self, wanted: usize) -> Option<*const c_void> {
        let mut pair = self.extra;
        // SAFETY: the list has pairs up to its end, and we stop where the driver would.
        unsafe {
            loop {
                match pair.as_ref()?.addr() {
                    key if key == wanted => {
                        return Some(pair.add(1).read().cast_const()).filter(|it| !it.is_null());
                    }
                    CU_LAUNCH_PARAM_BUFFER_POINTER | CU_LAUNCH_PARAM_BUFFER_SIZE => {
                        pair = pair.add(2)
                    }
                    _ => return None,
                }
            }
        }
    }
}
