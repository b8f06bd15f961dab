use crate::support::*;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::{env, process, thread, time::Duration};
use zluda_hal::*;

fn wait_for(queue: &Arc<dyn Queue>) -> Command<'static> {
    Command::Wait(Point {
        queue: queue.clone(),
        count: queue.submitted(),
    })
}

#[test]
fn launches_run_in_order() {
    let (stepper, queue) = (Stepper::new(), queue());
    for addend in 0..3000 {
        assert_eq!(stepper.step(&queue, addend), u64::from(addend) + 1);
    }
    queue.wait(3000).unwrap();
    assert_eq!(stepper.state.word(), Stepper::expected(0..3000));
}

#[test]
fn the_host_sees_a_result_as_soon_as_its_wait_ends() {
    let (stepper, queue, mut expected) = (Stepper::new(), queue(), 0u32);
    for addend in 0..if DEVICE.info().emulated { 20 } else { 150_000 } {
        queue.wait(stepper.step(&queue, addend)).unwrap();
        expected = expected.wrapping_mul(3).wrapping_add(addend);
        assert_eq!(stepper.state.word(), expected);
    }
}

#[test]
fn work_starts_without_a_further_call() {
    let (stepper, queue) = (Stepper::new(), queue());
    (0..500).for_each(|addend| _ = stepper.step(&queue, addend));
    while stepper.state.word() != Stepper::expected(0..500) {
        thread::yield_now();
    }
    while !queue.reached(500).unwrap() {}
}

#[test]
fn a_host_function_sees_earlier_work_and_holds_later_work() {
    let (stepper, queue) = (Arc::new(Stepper::new()), queue());
    let (report, reported) = mpsc::channel();
    for addend in 1..20 {
        stepper.step(&queue, addend);
        let (stepper, report) = (stepper.clone(), report.clone());
        queue
            .submit(Command::Host(Box::new(move |_| {
                _ = report.send(stepper.state.word())
            })))
            .unwrap();
    }
    queue.wait(queue.submitted()).unwrap();
    assert!(
        reported
            .try_iter()
            .eq((1..20).map(|last| Stepper::expected(1..=last)))
    );
}

#[test]
fn held_queues_delay_no_other() {
    let (stepper, first, free) = (Stepper::new(), queue(), queue());
    let release = hold(&first);
    let mut chain = vec![first];
    for addend in 0..20 {
        let next = queue();
        next.submit(wait_for(chain.last().unwrap())).unwrap();
        stepper.step(&next, addend);
        chain.push(next);
    }
    free.wait(stepper.step(&free, 100)).unwrap();
    assert_eq!(stepper.state.word(), 100);
    assert_eq!(chain[20].reached(1), Ok(false));
    drop(release);
    chain
        .iter()
        .for_each(|queue| queue.wait(queue.submitted()).unwrap());
    assert_eq!(
        stepper.state.word(),
        Stepper::expected([100].into_iter().chain(0..20))
    );
}

#[test]
fn a_held_queue_takes_any_amount_of_work() {
    let (stepper, queue) = (Stepper::new(), queue());
    let release = hold(&queue);
    (0..2500).for_each(|addend| _ = stepper.step(&queue, addend));
    drop(release);
    queue.wait(queue.submitted()).unwrap();
    assert_eq!(stepper.state.word(), Stepper::expected(0..2500));
}

#[test]
fn queues_take_turns() {
    let (stepper, queues) = (Stepper::new(), [queue(), queue(), queue()]);
    for turn in 0..300 {
        let queue = &queues[(turn + 1) % 3];
        queue.submit(wait_for(&queues[turn % 3])).unwrap();
        stepper.step(queue, turn as u32);
    }
    queues
        .iter()
        .for_each(|queue| queue.wait(queue.submitted()).unwrap());
    assert_eq!(stepper.state.word(), Stepper::expected(0..300));
}

