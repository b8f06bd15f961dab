//! What has no oracle: the ways in which a dispatch stops, and its dealings with other threads.

use crate::{
    device::{Device, region},
    inputs::*,
};
use amdgpu_interpreter::{Cause, Counts, Dispatch, Region, Stop};
use std::{
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    thread,
};

fn launch(
    device: &Device,
    dispatch: Dispatch,
    argument: u64,
    words: &[AtomicU32],
    writable: bool,
) -> Result<Counts, Stop> {
    let regions: [Region; 1] = [region(words, writable)];
    // SAFETY: the words are atomic, and are borrowed for the launch.
    unsafe { device.launch(dispatch, &[argument], &regions) }
}

fn run(device: &Device, kernel: &str, words: &[AtomicU32]) -> Result<Counts, Stop> {
    launch(
        device,
        device.dispatch(kernel, GROUP_SIZE),
        words.as_ptr().addr() as u64,
        words,
        true,
    )
}

fn zeros<const COUNT: usize>() -> [AtomicU32; COUNT] {
    [const { AtomicU32::new(0) }; COUNT]
}

fn faults(device: &Device) {
    let words = zeros::<4>();
    let start = words.as_ptr().addr() as u64;
    let cause = |kernel, argument, writable| {
        let result = launch(
            device,
            device.dispatch(kernel, GROUP_SIZE),
            argument,
            &words,
            writable,
        );
        result.err().map(|stop| stop.cause)
    };
    let fault = |address, write| Some(Cause::Fault { address, write });
    assert_eq!(cause("load", start + 12, false), None);
    assert_eq!(cause("load", start + 13, false), fault(start + 16, false));
    assert_eq!(cause("load", 0, false), fault(0, false));
    assert_eq!(cause("store", start, false), fault(start, true));
    assert_eq!(cause("store", start - 4, true), fault(start - 4, true));
    assert_eq!(cause("load_scratch", 63, false), None);
    assert!(matches!(
        cause("load_scratch", 1 << 20, false),
        Some(Cause::Fault { .. })
    ));
    assert_eq!(cause("trap", 0, false), Some(Cause::Trap(2)));
}

fn what_is_not_modelled(device: &Device) {
    for (kernel, named) in [
        ("unknown_instruction", "v_cubeid_f32"),
        ("unknown_modifier", "neg_lo"),
        ("unallocated_register", "v200"),
    ] {
        let stop = run(device, kernel, &[]).unwrap_err();
        assert!(
            matches!(stop.cause, Cause::Unknown(_)) && stop.to_string().contains(named),
            "{stop}"
        );
    }
}

fn poison(device: &Device) {
    let words = zeros::<3>();
    run(device, "read_unwritten", &words).unwrap();
    assert!(
        words
            .iter()
            .all(|word| f32::from_bits(word.load(SeqCst)).is_nan()),
        "{words:x?}"
    );
}

fn other_threads(device: &Device) {
    let turn = zeros::<1>();
    thread::scope(|scope| {
        let kernel = scope.spawn(|| run(device, "answer_host", &turn).unwrap());
        for number in [1, 3, 5] {
            turn[0].store(number, SeqCst);
            while turn[0].load(SeqCst) == number && !kernel.is_finished() {
                thread::yield_now();
            }
        }
    });
    assert_eq!(turn[0].load(SeqCst), 6);

    let counters = zeros::<2>();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| run(device, "count", &counters).unwrap());
        }
    });
    assert_eq!(
        counters.map(AtomicU32::into_inner),
        [4 * 100 * THREADS as u32 / 2; 2]
    );
}

fn partial_groups(device: &Device) {
    let cells = zeros::<{ 6 * 4 * 6 }>();
    let (grid, group) = ([5, 3, 6], [3, 2, 4]);
    let dispatch = Dispatch {
        grid,
        group,
        ..device.dispatch("indices", 1)
    };
    launch(device, dispatch, cells.as_ptr().addr() as u64, &cells, true).unwrap();
    for (index, cell) in cells.iter().enumerate() {
        assert_eq!(
            cell.load(SeqCst),
            u32::from(index % 6 < 5 && index / 6 % 4 < 3),
            "cell {index}"
        );
    }
}

fn cancelling(device: &Device) {
    thread::scope(|scope| {
        let kernel = scope.spawn(|| run(device, "answer_host", &zeros::<1>()));
        device.cancelled.store(true, SeqCst);
        assert_eq!(kernel.join().unwrap().unwrap_err().cause, Cause::Cancelled);
    });
}

/// Gives what the kernel that reads the clocks executed.
pub fn check(device: &Device) -> Counts {
    faults(device);
    what_is_not_modelled(device);
    poison(device);
    other_threads(device);
    partial_groups(device);
    let counts = run(device, "wait_a_while", &[]).unwrap();
    cancelling(device);
    counts
}
