use crate::{kernels, support::*};
use std::sync::Arc;
use zluda_hal::*;
use zluda_ptx::ir::{Function, interpret};

const NOISE_SIZE: usize = 64 << 10;

/// Runs the function on the device and in the interpreter, and compares all of memory.
fn compare(
    name: &str,
    function: Function,
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared_size: u32,
) {
    let mut global = noise(NOISE_SIZE);
    global.resize(5 * NOISE_SIZE, 0);
    let memory = HostMemory::holding(&global);
    let global_address = memory.address();
    let mut params = noise(function.memory.param as usize);
    params[..8].copy_from_slice(&global_address.to_le_bytes());
    let params = &params;

    let program = &program(function.clone());
    let launch = Launch {
        program,
        grid,
        block,
        dynamic_shared_size,
        params,
        cooperative: false,
    };
    finish(&queue(), Command::Launch(launch)).unwrap();
    let launch = interpret::Launch {
        grid,
        block,
        dynamic_shared_size,
        params,
        global: &mut global,
        global_address,
    };
    interpret::interpret(&function, launch).unwrap();

    let got = memory.bytes();
    let words = got.chunks(4).zip(global.chunks(4)).enumerate();
    let mut wrong: Vec<_> = words.filter(|(_, (got, right))| got != right).collect();
    // One example of each of a thread's outputs.
    wrong.sort_by_key(|(index, _)| index % 64);
    wrong.dedup_by_key(|(index, _)| *index % 64);
    assert!(wrong.is_empty(), "{name}: (word, (got, right)) {wrong:x?}");
}

#[test]
fn kernels_match_the_interpreter() {
    for (name, body) in kernels::ALL {
        compare(name, kernels::parse(body), [3, 2, 2], kernels::BLOCK, 0);
    }
}

#[test]
fn local_and_shared_memory_may_exceed_what_a_shader_has() {
    let spaces = kernels::ALL
        .iter()
        .find(|(name, _)| *name == "spaces")
        .unwrap()
        .1;
    for (local, shared) in [(20 << 10, 2048), (20 << 10, 100 << 10), (512 << 10, 2048)] {
        let mut function = kernels::parse(spaces);
        (function.memory.local, function.memory.shared) = (local, shared);
        compare("spilled", function, [3, 2, 2], kernels::BLOCK, 0);
    }
}

#[test]
fn accesses_find_the_part_of_shared_memory_that_overflows() {
    // The loop's accesses push that part to either end or between them. The others go anywhere.
    for busy in [[0, 0], [0xfe00, 0xfe00], [0, 0xfe00], [0x3000, 0x5000]] {
        let body = format!(
            "mine:i32 = shl thread, 3:i32
             loop i:i32 = 0:i32 {{
                 place:i32 = add mine, i
                 store.shared.4 place, i, a
                 next:i32 = add i, 512:i32
                 more:pred = lt_u next, 0x10000:i32
                 repeat more, next
             }}
             barrier
             spread:i32 = mul thread, 1020:i32
             old:i32 = atomic.add.shared.block spread, b
             barrier
             first:i32 = add mine, {}:i32
             second:i32 = add mine, {}:i32
             loop i:i32 = 0:i32 {{
                 u:i32, v:i32 = load.shared.4 first
                 store.shared.4 second, v, u
                 next:i32 = add i, 1:i32
                 more:pred = lt_u next, 3:i32
                 repeat more, next
             }}
             barrier
             anywhere:i32 = and c, 0xfff0:i32
             p:i32, q:i32, r:i32, s:i32 = load.shared.4 anywhere
             store.global.4 out, p, q, r, s
             byte:i32 = load.shared.1 spread
             near:i32 = load.shared.4 second
             store.global.4 out1, old, byte, near, near",
            busy[0], busy[1]
        );
        let mut function = kernels::parse(&body);
        function.memory.shared = 64 << 10;
        compare("overflow", function, [3, 2, 2], kernels::BLOCK, 0);
    }
}

#[test]
fn a_grid_may_be_longer_than_the_devices_limit() {
    let text = "
        memory param=8 local=0 shared=0
        memory:i64 = load.param.8.readonly 0:i32
        block:i32 = block_id.x
        blocks:i32 = grid_size.x
        sum:i32 = add block, blocks
        index:i64 = zero_extend block
        offset:i64 = shl index, 2:i64
        place:i64 = add memory, offset
        store.global.4 place, sum
    ";
    compare(
        "long grid",
        text.parse().unwrap(),
        [70_000, 1, 1],
        [1; 3],
        0,
    );
}

#[test]
fn dynamic_shared_memory_reaches_cudas_limit() {
    let most = DEVICE.info().max_shared_memory - 16;
    for (size, blocks) in [(256, 2), (30_000, 2), (48 << 10, 2), (most, 1000)] {
        let text = format!(
            "memory param=8 local=0 shared=16
             memory:i64 = load.param.8.readonly 0:i32
             thread:i32 = thread_id.x
             block:i32 = block_id.x
             back:i32 = mul thread, 4:i32
             mine:i32 = sub {}:i32, back
             value:i32 = mul block, thread
             store.shared.4 mine, value
             barrier
             theirs:i32 = xor mine, 4:i32
             passed:i32 = load.shared.4 theirs
             start:i32 = mul block, 256:i32
             offset:i32 = add start, back
             wide_offset:i64 = zero_extend offset
             place:i64 = add memory, wide_offset
             store.global.4 place, passed",
            16 + size - 4
        );
        compare(
            "dynamic",
            text.parse().unwrap(),
            [blocks, 1, 1],
            [64, 1, 1],
            size,
        );
    }
}

