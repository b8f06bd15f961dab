//! The bounds of integers hold for what the interpreter computes, and are tight for plain indexing.

use super::{GLOBALS, run_block};
use std::fmt::Write;
use zluda_ptx::ir::ranges::{Interval, Ranges};
use zluda_ptx::ir::{Function, Statement};

const THREADS: u32 = 48;

/// The bounds of what some statements leave in `x`, and each thread's value of it.
fn bounds_and_values(statements: &str) -> (Interval, Vec<i32>) {
    let text = format!(
        "memory param=8 local=0 shared=0
         out:i64 = load.param.8.readonly 0:i32
         thread:i32 = thread_id.x
         wide_thread:i64 = zero_extend thread
         offset:i64 = shl wide_thread, 2:i64
         place:i64 = add out, offset
         unknown:i32 = load.global.4 place
         {statements}
         store.global.4 place, x"
    );
    let function: Function = text.parse().unwrap();
    let Some(Statement::Instruction(store)) = function.body.last() else {
        unreachable!()
    };
    let mut global: Vec<u8> = (0..4 * THREADS).map(|byte| (byte * 37) as u8).collect();
    run_block(&function, THREADS, &[GLOBALS], &mut global).unwrap();
    let values = global
        .as_chunks()
        .0
        .iter()
        .map(|&it| i32::from_le_bytes(it));
    let bounds = Ranges::of(&function, [THREADS, 1, 1]).get(store.args[1]);
    (bounds, values.collect())
}

/// Statements that make a new `x` of the old one.
fn random_step(random: &mut fastrand::Rng, depth: u32) -> String {
    const NUMBERS: [i32; 9] = [0, 1, 3, 12, 31, 76, -5, i32::MAX, i32::MIN];
    let number = random.choice(NUMBERS).unwrap();
    let (constant, small) = (format!("{number}:i32"), random.u32(1..32));
    let mut any = |words: &str| {
        random
            .choice(Vec::from_iter(words.split(' ')))
            .unwrap()
            .to_string()
    };
    let other = any(&format!("{constant} {constant} thread unknown x"));
    let op = any("add sub mul and or xor min_s max_s min_u max_u");
    let scaling = any("shl shr_s shr_u div_s div_u rem_s rem_u");
    let (extension, rounds) = (any("zero_extend sign_extend"), any("3:i32 70:i32 thread"));
    let wide = i64::from(number) + (i64::from(small % 3) << 32);
    let new = format!("new{depth}");
    let step = match random.u32(..if depth == 0 { 6 } else { 8 }) {
        0..3 => format!("{new}:i32 = {op} x, {other}"),
        3 | 4 => format!("{new}:i32 = {scaling} x, {small}:i32"),
        5 => format!(
            "wide:i64 = {extension} x
             changed:i64 = {op} wide, {wide}:i64
             {new}:i32 = low changed"
        ),
        6 => format!(
            "taken:pred = lt_s thread, {other}
             old{depth}:i32 = add x, 0:i32
             {new}:i32 = if taken {{\n{}\nyield x\n}} else {{\nyield old{depth}\n}}",
            random_step(random, depth - 1)
        ),
        _ => format!(
            "{new}:i32 = loop i{depth}:i32 = 0:i32, x:i32 = x {{
                 {}
                 next:i32 = add i{depth}, 1:i32
                 more:pred = lt_s next, {rounds}
                 repeat more, next, x
                 yield x
             }}",
            random_step(random, depth - 1)
        ),
    };
    format!("{step}\nx:i32 = add {new}, 0:i32")
}

#[test]
fn no_value_is_outside_its_bounds() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = "x:i32 = add thread, 0:i32\n".to_string();
        for _ in 0..random.u32(1..5) {
            _ = writeln!(text, "{}", random_step(&mut random, 2));
        }
        let (bounds, values) = bounds_and_values(&text);
        let is_inside = |&value: &i32| (bounds.least..=bounds.most).contains(&value.into());
        assert!(
            values.iter().all(is_inside),
            "{bounds:?} {values:?}\n{text}"
        );
    }
}

#[test]
fn an_index_into_a_tile_has_tight_bounds() {
    let (bounds, _) = bounds_and_values(
        "x:i32 = loop i:i32 = 0:i32 {
             row:i32 = shr_u thread, 4:i32
             start:i32 = mul row, 100:i32
             index:i32 = add start, i
             wide:i64 = zero_extend index
             generic:i64 = add wide, 0x7f10000100000040:i64
             within:i32 = low generic
             next:i32 = add i, 4:i32
             more:pred = lt_s next, 12:i32
             repeat more, next
             yield within
         }",
    );
    assert_eq!((bounds.least, bounds.most), (64 + 8, 64 + 8 + 200));
}
