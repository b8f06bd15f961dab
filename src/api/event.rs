//! Events.

use crate::abi::Out;
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    ensure,
    event::Event,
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
    let stream = Stream::find(default, stream)?;
    Event::find(event)?.record(&stream)
}

pub fn cuEventRecordWithFlags(
    default: DefaultStream,
    event: Handle,
    stream: Handle,
    flags: c_uint,
) -> Result {
    check_not_external(flags)?;
    cuEventRecord(default, event, stream)
}

pub fn cuStreamWaitEvent(
    default: DefaultStream,
    stream: Handle,
    event: Handle,
    flags: c_uint,
) -> Result {
    let (stream, event) = (Stream::find(default, stream)?, Event::find(event)?);
    check_not_external(flags)?;
    event.hold(&stream)
}

/// The one flag of records and waits is for streams that are being captured, and none is.
fn check_not_external(flags: c_uint) -> Result {
    valid(flags <= CUevent_record_flags::EXTERNAL.0)?;
    ensure(flags == 0, Error::ILLEGAL_STATE)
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
