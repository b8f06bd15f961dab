//! Which streams wait for which without being told to.

use super::*;

/// Checks that work on `second` waits for earlier work on `first`.
#[track_caller]
fn follows(first: CUstream, second: CUstream) {
    let log = Log::new();
    let gate = Gate::on(first);
    log.append(first, 1);
    log.append(second, 2);
    gate.holds_up(second);
    is(log.digits(), 12);
}

/// Checks that work on `second` can finish while `first` is held.
#[track_caller]
fn overtakes(first: CUstream, second: CUstream) {
    let log = Log::new();
    let gate = Gate::on(first);
    log.append(first, 1);
    log.append(second, 2);
    ok(cuEventSynchronize(recorded(second)));
    drop(gate);
    is(log.digits(), 21);
}

cases!(
    fn a_stream_keeps_its_order() {
        let (log, stream) = (Log::new(), stream());
        (1..=9).for_each(|digit| log.append(stream, digit));
        is(log.digits(), 123_456_789);
    }

    fn the_legacy_stream_follows_a_blocking_stream() {
        follows(stream(), LEGACY);
    }

    fn a_blocking_stream_follows_the_legacy_stream() {
        follows(LEGACY, stream());
    }

    fn the_legacy_and_per_thread_streams_follow_each_other() {
        follows(PER_THREAD, LEGACY);
        follows(LEGACY, PER_THREAD);
    }

    fn blocking_streams_do_not_wait_for_each_other() {
        overtakes(stream(), stream());
        overtakes(stream(), PER_THREAD);
    }

    fn a_non_blocking_stream_and_the_legacy_stream_are_independent() {
        overtakes(LEGACY, non_blocking());
        overtakes(non_blocking(), LEGACY);
    }

    fn the_legacy_stream_orders_blocking_streams_around_it() {
        let (log, first, second) = (Log::new(), stream(), stream());
        let gate = Gate::on(first);
        log.append(first, 1);
        log.append(NULL, 2);
        log.append(second, 3);
        gate.holds_up(second);
        is(log.digits(), 123);
    }

    fn turns_with_the_legacy_stream_can_repeat() {
        let (log, streams) = (Log::new(), [LEGACY, stream(), LEGACY, PER_THREAD]);
        (1..=9).for_each(|digit| log.append(streams[digit % 4], digit as u64));
        is(log.digits(), 123_456_789);
    }

    fn a_stream_created_later_still_follows_the_legacy_stream() {
        let log = Log::new();
        let gate = Gate::on(NULL);
        let late = stream();
        log.append(late, 1);
        gate.holds_up(late);
    }

    fn the_legacy_stream_follows_a_destroyed_stream() {
        let (log, stream) = (Log::new(), stream());
        let gate = Gate::on(stream);
        log.append(stream, 1);
        ok(cuStreamDestroy_v2(stream));
        log.append(NULL, 2);
        gate.holds_up(NULL);
        is(log.digits(), 12);
    }

    fn a_destroyed_blocking_stream_leaves_no_trace_in_its_successor() {
        let (log, old) = (Log::new(), stream());
        log.append(old, 1);
        ok(cuStreamSynchronize(old));
        ok(cuStreamDestroy_v2(old));
        let _gate = Gate::on(non_blocking());
        log.append(NULL, 2);
        is(word(log.address), 12);
    }

    fn asking_the_legacy_stream_includes_blocking_streams() {
        let gate = Gate::on(stream());
        is(cuStreamQuery(NULL), E::NOT_READY);
        ok(cuStreamQuery(PER_THREAD));
        gate.blocks(|| cuStreamSynchronize(NULL));
    }

    fn asking_the_legacy_stream_adds_no_order() {
        let (log, other) = (Log::new(), stream());
        let _gate = Gate::on(stream());
        is(cuStreamQuery(NULL), E::NOT_READY);
        log.append(other, 1);
        ok(cuStreamSynchronize(other));
    }

    fn an_idle_blocking_stream_is_idle_whatever_the_legacy_stream_does() {
        let stream = stream();
        let _gate = Gate::on(NULL);
        ok(cuStreamQuery(stream));
        ok(cuStreamSynchronize(stream));
    }

    fn a_record_takes_turns_with_the_legacy_stream() {
        let (stream, event) = (stream(), untimed_event());
        for (held, recording) in [(LEGACY, stream), (stream, LEGACY)] {
            let gate = Gate::on(held);
            ok(cuEventRecord(event, recording));
            gate.blocks(|| cuEventSynchronize(event));
        }
    }

    fn a_wait_on_the_legacy_stream_holds_blocking_streams() {
        let (log, source, blocking) = (Log::new(), non_blocking(), stream());
        let gate = Gate::on(source);
        ok(cuStreamWaitEvent(NULL, recorded(source), 0));
        log.append(blocking, 1);
        gate.holds_up(blocking);
    }

    fn legacy_streams_of_two_contexts_are_independent() {
        let log = Log::new();
        let (_other, _gate) = Context::with(0, || Gate::on(NULL));
        log.append(NULL, 1);
        is(log.digits(), 1);
    }

    fn per_thread_entry_points_avoid_the_legacy_stream() {
        let (store, memory, value) = (kernel(c"store"), device(), 8u32);
        let _gate = Gate::on(stream());
        let arguments = [address(&memory), address(&value)];
        ok(cuMemsetD32_v2_ptds(memory, 1, 2));
        ok(cuLaunchKernel_ptsz(
            store,
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            NULL,
            address(&arguments),
            NULL,
        ));
        ok(cuStreamSynchronize_ptsz(NULL));
        is(
            get::<[u32; 2]>(|result| cuMemcpyDtoH_v2_ptds(result as u64, memory, 8)),
            [8, 1],
        );
    }

    fn a_threads_stream_finishes_its_work_after_the_thread() {
        let (log, context) = (Log::new(), current());
        elsewhere(|| {
            ok(cuCtxSetCurrent(context));
            (1..=3).for_each(|digit| log.append(PER_THREAD, digit));
        });
        is(word(log.address), 123);
    }

    fn threads_can_share_streams() {
        let (census, memory) = (kernel(c"census") as u64, device());
        let [context, shared] = [current() as u64, stream() as u64];
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    ok(cuCtxSetCurrent(context));
                    for stream in [LEGACY, PER_THREAD, shared as _].repeat(100) {
                        ok(launch(census as _).on(stream).with(&[memory]));
                    }
                });
            }
        });
        is(word(memory), 1200);
    }

    #[env("CUDA_LAUNCH_BLOCKING", "1")]
    fn launch_blocking_makes_a_launch_wait() {
        let log = Log::at(pinned());
        for digit in [1, 2] {
            log.append(non_blocking(), digit);
            is(peek(log.address) % 10, digit as u32);
        }
        is(launch(kernel(c"fault")).with(&[]), E::LAUNCH_FAILED);
    }
);
