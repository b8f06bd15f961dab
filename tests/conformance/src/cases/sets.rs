//! Memory sets.

use super::*;

const KNOWN_KINDS: [fn(usize) -> u64; 3] = [device_of, pinned_of, managed_of];

/// Checks that `set` writes rows of a value into each kind of memory, and nothing else.
#[track_caller]
fn check(
    value: &[u8],
    pitch: usize,
    (width, height): (usize, usize),
    set: impl Fn(u64) -> CUresult,
) {
    let (offset, size) = (value.len(), value.len() * (width + 2) + pitch * height);
    let mut expected = vec![0; size];
    for row in 0..height {
        expected[offset + row * pitch..][..width * value.len()]
            .copy_from_slice(&value.repeat(width));
    }
    for make in KNOWN_KINDS {
        let memory = make(size);
        ok(set(memory + offset as u64));
        is(read::<u8>(memory, size), expected.clone());
    }
}

cases!(
    fn bytes_are_set_at_any_alignment() {
        for count in [1, 2, 3, 4, 9, 3_000_001] {
            check(&[0xab], 0, (count, 1), |at| cuMemsetD8_v2(at, 0xab, count));
        }
    }

    fn halfwords_are_set() {
        for count in [1, 2, 101] {
            check(&[1, 2], 0, (count, 1), |at| {
                cuMemsetD16_v2(at, 0x0201, count)
            });
        }
    }

    fn words_are_set() {
        check(&[1, 2, 3, 4], 0, (101, 1), |at| {
            cuMemsetD32_v2(at, 0x0403_0201, 101)
        });
    }

    fn rectangles_are_set() {
        check(&[9], 7, (3, 5), |at| cuMemsetD2D8_v2(at, 7, 9, 3, 5));
        check(&[1, 2], 10, (3, 5), |at| {
            cuMemsetD2D16_v2(at, 10, 0x0201, 3, 5)
        });
        check(&[1, 2, 3, 4], 20, (3, 5), |at| {
            cuMemsetD2D32_v2(at, 20, 0x0403_0201, 3, 5)
        });
        check(&[9], 3, (3, 5), |at| cuMemsetD2D8_v2(at, 3, 9, 3, 5));
    }

    fn every_asynchronous_form_sets() {
        let stream = stream();
        check(&[9], 0, (5, 1), |at| cuMemsetD8Async(at, 9, 5, stream));
        check(&[1, 2], 0, (5, 1), |at| {
            cuMemsetD16Async(at, 0x0201, 5, stream)
        });
        check(&[1, 2, 3, 4], 0, (5, 1), |at| {
            cuMemsetD32Async(at, 0x0403_0201, 5, stream)
        });
        check(&[9], 7, (3, 5), |at| {
            cuMemsetD2D8Async(at, 7, 9, 3, 5, stream)
        });
        check(&[1, 2], 10, (3, 5), |at| {
            cuMemsetD2D16Async(at, 10, 0x0201, 3, 5, stream)
        });
        check(&[1, 2, 3, 4], 20, (3, 5), |at| {
            cuMemsetD2D32Async(at, 20, 0x0403_0201, 3, 5, stream)
        });
    }

    fn an_empty_set_checks_nothing() {
        ok(cuMemsetD8_v2(0, 0, 0));
        ok(cuMemsetD32_v2(device() + 2, 0, 0));
        ok(cuMemsetD2D8_v2(device(), 8, 0, 8, 0));
    }

    fn values_must_be_aligned() {
        let memory = device();
        is(cuMemsetD16_v2(memory + 1, 0, 1), E::INVALID_VALUE);
        is(cuMemsetD32_v2(memory + 2, 0, 1), E::INVALID_VALUE);
        is(cuMemsetD2D32_v2(memory, 6, 0, 1, 2), E::INVALID_VALUE);
    }

    fn a_set_stays_inside_known_memory() {
        let memory = device();
        is(cuMemsetD8_v2(0, 0, 1), E::INVALID_VALUE);
        is(cuMemsetD8_v2(pageable(), 0, 1), E::INVALID_VALUE);
        is(cuMemsetD8_v2(memory, 0, SIZE + 1), E::INVALID_VALUE);
        ok(cuMemsetD2D8_v2(memory, 900, 0, 100, 2));
        is(cuMemsetD2D8_v2(memory, 900, 0, 101, 2), E::INVALID_VALUE);
    }

    fn the_pitch_matters_only_between_rows() {
        let memory = device();
        is(cuMemsetD2D8_v2(memory, 4, 0, 8, 2), E::INVALID_VALUE);
        check(&[9], 0, (8, 1), |at| cuMemsetD2D8_v2(at, 4, 9, 8, 1));
    }

    fn a_synchronous_set_of_device_memory_does_not_wait() {
        let memory = device();
        let gate = Gate::on(NULL);
        ok(cuMemsetD32_v2(memory, 3, 1));
        gate.holds_up(NULL);
        is(word(memory), 3);
    }

    fn a_synchronous_set_of_what_the_host_sees_waits() {
        for memory in [pinned(), managed()] {
            Gate::on(stream()).blocks(|| cuMemsetD32_v2(memory, 3, 1));
            is(peek(memory), 3);
        }
    }

    fn an_asynchronous_set_keeps_its_place_in_the_stream() {
        let (log, stream) = (Log::at(pinned()), non_blocking());
        let gate = Gate::on(stream);
        log.append(stream, 9);
        ok(cuMemsetD32Async(log.address, 1, 1, stream));
        log.append(stream, 2);
        is(peek(log.address), 0);
        drop(gate);
        is(log.digits(), 12);
    }
);
