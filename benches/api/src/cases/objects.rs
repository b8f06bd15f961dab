//! Contexts, streams, events and textures.

use super::Cases;
use crate::{driver::*, fixture::new_stream};

pub fn add(cases: &mut Cases) {
    contexts(cases);
    streams(cases);
    events(cases);
    textures(cases);
}

fn contexts(cases: &mut Cases) {
    cases.add("context: create and destroy", |fixture| {
        fixture.time(|| cuCtxDestroy_v2(get(|context| cuCtxCreate_v2(context, 0, 0))))
    });
    cases
        .add("context: push and pop", |fixture| {
            fixture.time(|| {
                cuCtxPushCurrent_v2(fixture.context);
                assert_eq!(get(cuCtxPopCurrent_v2), fixture.context);
            })
        })
        .aim_at(1.0);
    cases.add("context: get and set the current one", |fixture| {
        fixture.time(|| cuCtxSetCurrent(get(cuCtxGetCurrent)))
    });
    cases.add("context: synchronize when idle", |fixture| {
        fixture.time(cuCtxSynchronize)
    });
    cases.add("context: read a device attribute", |fixture| {
        fixture.time(|| assert!(fixture.has(CUdevice_attribute::MULTIPROCESSOR_COUNT)))
    });
}

fn streams(cases: &mut Cases) {
    cases.add("stream: create and destroy", |fixture| {
        fixture.time(|| cuStreamDestroy_v2(new_stream()))
    });
    cases.add("stream: create, use and destroy 64", |fixture| {
        fixture.time_launches(64, || {
            let streams = [(); 64].map(|()| new_stream());
            (0..)
                .zip(streams)
                .for_each(|(counter, stream)| fixture.count(counter, stream));
            cuCtxSynchronize();
            streams.into_iter().for_each(cuStreamDestroy_v2);
        })
    });
    cases.add("stream: query when idle", |fixture| {
        fixture.time(|| cuStreamQuery(fixture.stream))
    });
    cases.add("stream: synchronize when idle", |fixture| {
        fixture.time(|| cuStreamSynchronize(fixture.stream))
    });
    cases.add("stream: host function", |fixture| {
        extern "C" fn nothing(_: *mut c_void) {}
        fixture.time(|| cuLaunchHostFunc(fixture.stream, Some(nothing), null_mut()))
    });
}

pub const EVENT_KINDS: [(&str, CUevent_flags); 2] = [
    ("untimed", CUevent_flags::DISABLE_TIMING),
    ("timed", CUevent_flags::DEFAULT),
];

pub fn with_event<T>(flags: CUevent_flags, then: impl FnOnce(CUevent) -> T) -> T {
    let event = get(|event| cuEventCreate(event, flags.0));
    let result = then(event);
    cuEventDestroy_v2(event);
    result
}

fn events(cases: &mut Cases) {
    for (kind, flags) in EVENT_KINDS {
        cases
            .add(
                format!("event: create and destroy, {kind}"),
                move |fixture| fixture.time(|| with_event(flags, drop)),
            )
            .aim_at(1.0);
        cases
            .add(format!("event: record, {kind}"), move |fixture| {
                with_event(flags, |event| {
                    fixture.time(|| cuEventRecord(event, fixture.stream))
                })
            })
            .aim_at(1.0);
    }
    let finished = |call: fn(CUevent)| {
        move |fixture: &crate::fixture::Fixture| {
            with_event(CUevent_flags::DEFAULT, |event| {
                cuEventRecord(event, fixture.stream);
                cuEventSynchronize(event);
                fixture.time(|| call(event))
            })
        }
    };
    cases
        .add("event: query", finished(cuEventQuery))
        .aim_at(1.0);
    let elapsed = |event| assert_eq!(get(|time| cuEventElapsedTime(time, event, event)), 0.0);
    cases.add("event: elapsed time", finished(elapsed));
}

fn new_array(side: usize) -> CUarray {
    let description = CUDA_ARRAY_DESCRIPTOR {
        Width: side,
        Height: side,
        Format: CUarray_format::FLOAT,
        NumChannels: 1,
    };
    get(|array| cuArrayCreate_v2(array, &description))
}

fn textures(cases: &mut Cases) {
    for side in [16, 4096] {
        cases.add(
            format!("texture: create and destroy an array, {side}²"),
            move |fixture| fixture.time(|| cuArrayDestroy(new_array(side))),
        );
    }
    cases.add("texture: create and destroy an object", |fixture| {
        let (array, mut resource) = (new_array(16), zeroed::<CUDA_RESOURCE_DESC>());
        resource.res.array.hArray = array;
        let time = fixture.time(|| {
            cuTexObjectDestroy(get(|it| {
                cuTexObjectCreate(it, &resource, &zeroed(), null_mut())
            }));
        });
        cuArrayDestroy(array);
        time
    });
}
