//! What the passes promise about the shape of their output.

use super::*;
use zluda_ptx::{FloatSupport, Target, ir::*};

pub fn count(function: &Function, test: impl Fn(Op) -> bool) -> usize {
    let mut count = 0;
    walk(&function.body, &mut |statement| {
        count += usize::from(
            matches!(statement, Statement::Instruction(instruction) if test(instruction.op)),
        );
    });
    count
}

fn depth(statements: &mut dyn Iterator<Item = &Statement>) -> usize {
    statements
        .map(|statement| 1 + depth(&mut statement.children()))
        .max()
        .unwrap_or(0)
}

#[test]
fn a_generic_pointer_of_known_origin_needs_no_test() {
    let body = ".shared .align 4 .b32 tile[64]; cvta.shared.u64 %rd1, tile; mov.u32 %r1, %tid.x;
        more: ld.u32 %r2, [%rd1]; st.u32 [out], %r2; add.u64 %rd1, %rd1, 4; sub.u32 %r1, %r1, 1; setp.gt.s32 p, %r1, 0; @p bra more;";
    let function = lower(&kernel_text("", body)).unwrap().function;
    let in_space = |space| {
        count(
            &function,
            |op| matches!(op, Op::Load(access) | Op::Store(access) if access.space == space),
        )
    };
    assert_eq!(
        [Space::Shared, Space::Global, Space::Generic].map(in_space),
        [1, 1, 0]
    );
}

#[test]
fn uniform_barriers_stay_as_they_are() {
    let body = "mov.u32 %r1, %ctaid.x; more: bar.sync 0; sub.u32 %r1, %r1, 1; setp.gt.s32 p, %r1, 0; @p bra more; bar.sync 0;";
    let function = lower(&kernel_text("", body))
        .unwrap()
        .specialize(&Target::default());
    assert_eq!(
        (count(&function, Op::is_barrier), function.memory.shared),
        (2, 0)
    );
}

#[test]
fn a_check_that_traps_does_not_disturb_barriers() {
    let body = "mov.u32 %r1, %ctaid.x; more: ld.volatile.global.u32 %r2, [out]; setp.eq.u32 p, %r2, %tid.x; @p trap;
        bar.sync 0; sub.u32 %r1, %r1, 1; setp.gt.s32 p, %r1, 0; @p bra more; bar.sync 0;";
    let function = lower(&kernel_text("", body)).unwrap().function;
    assert_eq!(count(&function, |op| op == Op::BarrierCount), 0);
}

/// Whether a kernel gets a scheduler, which asks which threads are still alive.
fn is_scheduled(body: &str, block: [u32; 3]) -> bool {
    let target = Target {
        block: Some(block),
        warps: true,
        ..Target::default()
    };
    let function = lower(&kernel_text("", body)).unwrap().specialize(&target);
    function.contains(|op| matches!(op, Op::Ballot | Op::BarrierCount))
}

#[test]
fn arms_with_as_many_barriers_stay_in_step() {
    // Each of three parts of a block writes its words, and reads those of the next after a barrier.
    let arm = |add: u32, more: &str| {
        format!(
            "add.u32 %r4, %r0, {add}; st.shared.u32 [%r2], %r4; bar.sync 0; {more}
             ld.shared.u32 %r5, [%r3]; mad.lo.u32 %r5, %r5, 1000, %r4; bra done;"
        )
    };
    let body = |more: &str| {
        format!(
            ".shared .u32 words[96]; mov.u32 %r0, %tid.x; mov.u32 %r1, words; mad.lo.u32 %r2, %r0, 4, %r1;
             add.u32 %r3, %r0, 32; rem.u32 %r3, %r3, 96; mad.lo.u32 %r3, %r3, 4, %r1;
             setp.lt.u32 p, %r0, 32; @p bra first; setp.lt.u32 p, %r0, 64; @p bra second;
             {} first: {} second: {}
             done: mad.wide.u32 %rd0, %r0, 4, out; st.global.u32 [%rd0], %r5;",
            arm(300, more),
            arm(100, ""),
            arm(200, "")
        )
    };
    let written = |thread: u32| thread + 100 * (1 + thread / 32);
    let expected = (0..96).map(|thread| 1000 * written((thread + 32) % 96) + written(thread));
    for (more, needs_a_scheduler) in [("", false), ("bar.sync 0;", true)] {
        let (kernel, mut global) = (lower(&kernel_text("", &body(more))).unwrap(), [0; 4 * 96]);
        let counts_living_threads = kernel.function.contains(|op| op == Op::BarrierCount);
        assert_eq!(counts_living_threads, needs_a_scheduler);
        run_block(&kernel.function, 96, &[GLOBALS], &mut global).unwrap();
        let got = global
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_le_bytes(it));
        assert!(got.eq(expected.clone()), "{more}");
    }
}

