//! Streams' properties, and the program's functions that run in them.

use super::*;
use CUlaunchAttributeID as Id;
use std::sync::{Arc, Mutex};

fn priority(stream: CUstream) -> i32 {
    get(|priority| cuStreamGetPriority(stream, priority))
}

fn id(stream: impl Argument<CUstream>) -> u64 {
    get(|id| cuStreamGetId(stream, id))
}

fn set(stream: CUstream, id: Id, value: i32) -> CUresult {
    let mut union = [0; 16];
    union[0] = value;
    cuStreamSetAttribute(stream, id, address(&union))
}

fn value(stream: CUstream, id: Id) -> i32 {
    get::<[i32; 16]>(|union| cuStreamGetAttribute(stream, id, union as u64))[0]
}

extern "C" fn remember(stream: CUstream, status: CUresult, data: *mut c_void) {
    // SAFETY: the cases pass such a place, and wait before they read it.
    unsafe { *data.cast() = Some((stream, status)) };
}

cases!(
    fn creation_checks_its_arguments() {
        is(cuStreamCreate(ANY, 2), E::INVALID_VALUE);
        is(cuStreamCreate(NULL, 0), E::INVALID_VALUE);
    }

    fn default_streams_cannot_be_destroyed() {
        for stream in [std::ptr::null_mut(), LEGACY, PER_THREAD] {
            is(cuStreamDestroy_v2(stream), E::INVALID_HANDLE);
        }
    }

    fn flags_are_kept() {
        let flags = |stream| get::<u32>(|flags| cuStreamGetFlags(stream, flags));
        is(
            [LEGACY, PER_THREAD, stream(), non_blocking()].map(flags),
            [0, 0, 0, 1],
        );
    }

    fn priorities_are_clamped_to_the_range() {
        let (least, greatest) = get2::<i32, i32>(cuCtxGetStreamPriorityRange);
        is((least, greatest), (0, -5));
        let with =
            |wanted: i32| priority(get(|stream| cuStreamCreateWithPriority(stream, 0, wanted)));
        is([5, 0, -2, -99].map(with), [0, 0, -2, -5]);
        is(priority(LEGACY), 0);
        ok(cuCtxGetStreamPriorityRange(NULL, NULL));
    }

    fn ids_are_distinct_and_never_reused() {
        let old = stream();
        let old_id = id(old);
        ok(cuStreamDestroy_v2(old));
        let ids = [old_id, id(stream()), id(LEGACY), id(PER_THREAD)];
        is(std::collections::BTreeSet::from(ids).len(), 4);
        is(id(NULL), id(LEGACY));
    }

    fn each_thread_has_its_own_per_thread_stream() {
        let (context, own) = (current(), id(PER_THREAD));
        is(get::<u64>(|id| cuStreamGetId_ptsz(NULL, id)), own);
        is(get::<u64>(|id| cuStreamGetId_ptsz(LEGACY, id)), id(NULL));
        elsewhere(|| {
            ok(cuCtxSetCurrent(context));
            holds(id(PER_THREAD) != own);
        });
    }

    fn a_stream_knows_its_context_and_device() {
        let (other, foreign) = Context::with(0, stream);
        let context = |stream| get::<CUcontext>(|context| cuStreamGetCtx(stream, context));
        is(
            [foreign, LEGACY, PER_THREAD].map(context),
            [other.0, current(), current()],
        );
        is(
            get2(|context, green| cuStreamGetCtx_v2(foreign, context, green)),
            (other.0, 0 as CUgreenCtx),
        );
        is(get::<i32>(|device| cuStreamGetDevice(foreign, device)), 0);
    }

    fn queries_refuse_a_null_result() {
        let stream = stream();
        is(cuStreamGetFlags(stream, NULL), E::INVALID_VALUE);
        is(cuStreamGetPriority(stream, NULL), E::INVALID_VALUE);
        is(cuStreamGetId(stream, NULL), E::INVALID_VALUE);
        is(cuStreamGetCtx(stream, NULL), E::INVALID_VALUE);
        is(cuStreamIsCapturing(stream, NULL), E::INVALID_VALUE);
    }

    fn attributes_are_kept_and_copied() {
        let (source, copy) = (stream(), stream());
        ok(set(source, Id::PRIORITY, -99));
        ok(set(source, Id::SYNCHRONIZATION_POLICY, 2));
        ok(cuStreamCopyAttributes(copy, source));
        is(
            [
                value(copy, Id::PRIORITY),
                priority(copy),
                value(copy, Id::SYNCHRONIZATION_POLICY),
            ],
            [-5, -5, 2],
        );
    }

    fn attributes_are_not_copied_between_contexts() {
        let (_other, foreign) = Context::with(0, stream);
        is(cuStreamCopyAttributes(stream(), foreign), E::INVALID_VALUE);
    }

    fn bad_attributes_are_refused() {
        let stream = stream();
        is(set(stream, Id::SYNCHRONIZATION_POLICY, 9), E::INVALID_VALUE);
        is(set(stream, Id::MEM_SYNC_DOMAIN, 7), E::INVALID_VALUE);
        is(set(stream, Id::COOPERATIVE, 1), E::INVALID_VALUE);
        is(
            cuStreamGetAttribute(stream, Id::IGNORE, ANY),
            E::INVALID_VALUE,
        );
    }

    fn a_stream_is_not_being_captured() {
        let stream = stream();
        is(
            get(|status| cuStreamIsCapturing(stream, status)),
            CUstreamCaptureStatus::NONE,
        );
        is(
            get(|status| cuStreamGetCaptureInfo_v3(stream, status, ANY, ANY, ANY, ANY, ANY)),
            CUstreamCaptureStatus::NONE,
        );
        is(cuStreamEndCapture(stream, ANY), E::ILLEGAL_STATE);
    }

    fn the_capture_mode_is_exchanged() {
        let mut mode = CUstreamCaptureMode::RELAXED;
        for old in [CUstreamCaptureMode::GLOBAL, CUstreamCaptureMode::RELAXED] {
            ok(cuThreadExchangeStreamCaptureMode(&mut mode));
            is(mode, old);
        }
    }

    fn a_stream_works_on_a_thread_without_a_context() {
        let (log, stream, result) = (Log::new(), stream(), pinned());
        elsewhere(|| {
            ok(cuMemsetD32Async(log.address, 1, 1, stream));
            log.append(stream, 2);
            ok(cuMemcpyDtoHAsync_v2(result, log.address, 4, stream));
            ok(cuStreamSynchronize(stream));
            ok(cuStreamDestroy_v2(stream));
        });
        is(peek(result), 12);
    }

    fn a_destroyed_stream_finishes_its_work() {
        let (log, stream) = (Log::new(), non_blocking());
        let gate = Gate::on(stream);
        log.append(stream, 5);
        ok(cuStreamDestroy_v2(stream));
        ok(cuStreamSynchronize(non_blocking()));
        gate.blocks(cuCtxSynchronize);
        is(log.digits(), 5);
    }

    fn hundreds_of_streams_can_be_alive() {
        let (store, memory) = (kernel(c"store"), device());
        let streams: Vec<_> = (0..200).map(|_| stream()).collect();
        for (index, &stream) in (0..).zip(&streams) {
            ok(launch(store).on(stream).with(&[memory + 4 * index, index]));
        }
        streams
            .into_iter()
            .for_each(|stream| ok(cuStreamDestroy_v2(stream)));
        is(read::<u32>(memory, 200), (0..200).collect());
    }

    fn host_functions_need_a_function_and_no_flags() {
        is(cuLaunchHostFunc(NULL, None, NULL), E::INVALID_VALUE);
        is(cuStreamAddCallback(NULL, None, NULL, 0), E::INVALID_VALUE);
        is(
            cuStreamAddCallback(NULL, Some(remember as _), NULL, 1),
            E::INVALID_VALUE,
        );
    }

    fn a_host_function_runs_between_its_neighbours() {
        let (log, stream) = (Log::at(pinned()), stream());
        let address = log.address;
        log.append(stream, 1);
        in_stream(stream, move || {
            settle();
            poke(address, peek(address) * 10 + 2);
        });
        log.append(stream, 3);
        is(log.digits(), 123);
    }

    fn host_functions_run_in_order_on_another_thread() {
        let (seen, stream, caller) = (
            Arc::new(Mutex::new(Vec::new())),
            stream(),
            std::thread::current().id(),
        );
        for index in 0..100 {
            let seen = seen.clone();
            in_stream(stream, move || {
                holds(std::thread::current().id() != caller);
                seen.lock().unwrap().push(index);
            });
        }
        ok(cuStreamSynchronize(stream));
        is(seen.lock().unwrap().clone(), (0..100).collect());
    }

    fn a_host_function_runs_without_any_further_call() {
        let (sender, receiver) = std::sync::mpsc::channel();
        in_stream(stream(), move || sender.send(()).unwrap());
        is(receiver.recv(), Ok(()));
    }

    fn a_callback_gets_its_stream_as_it_was_named() {
        for stream in [std::ptr::null_mut(), LEGACY, PER_THREAD, stream()] {
            let mut seen = None;
            ok(cuStreamAddCallback(
                stream,
                Some(remember as _),
                address_mut(&mut seen),
                0,
            ));
            ok(cuStreamSynchronize(stream));
            is(seen, Some((stream, E::SUCCESS)));
        }
    }

    fn a_host_function_can_only_query() {
        let (stream, event, context) = (stream(), event(), current());
        in_stream(stream, move || {
            is(cuCtxGetCurrent(ANY), E::NOT_PERMITTED);
            is(cuCtxPushCurrent_v2(context), E::NOT_PERMITTED);
            is(cuMemAlloc_v2(ANY, 4), E::NOT_PERMITTED);
            is(cuDeviceGetCount(ANY), E::NOT_PERMITTED);
            is(cuStreamQuery(stream), E::NOT_READY);
            ok(cuEventQuery(event));
            ok(cuGetErrorName(E::SUCCESS, ANY));
        });
        ok(cuStreamSynchronize(stream));
    }
);
