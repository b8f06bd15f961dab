//! Products of any type, in which each thread keeps a square of sums.

use super::Block;
use crate::kernels::{THREADS, code::*, number::*};

/// The threads stand in a square with this side.
const THREADS_ACROSS: i64 = 16;

pub fn tile(side: i64) -> [i64; 3] {
    [
        side * THREADS_ACROSS,
        side * THREADS_ACROSS,
        if side > 4 { 8 } else { 16 },
    ]
}

pub fn run(side: i64) -> i64 {
    let [rows, _, step] = tile(side);
    rows * step / THREADS
}

pub fn write<'c>(block: &Block<'c>, side: i64) {
    let (code, ty, tile) = (block.code, block.kernel.sum, tile(side));
    // A panel holds a line of sums' factors for each depth. Padding spreads a run over the banks.
    let size = ty.size() as i64;
    let line_size = tile[0] * size + 16;
    let panel_size = tile[2] * line_size;
    // A thread's rows come in groups that it reads at once, and that neighbours read side by side.
    let group = side.min(4);
    let group_starts = || (0..side / group).map(move |index| index * group * THREADS_ACROSS);
    let firsts =
        [block.thread % THREADS_ACROSS, block.thread / THREADS_ACROSS].map(|index| index * group);

    let keep = |factor: usize, [row, depth]: [Reg<'c>; 2], words: &[Reg<'c>], stage: Reg<'c>| {
        let (run, address) = (
            block.kernel.runs[factor],
            stage + depth * line_size + row * size + factor as i64 * panel_size,
        );
        let elements =
            (0..run.length).map(|index| block.factors[factor].unpack(words, index, ty).words());
        match run.axis {
            0 => store_words(address, &elements.flatten().collect::<Vec<_>>(), 16),
            _ => (0..)
                .zip(elements)
                .for_each(|(index, words)| store_words(address + index * line_size, &words, 16)),
        }
    };
    let sums: Vec<_> = (0..side * side).map(|_| Number::zero(code, ty)).collect();
    block.pipeline(tile, 2 * panel_size, keep, |stage| {
        let starts =
            [0, 1].map(|factor| stage + firsts[factor] * size + factor as i64 * panel_size);
        for depth in 0..tile[2] {
            let [left, right] = starts.map(|start| {
                let load_group = |first| {
                    let words = load_words(
                        start + (depth * line_size + first * size),
                        (group * size) as usize,
                        16,
                    );
                    (0..group as usize).map(move |index| Number::unpack(&words, ty, index))
                };
                group_starts().flat_map(load_group).collect::<Vec<_>>()
            });
            for (sums, &y) in sums.chunks(side as usize).zip(&right) {
                sums.iter()
                    .zip(&left)
                    .for_each(|(sum, &x)| sum.set(sum.plus_product(x, y)));
            }
        }
    });

    let (write, offsets) = (block.writer(), || {
        group_starts().flat_map(move |first| first..first + group)
    });
    for (sums, column) in sums.chunks(side as usize).zip(offsets()) {
        for (&sum, row) in sums.iter().zip(offsets()) {
            write([firsts[0] + row, firsts[1] + column], sum);
        }
    }
}
