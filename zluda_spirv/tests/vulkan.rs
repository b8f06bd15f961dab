//! Checks shaders with `spirv-val`, in forms that the test device may never ask for.

mod kernels;
mod validator;

use zluda_spirv::shader::{Features, Interface, Layout, Order, Overflow, Spills, generate};

fn least() -> Features {
    Features {
        push_constant_size: 128,
        keep_specials: vec![32],
        clock_nanoseconds: Some(52.08),
        ..Features::default()
    }
}

fn most() -> Features {
    Features {
        push_constant_size: 256,
        keep_subnormals: vec![16, 32, 64],
        keep_specials: vec![16, 32, 64],
        round_to_even: vec![16, 32, 64],
        strict_floats: true,
        guesses_ranges: true,
        unroll_hints: true,
        barriers_order_all: true,
        gathers_bytes: true,
        rounds_doubles: true,
        respects_zeros: true,
        fma_by_dot: true,
        maximal_reconvergence: true,
        subgroup_clock: true,
        clock_nanoseconds: Some(1.0),
        valid_addresses: Some(1 << 40..1 << 48),
    }
}

const PLAIN: Layout = Layout {
    block: kernels::BLOCK,
    shared_size: 2048,
    sliced: false,
    spills: Spills {
        shared: Overflow { start: 0, size: 0 },
        local: false,
    },
    order: Order::Barrier,
};
const IN_TURN: Layout = Layout {
    order: Order::Turn,
    ..PLAIN
};
const ALONE: Layout = Layout {
    order: Order::SoleTurn,
    ..PLAIN
};
const SPILLED: Layout = Layout {
    sliced: true,
    spills: Spills {
        shared: Overflow {
            start: 64,
            size: 128,
        },
        local: true,
    },
    ..PLAIN
};

#[test]
fn modules_are_valid() {
    for (name, body) in validator::bodies() {
        for features in [least(), most()] {
            for layout in [PLAIN, IN_TURN, ALONE, SPILLED] {
                let shader = generate(&kernels::parse(body), &features, layout).unwrap();
                assert!(
                    validator::accepts(&shader.words, "vulkan1.3"),
                    "{name}, {layout:?}, {features:?}"
                );
            }
        }
    }
}

/// Lavapipe has no such matrices, so only the probe on a GPU runs these.
#[test]
fn cooperative_matrices_are_valid() {
    let lines = [
        "a:i32 = load_tiles thread",
        "a:i32, b:i32 = load_transposed thread",
        "a:i32, b:i32, c:i32, d:i32 = load_tiles thread",
        "a:i32, b:i32, c:i32, d:i32 = load_tiles thread
         e:i32, f:i32, g:i32, h:i32 = multiply_s8 a, b, c, d, c, d, a, a, a, a",
        "a:i32, b:i32 = multiply_into_f16 thread, thread, thread, 0:i32, 0:i32",
    ];
    let products = [
        ("f16", "f32"),
        ("bf16", "f32"),
        ("s8", "i32"),
        ("u8", "i32"),
    ]
    .map(|(name, ty)| {
        let (factors, addends) = (["thread"; 6].join(", "), format!(", 0:{ty}").repeat(4));
        format!("a:{ty}, b:{ty}, c:{ty}, d:{ty} = multiply_{name} {factors}{addends}")
    });
    for line in lines.into_iter().chain(products.iter().map(String::as_str)) {
        for layout in [PLAIN, SPILLED] {
            let shader = generate(&kernels::parse(line), &most(), layout).unwrap();
            assert!(validator::accepts(&shader.words, "vulkan1.3"), "{line}");
        }
    }
}

#[test]
fn words_are_gathered_only_where_they_make_lines_of_a_tile() {
    let gathers = |pitch: u32, second: u32, between: &str| {
        let body = format!(
            "quad:i32 = shr_u thread, 2:i32
             line:i32 = mul quad, {pitch}:i32
             place:i32 = and thread, 3:i32
             within:i32 = shl place, 2:i32
             base:i32 = add line, within
             far:i32 = add base, {second}:i32
             p:i32 = load.shared.4 base
             {between}
             q:i32 = load.shared.4 far
             e:i32, f:i32, g:i32, h:i32 = multiply_s8 a, b, c, d, p, q, a, a, a, a"
        );
        let features = Features {
            gathers_bytes: true,
            ..least()
        };
        let shader = generate(&kernels::parse(&body), &features, PLAIN).unwrap();
        assert!(validator::accepts(&shader.words, "vulkan1.3"), "{body}");
        let module = rspirv::dr::load_words(&shader.words).unwrap();
        let mut opcodes = module.all_inst_iter().map(|it| it.class.opcode);
        opcodes.any(|it| it == rspirv::spirv::Op::CooperativeMatrixLoadKHR)
    };
    assert!(gathers(48, 16, ""));
    assert!(!gathers(40, 16, ""));
    assert!(!gathers(48, 32, ""));
    assert!(!gathers(48, 16, "store.shared.4 far, a"));
}

#[test]
fn the_interface_asks_only_for_what_is_used() {
    let interface = |body| {
        let shader = generate(&kernels::parse(body), &least(), PLAIN);
        shader.unwrap().interface
    };
    let plain = Interface {
        pushed_params: 8,
        skipped_params: 0,
        reads_param_buffer: false,
        scratch_per_block: 0,
        may_fault: false,
        listens: false,
    };
    assert_eq!(interface(""), plain);
    assert_eq!(
        interface("p:i32 = load.param.4.readonly 68:i32").pushed_params,
        72
    );
    let packed = interface("p:i32 = load.param.4.readonly 76:i32");
    assert_eq!(
        (packed.reads_param_buffer, packed.pushed_place(76)),
        (false, 12)
    );
    assert!(interface("p:i32 = load.param.4.readonly 600:i32").reads_param_buffer);
    assert!(interface("p:i32 = load.param.4.readonly thread").reads_param_buffer);
    assert!(interface("trap.trap").may_fault);
    let spin = "loop {
        flag:i32 = load.global.4.volatile.system in
        unset:pred = eq flag, 0:i32
        repeat unset
    }";
    assert!(interface(spin).listens);
}

#[test]
fn the_least_used_part_of_shared_memory_overflows() {
    let choose = |body| Overflow::choose(&kernels::parse(body), kernels::BLOCK, 3072, 2560);
    let thirds = "first:i32 = shl thread, 4:i32
        second:i32 = add first, 1024:i32
        third:i32 = add first, 2048:i32
        p:i32 = load_tiles first
        store.shared.4 second, p
        loop {
            q:i32 = load.shared.4 third
            again:pred = eq q, a
            repeat again
        }";
    let (start, size) = (1024, 1024);
    assert_eq!(choose(thirds), Overflow { start, size });
}

#[test]
fn a_missing_clock_is_refused() {
    let features = Features {
        clock_nanoseconds: None,
        ..least()
    };
    let refusal = generate(&kernels::parse(validator::UNREPEATABLE), &features, PLAIN);
    assert!(refusal.err().unwrap().to_string().contains("clock"));
}
