//! Copies of one row: what they accept, and when they wait.

use super::*;

pub const KINDS: [fn(usize) -> u64; 5] =
    [device_of, pinned_of, managed_of, pageable_of, registered_of];

/// Copies between every two kinds of memory at odd offsets, and checks the bytes around as well.
fn check_every_pair(size: usize, copy: impl Fn(u64, u64) -> CUresult) {
    let bytes = pattern(size);
    let expected = [&[0; 3][..], &bytes, &[0; 5]].concat();
    let targets = KINDS.map(|make| make(size + 8));
    for (from_kind, make) in KINDS.iter().enumerate() {
        let from = make(size + 1) + 1;
        write(from, &bytes);
        for (to_kind, &to) in targets.iter().enumerate() {
            write(to, &vec![0u8; size + 8]);
            ok(copy(to + 3, from));
            ok(cuCtxSynchronize());
            is(
                (from_kind, to_kind, read::<u8>(to, size + 8) == expected),
                (from_kind, to_kind, true),
            );
        }
    }
}

cases!(
    fn small_uploads_to_an_idle_device_reach_every_stream() {
        let ([first, second], memory, staged) =
            ([non_blocking(), non_blocking()], device(), pinned());
        let (mut expected, log) = (vec![0u32; 48], Log::at(memory));
        // Some repeat a place, some overlap another, and there are more than a driver may gather.
        let places = [(0, 1), (4, 8), (4, 8), (6, 2), (0, 1)].into_iter();
        for (value, (start, count)) in (1..).zip(places.chain((8..48).map(|it| (it, 1)))) {
            (0..count).for_each(|index| poke(staged + 4 * index as u64, value));
            ok(cuMemcpyHtoDAsync_v2(
                memory + 4 * start as u64,
                staged,
                4 * count,
                first,
            ));
            ok(cuStreamSynchronize(first));
            expected[start..start + count].fill(value);
        }
        write(memory, &[7u32]);
        log.append(second, 3);
        expected[0] = 73;
        ok(cuStreamSynchronize(second));
        is(read::<u32>(memory, 48), expected);
    }

    fn memory_can_be_freed_right_after_a_small_upload() {
        const LARGE: usize = 300 << 20;
        let (kept, freed) = (device(), get(|address| cuMemAlloc_v2(address, LARGE)));
        write(kept, &[1u32]);
        write(freed, &[2u32]);
        ok(cuMemFree_v2(freed));
        ok(cuCtxSynchronize());
        is(word(kept), 1);
    }

    fn small_copies_work_between_all_kinds() {
        check_every_pair(13, |to, from| cuMemcpy(to, from, 13));
    }

    fn small_asynchronous_copies_work_between_all_kinds() {
        let stream = non_blocking();
        check_every_pair(13, |to, from| cuMemcpyAsync(to, from, 13, stream));
    }

    fn large_copies_work_between_all_kinds() {
        const LARGE: usize = (6 << 20) + 1;
        check_every_pair(LARGE, |to, from| cuMemcpy(to, from, LARGE));
    }

    fn large_asynchronous_copies_work_between_all_kinds() {
        const LARGE: usize = (6 << 20) + 1;
        let stream = non_blocking();
        check_every_pair(LARGE, |to, from| cuMemcpyAsync(to, from, LARGE, stream));
    }

    fn very_large_pageable_copies_make_a_round_trip() {
        const LARGE: usize = (21 << 20) + 3;
        let (bytes, memory, stream) = (pattern(LARGE), device_of(LARGE + 1), stream());
        let expected = [&bytes[..], &[0]].concat();
        ok(cuMemcpyHtoDAsync_v2(
            memory,
            address(&bytes[..]),
            LARGE,
            stream,
        ));
        holds(read::<u8>(memory, LARGE + 1) == expected);
        write(memory + 1, &bytes);
        holds(read::<u8>(memory + 1, LARGE) == bytes);
    }

    fn directed_copies_make_a_round_trip() {
        let (bytes, first, second, back) = (pattern(SIZE), device(), device(), pageable());
        ok(cuMemcpyHtoD_v2(first, address(&bytes[..]), SIZE));
        ok(cuMemcpyDtoD_v2(second, first, SIZE));
        ok(cuMemcpyDtoH_v2(back, second, SIZE));
        is(read::<u8>(back, SIZE), bytes);
    }

    fn asynchronous_copies_keep_their_place_in_the_stream() {
        let (log, stream, host, second) = (Log::new(), non_blocking(), pinned(), device());
        let gate = Gate::on(stream);
        ok(cuMemcpyHtoDAsync_v2(log.address, host, 4, stream));
        log.append(stream, 2);
        ok(cuMemcpyDtoDAsync_v2(second, log.address, 4, stream));
        ok(cuMemcpyDtoHAsync_v2(host + 4, second, 4, stream));
        poke(host, 1);
        gate.holds_up(stream);
        is(peek(host + 4), 12);
    }

    fn an_empty_copy_checks_nothing_and_does_not_wait() {
        let _gate = Gate::on(NULL);
        ok(cuMemcpyHtoD_v2(0, NULL, 0));
        ok(cuMemcpyDtoH_v2(NULL, 0, 0));
        ok(cuMemcpy(0, 0, 0));
    }

    fn null_pointers_are_invalid() {
        let (memory, host) = (device(), pageable());
        is(cuMemcpyHtoD_v2(memory, NULL, 4), E::INVALID_VALUE);
        is(cuMemcpyHtoD_v2(0, host, 4), E::INVALID_VALUE);
        is(cuMemcpyDtoH_v2(NULL, memory, 4), E::INVALID_VALUE);
        is(cuMemcpy(0, memory, 4), E::INVALID_VALUE);
        is(cuMemcpy(memory, 0, 4), E::INVALID_VALUE);
    }

    fn a_copy_cannot_leave_its_allocation() {
        let (memory, host, roomy) = (device(), pinned(), pageable_of(2 * SIZE));
        is(cuMemcpyHtoD_v2(memory, roomy, SIZE + 1), E::INVALID_VALUE);
        is(
            cuMemcpyHtoD_v2(memory + SIZE as u64 - 1, roomy, 2),
            E::INVALID_VALUE,
        );
        is(cuMemcpyDtoH_v2(roomy, memory, SIZE + 1), E::INVALID_VALUE);
        is(cuMemcpyHtoD_v2(memory, host + 1, SIZE), E::INVALID_VALUE);
        is(
            cuMemcpyDtoD_v2(memory + 1, device(), SIZE),
            E::INVALID_VALUE,
        );
        is(cuMemcpyDtoH_v2(roomy, memory, usize::MAX), E::INVALID_VALUE);
    }

    fn the_device_side_must_be_known_memory() {
        let (memory, freed, host) = (device(), device(), pageable());
        ok(cuMemFree_v2(freed));
        is(cuMemcpyHtoD_v2(freed, host, 4), E::INVALID_VALUE);
        is(cuMemcpyHtoD_v2(host, host + 8, 4), E::INVALID_VALUE);
        is(cuMemcpyDtoH_v2(host, host + 8, 4), E::INVALID_VALUE);
        is(cuMemcpyDtoD_v2(memory, host, 4), E::INVALID_VALUE);
    }

    fn the_named_direction_yields_to_known_memory() {
        let (memory, host) = (device(), pinned());
        poke(host, 4);
        ok(cuMemcpyDtoD_v2(memory, host, 4));
        ok(cuMemcpyHtoD_v2(memory + 8, memory, 4));
        ok(cuMemcpyHtoD_v2(host + 8, memory + 8, 4));
        is(word(host + 8), 4);
    }

    fn synchronous_copies_with_the_host_wait_for_blocking_streams() {
        let (memory, stream) = (device(), stream());
        for other in [pageable(), pinned(), managed()] {
            Gate::on(stream).blocks(|| cuMemcpy(memory, other, 4));
            Gate::on(stream).blocks(|| cuMemcpy(other, memory, 4));
        }
    }

    fn synchronous_copies_do_not_wait_for_non_blocking_streams() {
        let memory = device();
        let _gate = Gate::on(non_blocking());
        write(memory, &[3u32]);
        is(word(memory), 3);
    }

    fn a_synchronous_copy_within_the_device_does_not_wait() {
        let (to, from) = (device(), device());
        let gate = Gate::on(NULL);
        ok(cuMemcpyDtoD_v2(to, from, 4));
        gate.holds_up(NULL);
    }

    fn an_asynchronous_upload_takes_pageable_bytes_at_once() {
        let (memory, host, stream) = (device(), pageable(), stream());
        let gate = Gate::on(stream);
        for index in 0..50 {
            poke(host, index);
            ok(cuMemcpyHtoDAsync_v2(
                memory + 4 * u64::from(index),
                host,
                4,
                stream,
            ));
        }
        gate.holds_up(stream);
        is(read::<u32>(memory, 50), (0..50).collect());
    }

    fn an_asynchronous_upload_follows_the_legacy_stream() {
        let (log, host, stream) = (Log::new(), pageable(), stream());
        let gate = Gate::on(NULL);
        log.append(NULL, 1);
        poke(host, 7);
        ok(cuMemcpyHtoDAsync_v2(log.address, host, 4, stream));
        drop(gate);
        is(log.digits(), 7);
    }

    fn an_asynchronous_download_to_pageable_memory_waits() {
        let (log, host, stream) = (Log::new(), pageable(), stream());
        let gate = Gate::on(stream);
        log.append(stream, 8);
        gate.blocks(|| cuMemcpyDtoHAsync_v2(host, log.address, 4, stream));
        is(peek(host), 8);
    }

    fn an_asynchronous_copy_between_host_buffers_waits() {
        let stream = stream();
        for (to, from) in [
            (pinned(), pinned()),
            (pinned(), pageable()),
            (pageable(), pageable()),
        ] {
            Gate::on(stream).blocks(|| cuMemcpyAsync(to, from, 4, stream));
        }
    }

    fn another_contexts_memory_can_be_copied() {
        let (other, foreign) = Context::with(0, device);
        let (own, stream) = (device(), stream());
        write(own, &[1u32, 2, 3]);
        ok(cuMemcpyPeer(foreign, other.0, own, current(), 8));
        ok(cuMemcpyPeerAsync(
            foreign + 8,
            NULL,
            own + 8,
            NULL,
            4,
            stream,
        ));
        is(read::<u32>(foreign, 3), vec![1, 2, 3]);
        is(
            cuMemcpyPeer(foreign, other.0, pageable(), current(), 4),
            E::INVALID_VALUE,
        );
    }

    fn a_peer_copy_follows_the_other_contexts_blocking_streams() {
        let (own, held) = (device(), Held::new(stream));
        ok(cuMemcpyPeer(own, current(), held.memory, held.context.0, 4));
        held.gate.holds_up(NULL);
        is(word(own), 5);
    }

    fn a_peer_copy_ignores_the_other_contexts_non_blocking_streams() {
        let (own, held) = (device(), Held::new(non_blocking));
        ok(cuMemcpyPeer(own, current(), held.memory, held.context.0, 4));
        is(word(own), 0);
    }

    fn a_peer_copy_holds_the_other_contexts_later_work() {
        let (other, (log, stream)) = Context::with(0, || (Log::new(), stream()));
        let own = device();
        let gate = Gate::on(NULL);
        ok(cuMemcpyPeer(log.address, other.0, own, current(), 4));
        log.append(stream, 1);
        gate.holds_up(stream);
    }

    fn a_plain_copy_between_contexts_is_ordered_like_a_peer_copy() {
        let (own, held) = (device(), Held::new(stream));
        ok(cuMemcpyDtoD_v2(own, held.memory, 4));
        held.gate.holds_up(NULL);
        is(word(own), 5);
    }

    fn a_download_follows_the_work_of_the_memorys_context() {
        let (host, held) = (pageable(), Held::new(stream));
        held.gate.blocks(|| cuMemcpyDtoH_v2(host, held.memory, 4));
        is(peek(host), 5);
    }

    fn an_asynchronous_copy_ignores_the_other_contexts_work() {
        let (own, stream, held) = (device(), stream(), Held::new(stream));
        ok(cuMemcpyPeerAsync(
            own,
            current(),
            held.memory,
            held.context.0,
            4,
            stream,
        ));
        is(word(own), 0);
    }

    fn a_set_ignores_the_other_contexts_work() {
        let held = Held::new(stream);
        ok(cuMemsetD32_v2(held.memory + 4, 1, 1));
        ok(cuStreamSynchronize(NULL));
    }
);

/// Another context's memory, which a stream of that context sets to 5 once the gate opens.
struct Held {
    gate: Gate,
    memory: u64,
    context: Context,
}

impl Held {
    fn new(stream: fn() -> CUstream) -> Self {
        let (context, (log, stream)) = Context::with(0, || (Log::new(), stream()));
        let gate = Gate::on(stream);
        log.append(stream, 5);
        Self {
            gate,
            memory: log.address,
            context,
        }
    }
}
