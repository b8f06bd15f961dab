//! Events.

use crate::abi::Out;
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    ensure,
    event::Event,
    graph::{Operation, capture},
    stream::{DefaultStream, Stream},
    valid,
};

pub use {cuEventDestroy_v2 as cuEventDestroy, cuEventElapsedTime_v2 as cuEventElapsedTime};

pub fn cuEventCreate(event: Out<CUevent>, flags: c_uint) -> Result {
    let context = Context::current()?;
    event.set_with(|| Event::create(context, flags))
}

pub fn cuEventDestroy_v2(event: Handle) -> Result {
    Event::destroy(event)
}

pub fn cuEventRecord(default: DefaultStream, event: Handle, stream: Handle) -> Result {
    cuEventRecordWithFlags(default, event, stream, 0)
}

pub fn cuEventRecordWithFlags(
    default: DefaultStream,
    event: Handle,
    stream: Handle,
    flags: c_uint,
) -> Result {
    let (stream, event) = (Stream::find_any(default, stream)?, Event::find(event)?);
    if is_external(flags)? {
        event.check_recordable(&stream.context)?;
        return capture::add(&stream, Operation::Record(event));
    }
    event.record(&stream)
}

pub fn cuStreamWaitEvent(
    default: DefaultStream,
    stream: Handle,
    event: Handle,
    flags: c_uint,
) -> Result {
    let (stream, event) = (Stream::find_any(default, stream)?, Event::find(event)?);
    match is_external(flags)? {
        true => capture::add(&stream, Operation::Wait(event)),
        false => event.hold(&stream),
    }
}

/// The one flag of records and waits asks a capture for a node, in place of an edge.
fn is_external(flags: c_uint) -> Result<bool> {
    valid(flags <= CUevent_record_flags::EXTERNAL.0).map(|()| flags != 0)
}

pub fn cuEventQuery(event: Handle) -> Result {
    Event::find(event)?.query()
}

pub fn cuEventSynchronize(event: Handle) -> Result {
    Event::find(event)?.synchronize()
}

pub fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: Handle, end: Handle) -> Result {
    ensure(!milliseconds.is_null(), Error::INVALID_HANDLE)?;
    milliseconds.set(Event::find(end)?.milliseconds_since(&*Event::find(start)?)?)
}
