//! Stream capture.

use super::{graph_launches::*, graphs::*, *};
use CUgraphNodeType as Type;
use CUstreamCaptureMode as Mode;
use CUstreamCaptureStatus as Status;

fn begun(stream: CUstream, mode: Mode) -> CUstream {
    ok(cuStreamBeginCapture_v2(stream, mode));
    stream
}

fn capturing() -> CUstream {
    begun(non_blocking(), Mode::RELAXED)
}

#[track_caller]
pub fn captured(work: impl FnOnce(CUstream)) -> CUgraph {
    let stream = capturing();
    work(stream);
    get(|graph| cuStreamEndCapture(stream, graph))
}

fn status(stream: CUstream) -> Status {
    get(|status| cuStreamIsCapturing(stream, status))
}

fn end(stream: CUstream) -> CUresult {
    cuStreamEndCapture(stream, ANY)
}

fn follow(follower: CUstream, leader: CUstream) -> CUresult {
    cuStreamWaitEvent(follower, recorded(leader), 0)
}

fn forked(leader: CUstream) -> CUstream {
    let stream = non_blocking();
    ok(follow(stream, leader));
    stream
}

/// The graph, and what the stream's next node would depend on.
fn progress(stream: CUstream) -> (CUgraph, Vec<CUgraphNode>) {
    let (mut ends, mut count) = (std::ptr::null(), 0);
    let graph =
        get(|graph| cuStreamGetCaptureInfo_v2(stream, ANY, ANY, graph, &mut ends, &mut count));
    let ends = read::<usize>(ends as u64, count).into_iter();
    (graph, ends.map(|node| node as _).collect())
}

type Call<'a> = (&'a str, &'a dyn Fn(CUstream) -> CUresult);

/// Checks what each call returns in a capture of its own, and that a failure invalidates that.
#[track_caller]
fn check_calls(start: impl Fn() -> CUstream, expected: CUresult, calls: &[Call]) {
    for &(name, call) in calls {
        let stream = start();
        let ending = if expected == E::SUCCESS {
            expected
        } else {
            E::STREAM_CAPTURE_INVALIDATED
        };
        is((name, call(stream), end(stream)), (name, expected, ending));
    }
}

