use crate::support::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_warm_launch_allocates_nothing() {
    let (stepper, queue) = (Stepper::new(), queue());
    // A thread's first sleep on a lock may allocate, and a full backlog brings one about.
    let release = hold(&queue);
    (0..1100).for_each(|addend| _ = stepper.step(&queue, addend));
    drop(release);
    queue.wait(queue.submitted()).unwrap();

    let before = ALLOCATIONS.get();
    for burst in [1, 10, 1000] {
        (0..burst).for_each(|addend| _ = stepper.step(&queue, addend));
        queue.wait(queue.submitted()).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
}