#[test]
fn scattered_parameters_arrive_however_many_are_used() {
    for step in [4, 12, 20, 100] {
        let offsets = (8..1024).step_by(step).take(64).zip(0..);
        let copy = |(offset, index)| {
            format!(
                "value:i32 = load.param.4.readonly {offset}:i32
                 place:i64 = add out, {}:i64
                 store.global.4 place, value\n",
                4 * index
            )
        };
        let body: String = offsets.map(copy).collect();
        compare("parameters", kernels::parse(&body), [1; 3], [1; 3], 0);
    }
}

#[test]
fn each_launch_keeps_its_own_large_parameters() {
    const SIZE: usize = 32_764;
    let text = format!(
        "memory param={SIZE} local=0 shared=0
         place:i64 = load.param.8.readonly 0:i32
         last:i32 = load.param.4.readonly {}:i32
         store.global.4 place, last",
        SIZE - 4
    );
    let (program, queue) = (program(text.parse().unwrap()), queue());
    let results = HostMemory::holding(&[0; 4 * 40]);
    let mut params = vec![0; SIZE];
    for index in 0..40u32 {
        params[..8].copy_from_slice(&(results.address() + 4 * u64::from(index)).to_le_bytes());
        params[SIZE - 4..].copy_from_slice(&index.to_le_bytes());
        queue
            .submit(Command::Launch(single(&program, &params)))
            .unwrap();
    }
    queue.wait(queue.submitted()).unwrap();
    assert_eq!(
        results.bytes(),
        (0..40u32).flat_map(u32::to_le_bytes).collect::<Vec<_>>()
    );
}

#[test]
fn a_trap_stops_its_queue_and_no_other() {
    let (trap, stepper) = (program("trap.assert".parse().unwrap()), Stepper::new());
    let (queue, other) = (queue(), queue());
    let (report, reported) = std::sync::mpsc::channel();
    let release = hold(&queue);
    stepper.step(&queue, 1);
    queue.submit(Command::Launch(single(&trap, &[]))).unwrap();
    stepper.step(&queue, 2);
    queue
        .submit(fill(place(&stepper.state.memory, 0, 4), 9, 4, 1))
        .unwrap();
    let count = queue
        .submit(Command::Host(Box::new(move |health| {
            _ = report.send(health)
        })))
        .unwrap();
    other
        .submit(Command::Wait(Point {
            queue: queue.clone(),
            count,
        }))
        .unwrap();
    let last = stepper.step(&other, 4);
    drop(release);

    let fault = Error::Fault(Fault::Assert);
    assert_eq!(queue.wait(count), Err(fault.clone()));
    assert_eq!(queue.reached(0), Err(fault.clone()));
    assert_eq!(reported.recv().unwrap(), Err(fault));
    assert_eq!(other.wait(last), Ok(()));
    assert_eq!(stepper.state.word(), Stepper::expected([1, 4]));
}

#[test]
fn a_read_just_past_shared_memory_is_no_fault() {
    let text = "
        memory param=8 local=0 shared=32
        place:i64 = load.param.8.readonly 0:i32
        offset:i32 = load.global.4 place
        store.shared.4 0:i32, offset
        stray:i32 = load.shared.4 offset
        store.global.4 place, stray
    ";
    let (program, offset) = (
        program(text.parse().unwrap()),
        HostMemory::holding(&[32, 0, 0, 0]),
    );
    let params = offset.address().to_le_bytes();
    assert_eq!(
        finish(&queue(), Command::Launch(single(&program, &params))),
        Ok(())
    );
}

#[test]
fn a_store_through_null_is_a_fault() {
    // A GPU loses the device over this, so the test has one of its own.
    let device = open();
    let text = "
        memory param=8 local=0 shared=0
        place:i64 = load.param.8.readonly 0:i32
        store.global.4 place, 1:i32
    ";
    let program = program_on(&device, text.parse().unwrap());
    let result = finish(
        &device.create_queue().unwrap(),
        Command::Launch(single(&program, &[0; 8])),
    );
    assert_eq!(result, Err(Error::Fault(Fault::IllegalAddress)));
}

#[test]
fn a_kernel_runs_its_own_code_while_other_threads_load_and_drop_theirs() {
    // A GPU's driver needs thousands of tries to go wrong.
    let rounds = if DEVICE.info().emulated { 2 } else { 500 };
    let load_and_run = |thread: u32, queue: Arc<dyn Queue>| {
        let result = HostMemory::holding(&[0; 4]);
        let params = result.address().to_le_bytes();
        for round in 0..rounds {
            let mark = 1 + 16 * thread + round % 16;
            let text = format!(
                "memory param=8 local=0 shared=0
                 place:i64 = load.param.8.readonly 0:i32
                 store.global.4 place, {mark}:i32"
            );
            let program = program(text.parse().unwrap());
            finish(&queue, Command::Launch(single(&program, &params))).unwrap();
            assert_eq!(result.word(), mark);
        }
    };
    let shared = queue();
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let queue = if thread < 12 { shared.clone() } else { queue() };
            scope.spawn(move || load_and_run(thread, queue));
        }
    });
}
