//! Events that two processes share.

use super::{graphs::zeros, *};
use crate::harness::partner::{Line, pair};

fn shareable() -> CUevent {
    let flags = CUevent_flags::DISABLE_TIMING.0 | CUevent_flags::INTERPROCESS.0;
    get(|event| cuEventCreate(event, flags))
}

#[track_caller]
fn export(event: CUevent) -> CUipcEventHandle {
    get(|handle| cuIpcGetEventHandle(handle, event))
}

#[track_caller]
fn import(line: &Line) -> CUevent {
    get(|event| cuIpcOpenEventHandle(event, line.receive::<CUipcEventHandle>()))
}

/// A record that is pending until the gate opens.
fn held_record(event: CUevent) -> Gate {
    let stream = non_blocking();
    let gate = Gate::on(stream);
    ok(cuEventRecord(event, stream));
    gate
}

/// For the side that does not hold the gate.
fn wait_for_held_record(line: &Line, event: CUevent) {
    let stream = non_blocking();
    line.meet();
    is(cuEventQuery(event), E::NOT_READY);
    ok(cuStreamWaitEvent(stream, event, 0));
    settle();
    is(cuStreamQuery(stream), E::NOT_READY);
    line.meet();
    ok(cuEventSynchronize(event));
    ok(cuEventQuery(event));
    ok(cuStreamSynchronize(stream));
    line.meet();
}

fn release(line: &Line, gate: Gate) {
    line.meet();
    line.meet();
    drop(gate);
    line.meet();
}

cases!(
    fn only_an_event_that_asked_for_it_has_a_handle() {
        is(attribute(CUdevice_attribute::IPC_EVENT_SUPPORTED), 1);
        is(cuIpcGetEventHandle(ANY, untimed_event()), E::INVALID_HANDLE);
        is(cuIpcGetEventHandle(ANY, NULL), E::INVALID_VALUE);
        let event = shareable();
        is(cuIpcGetEventHandle(NULL, event), E::INVALID_VALUE);
        is(cuIpcOpenEventHandle(ANY, export(event)), E::INVALID_CONTEXT);
        is(
            cuIpcOpenEventHandle(ANY, zeros::<CUipcEventHandle>()),
            E::MAP_FAILED,
        );
        ok(cuEventQuery(event));
        let (gate, stream) = (held_record(event), non_blocking());
        ok(cuStreamWaitEvent(stream, event, 0));
        is(cuEventQuery(event), E::NOT_READY);
        gate.holds_up(stream);
        held_record(event).blocks(|| cuEventSynchronize(event));
    }

    #[alone]
    fn a_capture_does_not_take_its_record() {
        let (event, stream) = (shareable(), stream());
        ok(cuStreamBeginCapture_v2(stream, CUstreamCaptureMode::GLOBAL));
        is(cuEventRecord(event, stream), E::STREAM_CAPTURE_UNSUPPORTED);
        ok(cuStreamEndCapture(stream, ANY));
    }

    #[unstarted]
    fn either_process_waits_for_the_other() {
        pair(
            |line| {
                let event = shareable();
                let gate = held_record(event);
                line.send(export(event));
                release(line, gate);
                wait_for_held_record(line, event);
                release(line, held_record(event));
            },
            |line| {
                let event = import(line);
                is(cuIpcGetEventHandle(ANY, event), E::INVALID_HANDLE);
                is(cuEventElapsedTime_v2(ANY, event, event), E::INVALID_HANDLE);
                wait_for_held_record(line, event);
                release(line, held_record(event));
                wait_for_held_record(line, event);
                ok(cuEventDestroy_v2(event));
            },
        );
    }

    #[unstarted]
    fn a_wait_is_for_the_record_that_was_current() {
        pair(
            |line| {
                let event = shareable();
                line.send(export(event));
                let first = held_record(event);
                line.meet();
                line.meet();
                let second = held_record(event);
                drop(first);
                line.meet();
                line.meet();
                drop(second);
                ok(cuCtxSynchronize());
            },
            |line| {
                let (event, stream) = (import(line), non_blocking());
                line.meet();
                ok(cuStreamWaitEvent(stream, event, 0));
                line.meet();
                line.meet();
                ok(cuStreamSynchronize(stream));
                is(cuEventQuery(event), E::NOT_READY);
                line.meet();
            },
        );
    }

    #[ours]
    #[unstarted]
    fn a_crash_releases_those_who_wait() {
        pair(
            |line| {
                let (event, stream) = (import(line), non_blocking());
                ok(cuStreamWaitEvent(stream, event, 0));
                is(cuStreamQuery(stream), E::NOT_READY);
                line.meet();
                ok(cuStreamSynchronize(stream));
            },
            |line| {
                let event = shareable();
                let _gate = held_record(event);
                line.send(export(event));
                line.meet();
                line.vanish();
            },
        );
    }
);
