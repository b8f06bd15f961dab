//! Stream capture.

use super::{describe::describe, no_data, read_dependencies};
use crate::abi::{FromC, In, InOut, Out};
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result, ensure,
    graph::{Dependencies, Graph, capture},
    stream::{DefaultStream, Stream},
    thread, valid,
};

pub fn cuStreamBeginCapture(default: DefaultStream, stream: Handle) -> Result {
    cuStreamBeginCapture_v2(default, stream, CUstreamCaptureMode::GLOBAL)
}

pub fn cuStreamBeginCapture_v2(
    default: DefaultStream,
    stream: Handle,
    mode: CUstreamCaptureMode,
) -> Result {
    capture::begin(
        &*Stream::find_any(default, stream)?,
        mode,
        None,
        Dependencies::default(),
    )
}

pub unsafe fn cuStreamBeginCaptureToGraph(
    default: DefaultStream,
    stream: Handle,
    graph: Handle,
    after: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    mode: CUstreamCaptureMode,
) -> Result {
    let (stream, graph) = (Stream::find_any(default, stream)?, Graph::find(graph)?);
    // SAFETY: the program states the arrays' length.
    capture::begin(&stream, mode, Some(graph), unsafe {
        read_dependencies(after, data, count)
    }?)
}

pub unsafe fn cuStreamBeginRecaptureToGraph(
    default: DefaultStream,
    stream: Handle,
    mode: CUstreamCaptureMode,
    graph: Handle,
    callback: CUgraphRecaptureCallback,
    data: u64,
) -> Result {
    let judge = move |old: Handle, new, status| {
        let Some(callback) = callback else {
            return Ok(());
        };
        // SAFETY: the program keeps its function and data alive until the capture ends.
        let verdict = unsafe {
            callback(
                data as _,
                old.into(),
                &describe(old)?,
                &describe(new)?,
                status,
            )
        };
        ensure(verdict == Error::SUCCESS, verdict)
    };
    capture::begin_again(
        &*Stream::find_any(default, stream)?,
        mode,
        Graph::find(graph)?,
        Box::new(judge),
    )
}

pub fn cuStreamEndCapture(default: DefaultStream, stream: Handle, graph: Out<CUgraph>) -> Result {
    let ended = capture::end(&*Stream::find_any(default, stream)?);
    graph.set_if_wanted(ended.unwrap_or(Handle::NULL));
    ended.map(drop)
}

pub fn cuStreamIsCapturing(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
) -> Result {
    status.set(capture::status(
        &*Stream::find_any(default, stream)?,
        |_| Ok(()),
    )?)
}

pub fn cuStreamGetCaptureInfo(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
) -> Result {
    let give = |progress: capture::Progress| {
        id.set_if_wanted(progress.id);
        Ok(())
    };
    status.set(capture::status(&*Stream::find_any(default, stream)?, give)?)
}

pub fn cuStreamGetCaptureInfo_v2(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    ends: Out<*const CUgraphNode>,
    count: Out<usize>,
) -> Result {
    // SAFETY: the pointer is null.
    let data = unsafe { Out::from_c(std::ptr::null_mut()) };
    cuStreamGetCaptureInfo_v3(default, stream, status, id, graph, ends, data, count)
}

pub fn cuStreamGetCaptureInfo_v3(
    default: DefaultStream,
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    ends: Out<*const CUgraphNode>,
    data: Out<*const CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    valid(data.is_null() || !ends.is_null())?;
    status.set(capture::status(&stream, |progress| {
        let has_data = progress.ends.data.iter().any(|&data| data != [0; _]);
        ensure(
            !has_data || !data.is_null() || ends.is_null(),
            Error::LOSSY_QUERY,
        )?;
        id.set_if_wanted(progress.id);
        graph.set_if_wanted(progress.graph);
        ends.set_if_wanted(progress.ends.nodes.as_ptr().cast::<CUgraphNode>());
        data.set_if_wanted(progress.ends.data.as_ptr().cast::<CUgraphEdgeData>());
        count.set_if_wanted(progress.ends.nodes.len());
        Ok(())
    })?)
}

pub unsafe fn cuStreamUpdateCaptureDependencies(
    default: DefaultStream,
    stream: Handle,
    ends: In<CUgraphNode>,
    count: usize,
    flags: c_uint,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { cuStreamUpdateCaptureDependencies_v2(default, stream, ends, no_data(), count, flags) }
}

pub unsafe fn cuStreamUpdateCaptureDependencies_v2(
    default: DefaultStream,
    stream: Handle,
    ends: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    flags: c_uint,
) -> Result {
    let stream = Stream::find_any(default, stream)?;
    valid(flags <= CUstreamUpdateCaptureDependencies_flags::SET_CAPTURE_DEPENDENCIES.0)?;
    // SAFETY: the program states the arrays' length.
    capture::update_dependencies(
        &stream,
        &unsafe { read_dependencies(ends, data, count) }?,
        flags != 0,
    )
}

pub fn cuThreadExchangeStreamCaptureMode(mode: InOut<CUstreamCaptureMode>) -> Result {
    mode.1.set(thread::exchange_capture_mode(mode.0.get()?))
}
