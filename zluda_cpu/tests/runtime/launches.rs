//! What the runtime promises to kernels.

use crate::{Bench, hold};

const COUNT_THREADS: &str = "red.global.add.u32 [%memory], 1;";

#[test]
fn a_warm_launch_allocates_nothing() {
    let bench = Bench::new(1 << 16);
    let program = bench.program(COUNT_THREADS);
    let allocations = [(); 3].map(|()| {
        let release = hold(&*bench.queue);
        let launches = || (0..10_000).for_each(|_| bench.launch(&program, 3, [2, 1, 1]));
        let made = allocation_counter::measure(launches).count_total;
        drop(release);
        bench.finish().unwrap();
        made
    });
    assert_eq!(allocations[1..], [0, 0]);
    assert_eq!(bench.read::<u32>(0), 3 * 10_000 * 6);
}

#[test]
fn every_thread_runs_once_whatever_the_block_size() {
    let bench = Bench::new(1 << 16);
    let program = bench.program(COUNT_THREADS);
    let mut threads = 0;
    for size in 1..40 {
        for block in [[size, 1, 1], [size, 3, 2], [1, size, 1]] {
            bench.launch(&program, 1000, block);
            threads += 1000 * block.iter().product::<u32>();
        }
    }
    bench.finish().unwrap();
    assert_eq!(bench.read::<u32>(0), threads);
}

#[test]
fn a_block_can_wait_for_the_one_before() {
    let bench = Bench::new(1 << 16);
    let program = bench.program(
        "mov.u32 %r0, %ctaid.x;
         WAIT: ld.volatile.global.u32 %r1, [%memory]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra WAIT;
         red.global.add.u32 [%memory], 1;",
    );
    bench.launch(&program, 50, [1, 1, 1]);
    bench.finish().unwrap();
    assert_eq!(bench.read::<u32>(0), 50);
}

#[test]
fn a_warp_can_hold_a_lock_over_a_strided_loop() {
    let bench = Bench::new(1 << 16);
    let program = bench.program(
        "mov.u32 %r0, %laneid; setp.eq.u32 %p0, %r0, 0; @!%p0 bra HELD;
         LOCK: atom.global.cas.b32 %r1, [%memory], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra LOCK;
         HELD: bar.warp.sync -1; mad.wide.u32 %d0, %r0, 4, %memory; mov.u32 %r2, 0;
         ROW: add.u64 %d0, %d0, 4096;
         ld.global.u32 %r3, [%d0]; add.u32 %r3, %r3, 1; st.global.u32 [%d0], %r3;
         add.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 8; @%p2 bra ROW;
         membar.gl; bar.warp.sync -1; @%p0 atom.global.exch.b32 %r1, [%memory], 0;",
    );
    bench.launch(&program, 10, [128, 1, 1]);
    bench.finish().unwrap();
    assert_eq!(bench.read::<[u32; 32]>(8 * 4096), [10 * 4; 32]);
}

#[test]
fn a_queue_advances_while_another_has_all_the_cores() {
    let bench = Bench::new(1 << 16);
    let wait =
        "WAIT: ld.volatile.global.u32 %r0, [%memory]; setp.lt.u32 %p0, %r0, 64; @%p0 bra WAIT;";
    bench.launch(&bench.program(wait), 1000, [32, 1, 1]);
    let other = bench.device.create_queue().unwrap();
    bench.launch_on(&*other, &bench.program(COUNT_THREADS), 64, [1, 1, 1]);
    assert_eq!((bench.finish(), other.wait(1)), (Ok(()), Ok(())));
}

fn set_mxcsr(mode: u32) {
    // SAFETY: the test does no floating-point arithmetic of its own meanwhile.
    unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &mode) };
}

#[test]
fn kernels_ignore_the_callers_floating_point_mode() {
    const FLUSHING_AND_UPWARD: u32 = 0x1f80 | 0x8040 | 0x4000;
    let bench = Bench::new(1 << 16);
    let program = bench.program(
        "ld.global.v2.b32 {%r0, %r1}, [%memory];
         add.f32 %r2, %r0, %r0; add.f32 %r3, %r0, %r1;
         st.global.v2.b32 [%memory + 8], {%r2, %r3};",
    );
    bench.write(0, [1, 1f32.to_bits()]);
    set_mxcsr(FLUSHING_AND_UPWARD);
    let meddle = Box::new(|_| set_mxcsr(FLUSHING_AND_UPWARD));
    bench
        .queue
        .submit(zluda_hal::Command::Host(meddle))
        .unwrap();
    bench.launch(&program, 1, [1, 1, 1]);
    set_mxcsr(0x1f80);
    bench.finish().unwrap();
    assert_eq!(bench.read::<[u32; 2]>(8), [2, 1f32.to_bits()]);
}

#[test]
fn only_the_instructions_that_ask_for_it_flush_subnormals() {
    let flushing =
        "mul.ftz.f32 %r2, %r0, 1.0; add.ftz.f32 %r3, %r1, %r0; mul.ftz.f32 %r4, %r1, 0.5;";
    let least_normal = f32::MIN_POSITIVE.to_bits();
    for (other, expected) in [
        ("mov.b32 %r5, %r0;", 1),
        ("add.f32 %r5, %r0, %r0;", 2),
        ("mul.f32 %r5, %r3, 0.5;", least_normal / 2),
        ("max.f32 %r5, %r0, %r2;", 1),
        ("cvt.rpi.s32.f32 %r5, %r0;", 1),
        ("setp.gt.f32 %p0, %r0, 0.0; selp.b32 %r5, 7, 8, %p0;", 7),
    ] {
        let bench = Bench::new(1 << 16);
        bench.write(0, [1, least_normal]);
        let body = format!(
            "ld.global.v2.b32 {{%r0, %r1}}, [%memory]; {flushing} {other}
             st.global.v4.b32 [%memory + 16], {{%r2, %r3, %r4, %r5}};"
        );
        bench.launch(&bench.program(&body), 1, [1, 1, 1]);
        bench.finish().unwrap();
        assert_eq!(
            bench.read::<[u32; 4]>(16),
            [0, least_normal, 0, expected],
            "{other}"
        );
    }
}

#[test]
fn an_index_may_wrap_within_a_gang_in_a_huge_allocation() {
    let bench = Bench::new((4 << 30) + (1 << 16));
    let program = bench.program(
        "mov.u32 %r0, %tid.x; sub.u32 %r1, %r0, 3; cvt.u64.u32 %d0, %r1; add.u64 %d1, %memory, %d0;
         st.global.u8 [%d1], %r0;",
    );
    bench.launch(&program, 1, [64, 1, 1]);
    bench.finish().unwrap();
    assert_eq!(bench.read::<[u8; 4]>(0), [3, 4, 5, 6]);
    assert_eq!(bench.read::<[u8; 4]>((1 << 32) - 3), [0, 1, 2, 0]);
}
