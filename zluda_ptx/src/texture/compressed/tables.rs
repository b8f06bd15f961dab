//! The tables in the definitions of BC6H and BC7, which kernels read from the header.

use crate::{
    builder::Val,
    texture::{Header, Texture},
};
use std::{array, mem::offset_of};

/// The most runs of bits that a mode of BC6H has.
pub(super) const RUNS: usize = 24;

/// Each texel's subset, in one bit.
const HALVES: [u16; 64] = [
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800,
    0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce,
    0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc,
    0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
    0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718,
    0xccf0, 0x0fcc, 0x7744, 0xee22,
];
/// Each texel's subset, in two bits.
const THIRDS: [u32; 64] = [
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
];
/// By partition, a hexadecimal digit for the anchor of the second half, the second third and the
/// last third. The first subset's is texel 0.
const ANCHORS: [&[u8; 64]; 3] = [
    b"fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f",
    b"33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33",
    b"f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8",
];

/// The modes of BC6H, and the bits that follow each one's number. `gy4` is bit 4 of the green of
/// the third end, and `rw0-9` is ten bits of the red of the first.
const HALF_MODES: [(usize, &str); 14] = [
    (
        0,
        "gy4 by4 bz4 rw0-9 gw0-9 bw0-9 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 \
        bz2 rz0-4 bz3",
    ),
    (
        1,
        "gy5 gz4-5 rw0-6 bz0-1 by4 gw0-6 by5 bz2 gy4 bw0-6 bz3 bz5 bz4 rx0-5 gy0-3 gx0-5 \
        gz0-3 bx0-5 by0-3 ry0-5 rz0-5",
    ),
    (
        2,
        "rw0-9 gw0-9 bw0-9 rx0-4 rw10 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-4 \
        bz2 rz0-4 bz3",
    ),
    (
        6,
        "rw0-9 gw0-9 bw0-9 rx0-3 rw10 gz4 gy0-3 gx0-4 gw10 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-3 \
        bz0 bz2 rz0-3 gy4 bz3",
    ),
    (
        10,
        "rw0-9 gw0-9 bw0-9 rx0-3 rw10 by4 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-4 bw10 by0-3 ry0-3 \
        bz1-2 rz0-3 bz4 bz3",
    ),
    (
        14,
        "rw0-8 by4 gw0-8 gy4 bw0-8 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 \
        bz2 rz0-4 bz3",
    ),
    (
        18,
        "rw0-7 gz4 by4 gw0-7 bz2 gy4 bw0-7 bz3-4 rx0-5 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 \
        ry0-5 rz0-5",
    ),
    (
        22,
        "rw0-7 bz0 by4 gw0-7 gy5 gy4 bw0-7 gz5 bz4 rx0-4 gz4 gy0-3 gx0-5 gz0-3 bx0-4 bz1 \
        by0-3 ry0-4 bz2 rz0-4 bz3",
    ),
    (
        26,
        "rw0-7 bz1 by4 gw0-7 by5 gy4 bw0-7 bz5 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-5 \
        by0-3 ry0-4 bz2 rz0-4 bz3",
    ),
    (
        30,
        "rw0-5 gz4 bz0-1 by4 gw0-5 gy5 by5 bz2 gy4 bw0-5 gz5 bz3 bz5 bz4 rx0-5 gy0-3 gx0-5 \
        gz0-3 bx0-5 by0-3 ry0-5 rz0-5",
    ),
    (3, "rw0-9 gw0-9 bw0-9 rx0-9 gx0-9 bx0-9"),
    (7, "rw0-9 gw0-9 bw0-9 rx0-8 rw10 gx0-8 gw10 bx0-8 bw10"),
    (
        11,
        "rw0-9 gw0-9 bw0-9 rx0-7 rw11 rw10 gx0-7 gw11 gw10 bx0-7 bw11 bw10",
    ),
    (
        15,
        "rw0-9 gw0-9 bw0-9 rx0-3 rw15 rw14 rw13 rw12 rw11 rw10 gx0-3 gw15 gw14 gw13 gw12 \
        gw11 gw10 bx0-3 bw15 bw14 bw13 bw12 bw11 bw10",
    ),
];

#[repr(C)]
pub struct Tables {
    /// For one, two and three subsets: each texel's subset in two bits, and a mask of the anchors.
    partitions: [[[u32; 2]; 64]; 3],
    /// For each mode, its runs, whose bytes are a size, a shift and an end. Then comes a word with
    /// the sizes of the later ends' three channels, and that of the first end's.
    half_layouts: [[u32; RUNS + 1]; 32],
}

impl Tables {
    pub fn new() -> Self {
        let anchor = |list: usize, at: usize| {
            1 << char::from(ANCHORS[list][at])
                .to_digit(16)
                .expect("it is a digit")
        };
        let spread = |mask: u16| {
            (0..16)
                .map(|at| u32::from(mask >> at & 1) << (2 * at))
                .sum()
        };
        let mut half_layouts = [[0; _]; _];
        for (number, runs) in HALF_MODES {
            half_layouts[number] = half_layout(runs).expect("the runs are well formed");
        }
        Self {
            partitions: [
                [[0, 1]; _],
                array::from_fn(|at| [spread(HALVES[at]), 1 | anchor(0, at)]),
                array::from_fn(|at| [THIRDS[at], 1 | anchor(1, at) | anchor(2, at)]),
            ],
            half_layouts,
        }
    }
}

fn half_layout(runs: &str) -> Option<[u32; RUNS + 1]> {
    let (mut layout, mut sizes) = ([0; _], [0; 4]);
    for (word, run) in layout.iter_mut().zip(runs.split(' ')) {
        let (channel, end) = ("rgb".find(&run[..1])?, "wxyz".find(&run[1..2])?);
        let (first, last) = run[2..].split_once('-').unwrap_or((&run[2..], &run[2..]));
        let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
        *word = u32::from_le_bytes([last + 1 - first, 16 * channel as u8 + first, end as u8, 0]);
        let size = &mut sizes[if end == 0 { 3 } else { channel }];
        *size = (last + 1).max(*size);
    }
    layout[RUNS] = u32::from_le_bytes(sizes);
    Some(layout)
}

impl<'b> Texture<'b> {
    /// A texel's subset, and the mask of all anchors.
    pub(super) fn partition(
        self,
        subsets: Val<'b>,
        number: Val<'b>,
        texel: Val<'b>,
    ) -> (Val<'b>, Val<'b>) {
        let entry = (((subsets - 1) << 6) + number) << 1;
        let word = |index| self.header_word(offset_of!(Header, compression.partitions), index);
        (word(entry) >> (texel << 1) & 3, word(entry + 1))
    }

    pub(super) fn half_layout(self, mode: Val<'b>, word: Val<'b>) -> Val<'b> {
        let index = mode * (RUNS as i64 + 1) + word;
        self.header_word(offset_of!(Header, compression.half_layouts), index)
    }
}