#[test]
fn warps_that_share_out_rows_stay_in_step() {
    let rows_from = |first: &str| {
        format!(
            "mov.u32 %r0, %tid.x; mov.u32 %r2, %ntid.x; mov.u32 %r3, %ctaid.x; mov.u32 %r4, %tid.y; {first};
            more: shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1; add.u32 %r1, %r1, 8; setp.lt.s32 p, %r1, %nctaid.y; @p bra more;
            shfl.sync.bfly.b32 %r0, %r0, 2, 31, -1; st.global.u32 [out], %r0;"
        )
    };
    let of_grid = rows_from(
        "mad.lo.s32 %r1, %r3, %r2, %r0; shr.s32 %r5, %r1, 31; shr.u32 %r5, %r5, 27; add.s32 %r1, %r1, %r5; shr.s32 %r1, %r1, 5",
    );
    let of_block = rows_from("mad.lo.s32 %r1, %r4, %r2, %r0; shr.u32 %r1, %r1, 5");
    let by_row = rows_from("mov.u32 %r1, %r4");
    for (body, block, expected) in [
        (&of_grid, [256, 1, 1], false),
        (&of_grid, [48, 1, 1], true),
        (&of_block, [16, 16, 1], false),
        (&of_block, [7, 5, 1], false),
        (&by_row, [32, 4, 1], false),
        (&by_row, [16, 4, 1], true),
    ] {
        assert_eq!(is_scheduled(body, block), expected, "{block:?}: {body}");
    }
}

#[test]
fn loops_that_need_no_other_thread_stay_in_step() {
    let retry = |label| {
        format!(
            "ld.global.u32 %r1, [out]; {label}: mov.b32 %r2, %r1; mul.lo.u32 %r3, %r2, 3;
            atom.global.cas.b32 %r1, [out], %r2, %r3; setp.ne.u32 p, %r1, %r2; @p bra {label};"
        )
    };
    let insert = "mov.u32 %r1, %tid.x; probe: add.u32 %r1, %r1, 1; and.b32 %r1, %r1, 255; mad.wide.u32 %rd1, %r1, 8, out;
        atom.global.cas.b32 %r2, [%rd1], -1, %tid.x; setp.ne.u32 p, %r2, -1; @p bra probe; red.global.add.u32 [%rd1+4], 1;";
    for body in [&(retry("first") + &retry("second")), insert] {
        assert!(!is_scheduled(body, [64, 1, 1]), "{body}");
    }
}

/// Each level calls the one below twice, and the lowest adds 1 to `[out]` a hundred times.
#[test]
fn functions_of_a_large_kernel_are_lowered_once() {
    const LEVELS: usize = 9;
    let call = |level| format!("{{ .param .b64 a; st.param.b64 [a], out; call f{level}, (a); }}");
    let function = |level: usize| {
        let body = match level.checked_sub(1) {
            Some(below) => call(below).repeat(2),
            None => "ld.u32 x, [out]; add.u32 x, x, 1; st.u32 [out], x;".repeat(100),
        };
        format!(
            ".func f{level}(.param .b64 to) {{ .reg .b64 out; .reg .b32 x; ld.param.b64 out, [to]; {body} }}"
        )
    };
    let text = kernel_text(
        &(0..=LEVELS).map(function).collect::<String>(),
        &call(LEVELS),
    );
    let kernel = lower(&text).unwrap();
    for calls in [true, false] {
        let function = kernel.specialize(&Target {
            calls,
            ..Target::default()
        });
        let stores = function
            .with_callees()
            .map(|it| count(it, |op| matches!(op, Op::Store(_))));
        assert_eq!(
            stores.sum::<usize>(),
            if calls { 100 } else { 100 << LEVELS }
        );
        let function: Function = function.to_string().parse().unwrap();
        let mut global = [0; 4];
        run_block(&function, 1, &[GLOBALS], &mut global).unwrap();
        assert_eq!(u32::from_le_bytes(global), 100 << LEVELS);
    }
}

#[test]
fn a_sum_in_untyped_registers_is_made_canonical_once() {
    let body = "mov.b32 %r0, 0; mov.u32 %r1, %tid.x; ld.global.b32 %r2, [out];
        more: add.f32 %r0, %r0, %r2; sub.u32 %r1, %r1, 1; setp.gt.s32 p, %r1, 0; @p bra more; st.global.b32 [out], %r0;";
    let f32 = FloatSupport {
        subnormals: true,
        ..FloatSupport::default()
    };
    let function = lower(&kernel_text("", body)).unwrap().specialize(&Target {
        f32,
        ..Target::default()
    });
    let is_check = |op| op == Op::Compare(Compare::FEq);
    let in_loop = |statement: &Statement| {
        matches!(statement, Statement::Loop(_)) && statement.contains(is_check)
    };
    assert_eq!(
        (
            count(&function, is_check),
            function.body.iter().any(in_loop)
        ),
        (1, false)
    );
}

