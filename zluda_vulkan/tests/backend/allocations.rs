use crate::support::*;

#[test]
fn a_warm_launch_allocates_nothing() {
    let (stepper, queue) = (Stepper::new(), queue());
    // A thread's first sleep on a lock may allocate, and a full backlog brings one about.
    let release = hold(&queue);
    (0..1100).for_each(|addend| _ = stepper.step(&queue, addend));
    drop(release);
    queue.wait(queue.submitted()).unwrap();

    let allocations = allocation_counter::measure(|| {
        for burst in [1, 10, 1000] {
            (0..burst).for_each(|addend| _ = stepper.step(&queue, addend));
            queue.wait(queue.submitted()).unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
}
