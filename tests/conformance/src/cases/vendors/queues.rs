//! Order, faults and time, with work that is really in flight on the vendor's streams.

use super::*;
use std::time::{Duration, Instant};

/// A kernel that holds its stream until the host writes to pinned memory.
struct Running(u64);

impl Running {
    fn on(stream: CUstream) -> Self {
        let flag = pinned();
        ok(launch(special_kernel(c"await")).on(stream).with(&[flag]));
        Self(flag)
    }

    fn finish(self) {
        poke(self.0, 1);
    }

    fn trap(self) {
        poke(self.0, 2);
    }
}

cases!(
    #[backend("hip ze")]
    fn held_streams_stall_none_that_share_their_hardware_queues() {
        let (held, log) = (non_blocking(), Log::new());
        let gate = Gate::on(held);
        let event = recorded(held);
        for _ in 0..8 {
            let (waiter, free) = (non_blocking(), non_blocking());
            ok(cuStreamWaitEvent(waiter, event, 0));
            ok(cuMemsetD32Async(log.address + 4, 1, 1, waiter));
            log.append(free, 1);
            ok(cuStreamSynchronize(free));
        }
        is(cuEventQuery(event), E::NOT_READY);
        drop(gate);
        is(log.digits(), 11_111_111);
    }

    #[backend("hip ze")]
    #[alone]
    fn no_asynchronous_call_waits_for_a_running_kernel() {
        let (stream, log, host, managed) = (non_blocking(), Log::new(), pinned(), managed());
        let (registered, pageable) = (registered_of(SIZE), pageable());
        let running = Running::on(stream);
        log.append(stream, 1);
        ok(cuMemcpyAsync(managed, log.address, 4, stream));
        ok(cuMemcpyAsync(host, managed, 4, stream));
        ok(cuMemcpyAsync(log.address + 4, host, 4, stream));
        ok(cuMemcpyAsync(registered, log.address + 4, 4, stream));
        ok(cuMemcpyAsync(log.address + 8, pageable, 4, stream));
        ok(cuMemsetD8Async(host + 5, 1, 3, stream));
        ok(cuStreamDestroy_v2(non_blocking()));
        is(cuEventQuery(recorded(stream)), E::NOT_READY);
        running.finish();
        is(
            [log.digits(), peek(registered), peek(host + 4)],
            [1, 1, 0x0101_0100],
        );
    }

    #[backend("hip ze")]
    #[alone]
    fn nothing_that_was_sent_behind_a_trap_runs() {
        let (first, second, log, source) =
            (non_blocking(), non_blocking(), Log::at(pinned()), device());
        write(source, &[7u32]);
        let running = Running::on(first);
        log.append(first, 1);
        ok(cuStreamWaitEvent(second, recorded(first), 0));
        log.append(second, 2);
        for stream in [first, second] {
            ok(cuMemcpyAsync(log.address + 4, source, 4, stream));
        }
        running.trap();
        is(cuCtxSynchronize(), E::LAUNCH_FAILED);
        settle();
        is([peek(log.address), peek(log.address + 4)], [0, 0]);
    }

    #[backend("hip ze")]
    fn work_behind_a_kernel_that_could_have_trapped_runs_unasked() {
        let (stream, log, host) = (non_blocking(), Log::new(), pinned());
        let running = Running::on(stream);
        log.append(stream, 1);
        ok(cuMemcpyAsync(host, log.address, 4, stream));
        running.finish();
        while peek(host) != 1 {
            settle();
        }
    }

    #[rig("hip ze")]
    #[alone]
    fn a_trap_shows_even_if_other_threads_never_end() {
        let abandon = Launch {
            grid: [2, 1, 1],
            ..launch(special_kernel(c"abandon"))
        };
        ok(abandon.with(&[device()]));
        is(cuCtxSynchronize(), E::LAUNCH_FAILED);
    }

    #[rig("hip ze")]
    #[alone]
    fn a_process_can_exit_under_a_kernel_that_never_ends() {
        let (stream, host, source) = (non_blocking(), pinned(), device());
        Running::on(stream);
        ok(cuMemcpyAsync(host, source, 4, stream));
    }

    #[backend("hip ze")]
    #[unstarted]
    fn a_thread_that_did_not_start_the_driver_can_use_it_and_exit() {
        succeeds_in_a_child(|| {
            elsewhere(|| ok(cuInit(0)));
            use_device(0);
            std::process::exit(word(device()) as i32)
        });
    }

    #[backend("hip ze")]
    fn more_events_than_a_pool_holds_keep_their_order() {
        let (stream, waiter) = (non_blocking(), non_blocking());
        let events: Vec<_> = (0..300).map(|_| event()).collect();
        for _ in 0..2 {
            for &event in &events {
                ok(cuEventRecord(event, stream));
                ok(cuStreamWaitEvent(waiter, event, 0));
            }
            ok(cuCtxSynchronize());
            let since_first =
                |&event| get::<f32>(|time| cuEventElapsedTime(time, events[0], event));
            holds(events.iter().map(since_first).is_sorted());
        }
    }

    #[backend("hip ze")]
    #[two_devices]
    #[alone]
    fn times_lie_within_the_hosts_on_each_device() {
        // The Level Zero rig's counters wrap meanwhile.
        const PAUSE: Duration = Duration::from_millis(250);
        for ordinal in 0..2 {
            use_device(ordinal);
            let (before, start) = (Instant::now(), recorded(NULL));
            ok(cuEventSynchronize(start));
            std::thread::sleep(PAUSE);
            let end = recorded(NULL);
            ok(cuEventSynchronize(end));
            let bounds = 0.99 * PAUSE.as_secs_f32()..1.01 * before.elapsed().as_secs_f32();
            let seconds = |from, to| get::<f32>(|time| cuEventElapsedTime(time, from, to)) / 1e3;
            holds(bounds.contains(&seconds(start, end)) && bounds.contains(&-seconds(end, start)));
        }
    }

    #[backend("hip ze")]
    fn each_of_many_launches_in_flight_keeps_its_large_arguments() {
        let (stream, sum, add) = (non_blocking(), device(), special_kernel(c"add_last"));
        for round in 1..=2 {
            let running = Running::on(stream);
            for value in 1..=150 {
                let words = [value as u32; 1000];
                let pointers = [address(&sum), address(&words)];
                ok(launch(add).on(stream).raw(address(&pointers), 0));
            }
            running.finish();
            ok(cuStreamSynchronize(stream));
            is(word(sum), round * 150 * 151 / 2);
        }
    }
);