#[test]
fn threads_share_a_queue() {
    let queue = queue();
    let work = || {
        let stepper = Stepper::new();
        for addend in 0..200 {
            let count = stepper.step(&queue, addend);
            if addend % 7 == 3 {
                queue.wait(count).unwrap();
                assert_eq!(stepper.state.word(), Stepper::expected(0..=addend));
            }
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
}

#[test]
fn a_queue_waits_for_another_device_and_copies_its_host_memory() {
    let (stepper, queue, device) = (Stepper::new(), queue(), open());
    let (other, result) = (device.create_queue().unwrap(), HostMemory::holding(&[0; 4]));
    let release = hold(&queue);
    stepper.step(&queue, 7);
    other.submit(wait_for(&queue)).unwrap();
    let (from, to) = (
        place(&stepper.state.memory, 0, 4),
        place(&result.memory, 0, 4),
    );
    let count = other.submit(copy(from, to, 4, 1)).unwrap();
    assert_eq!(other.reached(count), Ok(false));
    drop(release);
    other.wait(count).unwrap();
    assert_eq!(result.word(), 7);
}

#[test]
fn timestamps_follow_the_queues_order_and_can_be_reused() {
    let (stepper, queue) = (Stepper::new(), queue());
    let stamps: Vec<_> = (0..300)
        .map(|_| DEVICE.create_timestamp().unwrap())
        .collect();
    let origin = DEVICE.create_timestamp().unwrap();
    queue.submit(Command::Timestamp(&origin)).unwrap();
    let mut times = Vec::new();
    for _ in 0..2 {
        for stamp in &stamps {
            stepper.step(&queue, 0);
            queue.submit(Command::Timestamp(stamp)).unwrap();
        }
        queue.wait(queue.submitted()).unwrap();
        let times_now = stamps.iter().map(|stamp| stamp.nanoseconds_since(&*origin));
        times.extend(times_now.map(Result::unwrap));
    }
    assert!(times.is_sorted() && times[0] < times[599]);
}

#[test]
fn a_running_kernel_sees_what_the_host_writes() {
    let text = "
        memory param=8 local=0 shared=0
        flag:i64 = load.param.8.readonly 0:i32
        store.global.4.volatile.system flag, 1:i32
        loop {
            seen:i32 = load.global.4.volatile.system flag
            waiting:pred = eq seen, 1:i32
            repeat waiting
        }
        store.global.4.volatile.system flag, 3:i32
    ";
    let (program, flag, queue) = (
        program(text.parse().unwrap()),
        HostMemory::holding(&[0; 4]),
        queue(),
    );
    let count = queue
        .submit(Command::Launch(single(
            &program,
            &flag.address().to_le_bytes(),
        )))
        .unwrap();
    // Some versions of lavapipe end a long loop by themselves, so the flag may be 3 already.
    while flag.word() == 0 {}
    thread::sleep(Duration::from_millis(2));
    // SAFETY: the block is aligned host memory.
    let word = unsafe { AtomicU32::from_ptr(flag.address() as *mut u32) };
    _ = word.compare_exchange(1, 2, SeqCst, SeqCst);
    while flag.word() != 3 {}
    queue.wait(count).unwrap();
}

#[test]
fn a_process_can_exit_with_work_in_flight() {
    const NAME: &str = "queues::a_process_can_exit_with_work_in_flight";
    const IS_CHILD: &str = "EXIT_WITH_WORK_IN_FLIGHT";
    if env::var_os(IS_CHILD).is_some() {
        let (stepper, queue) = (Stepper::new(), queue());
        (0..1000).for_each(|addend| _ = stepper.step(&queue, addend));
        process::exit(42);
    }
    let mut child = process::Command::new(env::current_exe().unwrap());
    let output = child.args(["--exact", NAME]).env(IS_CHILD, "1").output();
    assert_eq!(output.unwrap().status.code(), Some(42));
}

#[test]
fn brief_launches_see_what_other_blocks_wrote_before_them() {
    const WORDS: u32 = 1024;
    const BYTES: u64 = 4 * WORDS as u64;
    let text = format!(
        "memory param=20 local=0 shared=0
         from:i64 = load.param.8.readonly 0:i32
         to:i64 = load.param.8.readonly 8:i32
         first:i32 = load.param.4.readonly 16:i32
         thread:i32 = thread_id.x
         block:i32 = block_id.x
         threads:i32 = block_size.x
         earlier:i32 = mul block, threads
         own:i32 = add earlier, thread
         index:i32 = add own, first
         scattered:i32 = mul index, 77:i32
         other:i32 = and scattered, {}:i32
         wide_other:i64 = zero_extend other
         source_offset:i64 = shl wide_other, 2:i64
         source:i64 = add from, source_offset
         old:i32 = load.global.4.readonly source
         tripled:i32 = mul old, 3:i32
         new:i32 = add tripled, index
         wide_index:i64 = zero_extend index
         target_offset:i64 = shl wide_index, 2:i64
         target:i64 = add to, target_offset
         store.global.4 target, new",
        WORDS - 1
    );
    let (program, queue) = (program(text.parse().unwrap()), queue());
    let memory = DEVICE.allocate(MemoryKind::Device, 64 << 10).unwrap();
    queue
        .submit(fill(place(&memory, 0, 0), 0, BYTES, 1))
        .unwrap();
    // On a GPU, enough for the code that needs no barriers to be compiled and used.
    let steps = if DEVICE.info().emulated {
        1500
    } else {
        100_000
    };
    for step in 0..steps {
        let [from, to] = [step, step + 1].map(|step| memory.address() + step % 2 * BYTES);
        let (parts, threads) = (1 + u32::from(step % 41 == 0), 32 << (step % 3));
        for part in 0..parts {
            let params = [from, to, (part * WORDS / parts).into()];
            let launch = Launch {
                grid: [WORDS / parts / threads, 1, 1],
                block: [threads, 1, 1],
                ..single(&program, bytemuck::cast_slice(&params))
            };
            match part {
                0 => queue.submit(Command::Launch(launch)).unwrap(),
                _ => queue.submit_beside(launch).unwrap(),
            };
        }
    }
    let result = HostMemory::holding(&[0; BYTES as usize]);
    finish(
        &queue,
        copy(place(&memory, 0, 0), place(&result.memory, 0, 0), BYTES, 1),
    )
    .unwrap();
    let expected = (0..steps).fold(vec![0u32; WORDS as usize], |old, _| {
        let new = |index| {
            old[(index * 77 % WORDS) as usize]
                .wrapping_mul(3)
                .wrapping_add(index)
        };
        (0..WORDS).map(new).collect()
    });
    assert!(result.bytes() == bytemuck::cast_slice::<_, u8>(&expected));
}
