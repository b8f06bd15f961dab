//! Order, independence, copies and fills.

use crate::{Bench, hold};
use std::sync::{Arc, Mutex};
use zluda_hal::{Command, Error, Fill, MemoryKind, Point, Rows, Transfer};

#[test]
fn commands_run_in_order_and_count_from_one() {
    let bench = Bench::new(1 << 16);
    let seen = Arc::new(Mutex::new(Vec::new()));
    for number in 1..=10_000 {
        let seen = seen.clone();
        let note = Box::new(move |_| seen.lock().unwrap().push(number));
        assert_eq!(bench.queue.submit(Command::Host(note)), Ok(number));
    }
    bench.finish().unwrap();
    assert!(seen.lock().unwrap().iter().copied().eq(1..=10_000));
}

#[test]
fn a_wait_holds_up_its_own_queue_alone() {
    let (first, second, third) = (
        Bench::new(1 << 16),
        Bench::new(1 << 16),
        Bench::new(1 << 16),
    );
    let release = hold(&*first.queue);
    let (queue, count) = (first.queue.clone(), 1);
    second
        .queue
        .submit(Command::Wait(Point { queue, count }))
        .unwrap();
    let stamps = [&second, &third].map(|bench| {
        let stamp = bench.device.create_timestamp().unwrap();
        bench.queue.submit(Command::Timestamp(&stamp)).unwrap();
        stamp
    });
    third.finish().unwrap();
    assert_eq!(second.queue.reached(1), Ok(false));
    drop(release);
    second.finish().unwrap();
    assert!(stamps[0].nanoseconds_since(&*stamps[1]).unwrap() > 0);
}

#[test]
fn fills_and_copies_touch_their_rows_and_nothing_else() {
    // A transfer of half this size bypasses the cache.
    let cache_size = u64::from(Bench::new(1 << 16).device.info().l2_cache_size);
    for (bytes, count, pitch) in [(1, 1, 1), (cache_size / 2 + 1, 1, 0), (1001, 1500, 1203)] {
        let half = (count * (pitch + 1) + bytes + 8).next_multiple_of(1 << 16);
        let bench = Bench::new(2 * half);
        let (rows, pattern) = (Rows { bytes, count }, [1, 2, 3, 4]);
        let (from, to) = (bench.place(3, pitch), bench.place(half + 6, pitch + 1));
        let fill = Fill {
            to: from,
            pattern,
            rows,
        };
        bench.queue.submit(Command::Fill(fill)).unwrap();
        bench
            .queue
            .submit(Command::Copy(Transfer { from, to, rows }))
            .unwrap();
        bench.finish().unwrap();

        let mut expected = vec![0; 2 * half as usize];
        for (row, column) in (0..count).flat_map(|row| (0..bytes).map(move |at| (row, at))) {
            let [from, to] = [from, to].map(|it| (it.offset + row * it.pitch + column) as usize);
            (expected[from], expected[to]) = (pattern[from % 4], pattern[from % 4]);
        }
        let wrong = (0..2 * half).find(|&at| bench.read::<u8>(at) != expected[at as usize]);
        assert_eq!(wrong, None);
    }
}

#[test]
fn an_impossible_allocation_is_refused() {
    let device = Bench::new(1 << 16).device;
    for size in [1 << 60, u64::MAX << 16] {
        let refusal = device.allocate(MemoryKind::Device, size).err();
        assert_eq!(refusal, Some(Error::OutOfMemory));
    }
}