#[test]
fn many_early_exits_nest_within_bounds() {
    let step = |index| {
        format!(
            "ld.volatile.global.u32 %r1, [out]; setp.eq.u32 p, %r1, 2999; @p ret; st.global.u32 [out], {index};\n"
        )
    };
    let text = kernel_text("", &(1..5000).map(step).collect::<String>());
    assert!(depth(&mut lower(&text).unwrap().function.body.iter()) < 64);
    assert_eq!(run(&[text]), Ok([2999, 0, 0, 0]));
}

/// The expansions that start from an estimate, which only a target with `Fma` gets.
#[test]
fn quick_division_and_square_root_round_correctly() {
    let body =
        "mov.u32 %r0, %tid.x; mad.wide.u32 out, %r0, 8, out; ld.global.v2.b32 {%r1, %r2}, [out];
        div.rn.f32 %r3, %r1, %r2; sqrt.rn.f32 %r4, %r1; st.global.v2.b32 [out], {%r3, %r4};";
    let f32 = FloatSupport {
        fused_fma: true,
        subnormals: true,
        ..FloatSupport::default()
    };
    let function = lower(&kernel_text("", body)).unwrap().specialize(&Target {
        f32,
        ..Target::default()
    });
    let edges = [
        0.0,
        -0.0,
        1e-45,
        1e-38,
        1e-18,
        1.0,
        -3.0,
        1e18,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut number = || {
            if rng.u8(..8) == 0 {
                edges[rng.usize(..edges.len())]
            } else {
                f32::from_bits(rng.u32(..))
            }
        };
        let inputs = [(); 1024].map(|()| [number(), number()]);
        let mut global: Vec<_> = inputs
            .as_flattened()
            .iter()
            .flat_map(|x| x.to_le_bytes())
            .collect();
        run_block(&function, 1024, &[GLOBALS], &mut global).unwrap();
        let bits = |x: f32| {
            if x.is_nan() {
                evaluate::CANONICAL_NAN
            } else {
                x.to_bits()
            }
        };
        for ([x, y], found) in inputs.into_iter().zip(global.as_chunks::<4>().0.chunks(2)) {
            assert_eq!(
                found,
                [x / y, x.sqrt()].map(|x| bits(x).to_le_bytes()),
                "{x:e} and {y:e}"
            );
        }
    }
}

#[test]
fn a_callee_leaves_room_for_its_kernels_scratch() {
    let filler = "xor.b32 v, v, w; add.u32 w, w, v;".repeat(3000);
    let put = format!(
        ".shared .u32 s[2]; .func put() {{ .reg .b32 v, w; ld.shared.u32 v, [s]; mov.b32 w, 1;
        {filler} st.shared.u32 [s+4], w; st.shared.u32 [s], 7; }}"
    );
    let body =
        "call put; call put; call put; call put; setp.eq.u64 p, out, 0; bar.red.popc.u32 %r1, 0, p;
        ld.shared.u32 %r2, [s]; add.u32 %r1, %r1, %r2; st.u32 [out], %r1;";
    let target = Target {
        calls: true,
        barrier_count: false,
        ..Target::default()
    };
    let function = lower(&kernel_text(&put, body)).unwrap().specialize(&target);
    let mut output = [0; 4];
    run_block(&function, 1, &[GLOBALS], &mut output).unwrap();
    assert_eq!((function.callees.len(), output), (1, [7, 0, 0, 0]));
}

#[test]
fn all_threads_read_a_word_before_any_clears_it() {
    let barriers = |address| {
        let body = format!(
            "mov.u32 %r1, %tid.x; mad.wide.u32 %rd1, %r1, 4, out; bar.sync 0;
            ld.global.u32 %r1, [out]; st.global.u32 [{address}], 0; st.global.u32 [%rd1+8], %r1;"
        );
        let function = lower(&kernel_text("", &body))
            .unwrap()
            .specialize(&Target::default());
        count(&function, Op::is_barrier)
    };
    assert_eq!(["out", "%rd1"].map(barriers), [2, 1]);
}

#[test]
fn a_check_that_traps_keeps_barriers_out_of_the_scheduler() {
    let barriers_in_step = |leaves| {
        let body = format!(
            "mov.u32 %r1, %tid.x; setp.gt.u32 p, %r1, 500; @p {leaves}; bar.sync 0;
            again: ld.volatile.global.u32 %r2, [out]; setp.eq.u32 p, %r2, %r1; @p bra again;
            bar.sync 0; st.global.u32 [out+4], %r2;"
        );
        let function = lower(&kernel_text("", &body)).unwrap().function;
        count(&function, |op| op == Op::Barrier)
    };
    assert_eq!(["trap", "exit"].map(barriers_in_step), [2, 0]);
}
