//! Launches of a tiny kernel, each of which needs the result of the one before.

use super::Cases;
use super::objects::{EVENT_KINDS, with_event};
use crate::{driver::*, fixture::new_stream};

pub fn add(cases: &mut Cases) {
    cases
        .add("launch: in a stream", |fixture| {
            fixture.time_launches(1, || fixture.count(0, fixture.stream))
        })
        .aim_at(2.0);
    cases
        .add("launch: in the legacy stream", |fixture| {
            fixture.time_launches(1, || fixture.count(0, null_mut()))
        })
        .aim_at(2.0);
    cases
        .add("launch: then synchronize", |fixture| {
            fixture.time_launches(1, || {
                fixture.count(0, fixture.stream);
                cuStreamSynchronize(fixture.stream);
            })
        })
        .aim_at(0.55);
    for (kind, flags) in EVENT_KINDS {
        cases.add(
            format!("launch: then record an event, {kind}"),
            move |fixture| {
                with_event(flags, |event| {
                    fixture.time_launches(1, || {
                        fixture.count(0, fixture.stream);
                        cuEventRecord(event, fixture.stream);
                    })
                })
            },
        );
    }
    cases.add("launch: one in each of 4 streams", |fixture| {
        let streams = [(); 4].map(|()| new_stream());
        let time = fixture.time_launches(4, || {
            (0..)
                .zip(streams)
                .for_each(|(counter, stream)| fixture.count(counter, stream));
        });
        streams.into_iter().for_each(cuStreamDestroy_v2);
        time
    });
    cases.add("launch: in 2 streams that take turns", |fixture| {
        let streams = [fixture.stream, new_stream()];
        let time = with_event(CUevent_flags::DISABLE_TIMING, |event| {
            fixture.time_launches(2, || {
                for stream in streams {
                    cuStreamWaitEvent(stream, event, 0);
                    fixture.count(0, stream);
                    cuEventRecord(event, stream);
                }
            })
        });
        cuStreamDestroy_v2(streams[1]);
        time
    });
}
