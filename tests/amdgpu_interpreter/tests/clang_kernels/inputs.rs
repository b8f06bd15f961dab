//! The operands that every case gets. kernels/case.h has the same numbers and layouts.

use half::f16;
use std::sync::LazyLock;

pub const THREADS: usize = 1536;
pub const GROUP_SIZE: u16 = 128;
pub const SHARED_BYTES: u32 = 16384;
pub const COMMON_WORDS: usize = 10 * THREADS;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Input {
    real64: u64,
    integer: u64,
    real32: u32,
    real16: u16,
    padding: u16,
}

const EDGES: usize = 28;

fn integer_edge(index: usize) -> u64 {
    let around_powers = [7, 8, 15, 16, 24, 31, 32, 63].map(|power| [(1 << power) - 1, 1 << power]);
    let others = [
        0,
        1,
        2,
        3,
        31,
        32,
        1000,
        -1,
        -2,
        -128,
        -32768,
        i32::MIN.into(),
    ]
    .map(i64::cast_unsigned);
    [around_powers.as_flattened(), &others].concat()[index]
}

#[derive(Clone, Copy)]
struct Format {
    bits: u32,
    fraction_bits: u32,
    encode: fn(f64) -> u64,
}

impl Format {
    fn edge(self, index: usize) -> u64 {
        let (normal, number) = (1 << self.fraction_bits, self.encode);
        let (one, infinity) = (number(1.0), number(f64::INFINITY));
        let magnitudes: [u64; EDGES / 2] = [
            0,
            1,
            normal - 1,
            normal,
            number(0.5),
            one - 1,
            one,
            number(2.5),
            number(3.0),
            number(2147483648.0),
            infinity - 1,
            infinity,
            infinity + 1,
            infinity + normal / 2,
        ];
        magnitudes[index / 2] | (index as u64 % 2) << (self.bits - 1)
    }

    /// Half are of moderate size, so that sums of them round.
    fn random(self, random: &mut fastrand::Rng) -> u64 {
        match random.bool() {
            true => random.u64(..) >> (64 - self.bits),
            false => (self.encode)(
                (random.u64(..) as f64 / u64::MAX as f64 - 0.5)
                    * 2f64.powi(random.i32(-4..36) / random.i32(1..4)),
            ),
        }
    }
}

/// The first two operands run through all pairs of edge values, and all else is random.
pub static INPUTS: LazyLock<Vec<[Input; 3]>> = LazyLock::new(|| {
    let format = |bits, fraction_bits, encode| Format {
        bits,
        fraction_bits,
        encode,
    };
    let formats = [
        format(64, 52, f64::to_bits as fn(f64) -> u64),
        format(32, 23, |value| (value as f32).to_bits().into()),
        format(16, 10, |value| f16::from_f64(value).to_bits().into()),
    ];
    let random = &mut fastrand::Rng::with_seed(1);
    let mut input = |edge: Option<usize>| {
        let [real64, real32, real16] = formats
            .map(|format| edge.map_or_else(|| format.random(random), |edge| format.edge(edge)));
        Input {
            real64,
            integer: edge.map_or_else(
                || (random.i64(..) >> (random.u32(..64) * random.u32(..2))) as u64,
                integer_edge,
            ),
            real32: real32 as u32,
            real16: real16 as u16,
            padding: 0,
        }
    };
    let edges = |thread: usize| match thread < EDGES * EDGES {
        true => [Some(thread % EDGES), Some(thread / EDGES), None],
        false => [None; 3],
    };
    (0..THREADS)
        .map(|thread| edges(thread).map(&mut input))
        .collect()
});
