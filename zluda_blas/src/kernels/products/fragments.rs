//! Products of 16-bit floats and of bytes, with `mma`. Counted in bytes, their fragments are alike.

use super::Block;
use crate::{
    kernels::{
        code::{Kind::*, *},
        number::*,
    },
    matrix::Type,
};

/// Of one step, and of one `mma`.
const STEP_BYTES: i64 = 64;
const FRAGMENT_BYTES: i64 = 32;
/// The warps down and across a tile.
const WARPS: [i64; 2] = [2, 4];
/// It keeps the eight lines of an `ldmatrix` in different banks.
const PADDING: i64 = 16;

pub fn tile(side: i64, ty: Type) -> [i64; 3] {
    [side, side, STEP_BYTES / ty.size() as i64]
}

pub fn run(ty: Type) -> i64 {
    16 / ty.size() as i64
}

pub fn write<'c>(block: &Block<'c>, side: i64) {
    let (code, ty) = (block.code, block.kernel.factors[0].ty);
    let (tile, size) = (tile(side, ty), ty.size() as i64);
    let (lane, warp) = (block.thread % 32, block.thread / 32);
    let extents = WARPS.map(|warps| side / warps);
    let firsts = [warp % WARPS[0] * extents[0], warp / WARPS[0] * extents[1]];

    // A panel lies in shared memory as it does in global memory. These are the bytes to the next row and depth.
    let strides = block.kernel.runs.map(|run| match run.axis {
        0 => [size, side * size + PADDING],
        _ => [STEP_BYTES + PADDING, size],
    });
    let panel_size = side * (STEP_BYTES + PADDING);
    let address = |factor: usize, [row, depth]: [Reg<'c>; 2], stage: Reg<'c>| {
        stage + row * strides[factor][0] + depth * strides[factor][1] + factor as i64 * panel_size
    };
    let keep = |factor, position, words: &[Reg<'c>], stage| {
        store_words(address(factor, position, stage), words, 16)
    };

    // Four words: the first and second eight rows, at the first half of the depth and then at the second.
    let load = |factor: usize, row: i64, depth: i64, stage: Reg<'c>| {
        let (position, transposes) = match block.kernel.runs[factor].axis {
            0 => ([lane / 8 % 2 * 8, lane / 16 * 8 + lane % 8], ".trans"),
            _ => ([lane % 16, lane / 16 * run(ty)], ""),
        };
        let start = address(factor, [position[0] + firsts[factor], position[1]], stage);
        let (words, offset) = (
            code.regs(S32, 4),
            row * strides[factor][0] + depth * strides[factor][1],
        );
        code.line(format_args!(
            "ldmatrix.sync.aligned.m8n8.x4{transposes}.shared.b16 {}, [{start}+{offset}]",
            list(&words)
        ));
        words
    };
    let shape = match ty {
        Type::I8 => "m16n8k32.row.col.s32.s8.s8.s32",
        Type::BF16 => "m16n8k16.row.col.f32.bf16.bf16.f32",
        _ => "m16n8k16.row.col.f32.f16.f16.f32",
    };
    // Each fragment of sums has its first row and column.
    let corners = (0..extents[0])
        .step_by(16)
        .flat_map(|row| (0..extents[1]).step_by(8).map(move |column| [row, column]));
    let fragments: Vec<_> = corners
        .map(|corner| (corner, [(); 4].map(|()| code.int(kind_of(ty), 0))))
        .collect();
    block.pipeline(tile, 2 * panel_size, keep, |stage| {
        for depth in (0..tile[2]).step_by((FRAGMENT_BYTES / size) as usize) {
            let [left, right] = [0, 1].map(|factor| {
                let rows = (0..extents[factor]).step_by(16);
                rows.map(|row| load(factor, row, depth, stage))
                    .collect::<Vec<_>>()
            });
            for ([row, column], sums) in &fragments {
                let (words, half) = (&right[*column as usize / 16], *column as usize / 8 % 2);
                let [sums, x, y] = [
                    sums,
                    &left[*row as usize / 16][..],
                    &[words[half], words[half + 2]],
                ]
                .map(list);
                code.line(format_args!(
                    "mma.sync.aligned.{shape} {sums}, {x}, {y}, {sums}"
                ));
            }
        }
    });

    let (write, own) = (
        block.writer(),
        [firsts[0] + lane / 4, firsts[1] + lane % 4 * 2],
    );
    for ([row, column], sums) in fragments {
        for (index, sum) in (0..).zip(sums) {
            write(
                [
                    own[0] + (row + index / 2 * 8),
                    own[1] + (column + index % 2),
                ],
                sum.into(),
            );
        }
    }
}
