//! Where LLVM or the hardware, left alone, would give other bits.

use super::*;

const BLOCK: [u32; 3] = [256, 1, 1];

#[test]
fn integers_of_24_bits_divide_exactly() {
    let body = "
        large:i32 = or a, 0xf00000:i32
        n:i32 = and large, 0xffffff:i32
        even:i32 = and b, 14:i32
        m:i32 = or even, 1:i32
        quotient:i32 = div_u n, m
        remainder:i32 = rem_s n, m
        wide_n:i64 = zero_extend n
        wide_m:i64 = zero_extend m
        wide:i64 = div_s wide_n, wide_m
        narrowed:i32 = low wide
        by_constant:i64 = div_u wide_n, 3:i64
        third:i32 = low by_constant
        store.global.4 own, quotient, remainder, narrowed, third";
    check(
        &kernel("local=0 shared=0", body),
        sized(BLOCK),
        BLOCK,
        &noise(1024),
    );
}

#[test]
fn atomic_addition_treats_subnormals_and_nans_as_nvidia_does() {
    let edges = [
        0,
        1,
        0x7f_ffff,
        0x80_0000,
        0x80_0001,
        0x3f80_0000,
        0x7f80_0000,
        0x7fc0_1234,
    ];
    let edges = [edges, edges.map(|bits| bits | 1 << 31)].concat();
    let rows = (0..256).flat_map(|thread| [edges[thread / 16], edges[thread % 16], 0, 0]);
    let body = "
        addend:f32 = bitcast b
        old:f32 = atomic.f_add.global.device own, addend
        place:i32 = shl thread, 2:i32
        store.shared.4 place, a
        shared_old:f32 = atomic.f_add.shared.block place, addend
        shared_new:f32 = load.shared.4 place
        rest:i64 = add own, 8:i64
        store.global.4 rest, old, shared_new";
    let kernel = kernel("local=0 shared=1024", body);
    check(&kernel, sized(BLOCK), BLOCK, &Vec::from_iter(rows));
}

#[test]
fn atomics_work_on_own_memory_and_the_hosts() {
    for op in ["and", "or", "xor", "min_s", "min_u", "max_s", "max_u"] {
        let body = format!(
            "old:i32 = atomic.{op}.global.device own, c
             wide:i64 = pack b, a
             upper:i64 = add own, 8:i64
             wide_old:i64 = atomic.{op}.global.device upper, wide
             high:i32 = high wide_old
             both:i32 = xor old, high
             second:i64 = add own, 4:i64
             store.global.4 second, both"
        );
        check(
            &kernel("local=0 shared=0", &body),
            sized(BLOCK),
            BLOCK,
            &noise(1024),
        );
    }
}

#[test]
fn lanes_add_to_a_float_one_at_a_time() {
    let mut input = vec![0; 1024];
    input[0] = 1e8f32.to_bits();
    let kernel = kernel(
        "local=0 shared=0",
        "old:f32 = atomic.f_add.global.device data, 1.0:f32",
    );
    check(&kernel, sized(BLOCK), BLOCK, &input);
}

#[test]
fn local_arrays_stay_out_of_dynamic_shared_memory() {
    for size in [16, 128, 256] {
        let body = format!(
            "mine:i32 = shl thread, 2:i32
             store.shared.4 mine, d
             unused:i32 = loop at:i32 = 0:i32 {{
                 value:i32 = mul at, a
                 store.local.4 at, value
                 next:i32 = add at, 4:i32
                 again:pred = lt_u next, {size}:i32
                 repeat again, next
                 yield next
             }}
             barrier
             place:i32 = and b, {}:i32
             picked:i32 = load.local.4 place
             theirs:i32 = xor mine, 0x84:i32
             passed:i32 = load.shared.4 theirs
             store.global.4 own, picked, passed",
            size - 4
        );
        let kernel = kernel(&format!("local={size} shared=0"), &body);
        check(&kernel, sized([64, 1, 1]), [64, 1, 1], &noise(1024));
    }
}