cases!(
    fn captured_work_runs_only_when_its_graph_does() {
        let (log, host, memory) = (Log::new(), pinned(), device());
        let graph = captured(|stream| {
            is(status(stream), Status::ACTIVE);
            log.append(stream, 1);
            ok(cuMemsetD8Async(memory, 1, 4, stream));
            ok(cuMemcpyDtoHAsync_v2(host, memory, 4, stream));
            ok(cuLaunchHostFunc(stream, counting_params(0).fn_, host));
            ok(cuStreamWriteValue32_v2(stream, memory, 9, 0));
            ok(cuMemcpyAsync(host, memory, 0, stream));
        });
        is(
            types(graph),
            vec![
                Type::KERNEL,
                Type::MEMSET,
                Type::MEMCPY,
                Type::HOST,
                Type::BATCH_MEM_OP,
            ],
        );
        let copy: CUDA_MEMCPY3D = get(|params| cuGraphMemcpyNodeGetParams(nodes(graph)[2], params));
        is(
            (copy.WidthInBytes, copy.srcDevice, copy.Height, copy.Depth),
            (4, memory, 1, 1),
        );
        is((log.digits(), peek(host)), (0, 0));
        let executable = instantiated(graph);
        run(executable);
        run(executable);
        is(
            (log.digits(), peek(host), word(memory)),
            (11, 0x0101_0102, 9),
        );
    }

    fn a_cooperative_launch_is_captured_as_one() {
        let (full, memory) = (
            cooperation::filling(cooperation::cooperating(c"meet"), 512, 0),
            device(),
        );
        let attributes = [(CUlaunchAttributeID::COOPERATIVE, 1)];
        run(instantiated(captured(|stream| {
            ok(launches::extended(full.on(stream), &attributes, &[memory]))
        })));
        cooperation::check_met(memory, full);
    }

    fn events_fork_and_join_streams() {
        let log = Log::new();
        let mut other = std::ptr::null_mut();
        let graph = captured(|stream| {
            log.append(stream, 1);
            other = forked(stream);
            is(status(other), Status::ACTIVE);
            log.append(other, 2);
            log.append(stream, 3);
            ok(follow(stream, other));
            log.append(stream, 4);
        });
        let [a, b, c, d] = nodes(graph)[..] else {
            panic!()
        };
        is([b, c, d].map(dependencies), [vec![a], vec![a], vec![c, b]]);
        is(status(other), Status::NONE);
    }

    fn external_events_become_nodes() {
        let event = recorded(stream());
        let graph = captured(|stream| {
            ok(cuStreamWaitEvent(stream, event, 1));
            ok(cuEventRecordWithFlags(event, stream, 1));
            ok(cuStreamWaitEvent(stream, untimed_event(), 0));
        });
        is(types(graph), vec![Type::WAIT_EVENT, Type::EVENT_RECORD]);
    }

    fn the_graph_can_be_extended_by_hand_meanwhile() {
        let log = Log::new();
        let graph = captured(|stream| {
            log.append(stream, 1);
            let (graph, ends) = progress(stream);
            is(cuGraphDestroy(graph), E::ILLEGAL_STATE);
            is(cuGraphDestroyNode(ends[0]), E::ILLEGAL_STATE);
            let (mut added, mut root) = (empty_node(graph, &ends), empty_node(graph, &[]));
            ok(cuStreamUpdateCaptureDependencies(stream, &mut added, 1, 1));
            ok(cuStreamUpdateCaptureDependencies(stream, &mut root, 1, 0));
            is(progress(stream).1, vec![added, root]);
            log.append(stream, 2);
        });
        run(instantiated(graph));
        is(log.digits(), 12);
        is(
            cuStreamUpdateCaptureDependencies(stream(), NULL, 0, 0),
            E::ILLEGAL_STATE,
        );
    }

    fn a_capture_can_add_to_an_existing_graph() {
        let (log, graph, stream) = (Log::new(), graph(), stream());
        let first = fill_node(graph, &[], fill_params(log.address, 5, 1));
        ok(cuStreamBeginCaptureToGraph(
            stream,
            graph,
            &first,
            NULL,
            1,
            Mode::RELAXED,
        ));
        log.append(stream, 6);
        is(get(|graph| cuStreamEndCapture(stream, graph)), graph);
        run(instantiated(graph));
        is(log.digits(), 56);
    }

    fn a_capture_begins_once_and_not_in_the_legacy_stream() {
        is(
            cuStreamBeginCapture_v2(NULL, Mode::RELAXED),
            E::STREAM_CAPTURE_UNSUPPORTED,
        );
        is(cuStreamBeginCapture_v2(stream(), Mode(5)), E::INVALID_VALUE);
        begun(PER_THREAD, Mode::RELAXED);
        is(
            cuStreamBeginCapture_v2(PER_THREAD, Mode::RELAXED),
            E::ILLEGAL_STATE,
        );
        ok(end(PER_THREAD));
        is(end(PER_THREAD), E::ILLEGAL_STATE);
    }

    fn a_capture_ends_where_it_began_with_all_work_joined() {
        let (log, stream) = (Log::new(), capturing());
        log.append(forked(stream), 1);
        is(
            (end(stream), status(stream)),
            (E::STREAM_CAPTURE_UNJOINED, Status::NONE),
        );

        forked(begun(stream, Mode::RELAXED));
        ok(end(stream));

        is(
            end(forked(begun(stream, Mode::RELAXED))),
            E::STREAM_CAPTURE_UNMATCHED,
        );
        is(end(stream), E::STREAM_CAPTURE_INVALIDATED);

        begun(stream, Mode::THREAD_LOCAL);
        elsewhere(|| is(end(stream), E::STREAM_CAPTURE_WRONG_THREAD));
        is(status(stream), Status::NONE);
    }

    fn an_invalid_capture_refuses_work_until_it_ends() {
        let (empty, stream) = (launch(kernel(c"empty")), capturing());
        is(
            Launch {
                grid: [0; 3],
                ..empty
            }
            .on(stream)
            .with(&[]),
            E::INVALID_VALUE,
        );
        is(status(stream), Status::INVALIDATED);
        is(empty.on(stream).with(&[]), E::STREAM_CAPTURE_INVALIDATED);
        is(
            cuEventRecord(event(), stream),
            E::STREAM_CAPTURE_INVALIDATED,
        );
        let mut graph = graph();
        is(
            cuStreamEndCapture(stream, &mut graph),
            E::STREAM_CAPTURE_INVALIDATED,
        );
        holds(graph.is_null());
        ok(empty.on(stream).with(&[]));
    }

    fn captures_do_not_mix_with_each_other_or_with_real_work() {
        let (outside, [first, second]) = (recorded(non_blocking()), [capturing(), capturing()]);
        is(follow(first, second), E::STREAM_CAPTURE_MERGE);
        is([first, second].map(end), [E::STREAM_CAPTURE_INVALIDATED; 2]);
        check_calls(
            capturing,
            E::STREAM_CAPTURE_ISOLATION,
            &[("wait", &|stream| cuStreamWaitEvent(stream, outside, 0))],
        );
        check_calls(
            capturing,
            E::STREAM_CAPTURE_IMPLICIT,
            &[("legacy", &|stream| follow(LEGACY, stream))],
        );
    }

    fn a_captured_event_stands_for_no_work() {
        check_calls(
            capturing,
            E::CAPTURED_EVENT,
            &[
                ("query", &|stream| cuEventQuery(recorded(stream))),
                ("synchronize", &|stream| {
                    cuEventSynchronize(recorded(stream))
                }),
            ],
        );
        let event = event();
        captured(|stream| {
            ok(cuEventRecord(event, stream));
            is(cuEventElapsedTime_v2(ANY, event, event), E::CAPTURED_EVENT);
        });
        is(
            [cuEventQuery(event), cuStreamWaitEvent(stream(), event, 0)],
            [E::INVALID_VALUE; 2],
        );
        ok(cuEventRecord(event, NULL));
        ok(cuEventSynchronize(event));
    }

    fn some_calls_can_never_be_captured() {
        extern "C" fn ignore(_: CUstream, _: CUresult, _: *mut c_void) {}
        let (executable, managed) = (instantiated(graph()), managed());
        check_calls(
            capturing,
            E::STREAM_CAPTURE_UNSUPPORTED,
            &[
                ("synchronize", &|stream| cuStreamSynchronize(stream)),
                ("query", &|stream| cuStreamQuery(stream)),
                ("context", &|_| cuCtxSynchronize()),
                ("record context", &|_| cuCtxRecordEvent(current(), event())),
                ("callback", &|stream| {
                    cuStreamAddCallback(stream, Some(ignore as _), NULL, 0)
                }),
                ("prefetch", &|stream| {
                    cuMemPrefetchAsync(managed, 4, 0, stream)
                }),
                ("graph", &|stream| cuGraphLaunch(executable, stream)),
            ],
        );
    }

    fn the_legacy_stream_cannot_wait_for_a_captured_one() {
        let (memory, empty) = (device(), launch(kernel(c"empty")));
        let calls: &[Call] = &[
            ("launch", &|_| empty.with(&[])),
            ("set", &|_| cuMemsetD8_v2(memory, 0, 4)),
            ("copy", &|_| cuMemcpyDtoH_v2(ANY, memory, 4)),
            ("record", &|_| cuEventRecord(event(), NULL)),
            ("synchronize", &|_| cuStreamSynchronize(NULL)),
        ];
        check_calls(
            || begun(stream(), Mode::RELAXED),
            E::STREAM_CAPTURE_IMPLICIT,
            calls,
        );
        check_calls(capturing, E::SUCCESS, calls);
        let stream = begun(stream(), Mode::RELAXED);
        is(cuStreamIsCapturing(NULL, ANY), E::STREAM_CAPTURE_IMPLICIT);
        ok(end(stream));
    }

    #[alone]
    fn the_modes_decide_about_calls_that_a_graph_would_not_repeat() {
        let (other, context) = (non_blocking(), current());
        let (event, graph) = (recorded(other), graph());
        let calls: &[Call] = &[
            ("allocate", &|_| cuMemAlloc_v2(ANY, 4)),
            ("pin", &|_| cuMemAllocHost_v2(ANY, 4)),
            ("allocate elsewhere", &|_| cuMemAllocAsync(ANY, 4, other)),
            ("free", &|_| cuMemFree_v2(0)),
            ("synchronize", &|_| cuStreamSynchronize(other)),
            ("event", &|_| cuEventSynchronize(event)),
            ("instantiate", &|_| {
                cuGraphInstantiateWithFlags(ANY, graph, 0)
            }),
        ];
        let starting = |mode| move || begun(non_blocking(), mode);
        check_calls(starting(Mode::GLOBAL), E::STREAM_CAPTURE_UNSUPPORTED, calls);
        check_calls(
            starting(Mode::THREAD_LOCAL),
            E::STREAM_CAPTURE_UNSUPPORTED,
            calls,
        );
        check_calls(capturing, E::SUCCESS, calls);

        let allocate_elsewhere = |mut mode: Mode| {
            move |_| {
                let mut result = E::UNKNOWN;
                elsewhere(|| {
                    ok(cuCtxSetCurrent(context));
                    ok(cuThreadExchangeStreamCaptureMode(&mut mode));
                    result = cuMemAlloc_v2(ANY, 4);
                });
                result
            }
        };
        for (capture, thread, expected) in [
            (Mode::GLOBAL, Mode::GLOBAL, E::STREAM_CAPTURE_UNSUPPORTED),
            (Mode::GLOBAL, Mode::THREAD_LOCAL, E::SUCCESS),
            (Mode::THREAD_LOCAL, Mode::GLOBAL, E::SUCCESS),
        ] {
            check_calls(
                starting(capture),
                expected,
                &[("thread", &|stream| allocate_elsewhere(thread)(stream))],
            );
        }

        ok(cuStreamDestroy_v2(starting(Mode::GLOBAL)()));
        ok(cuMemAlloc_v2(ANY, 4));
        ok(cuThreadExchangeStreamCaptureMode(&mut { Mode::RELAXED }));
        check_calls(starting(Mode::GLOBAL), E::SUCCESS, calls);
    }
);
