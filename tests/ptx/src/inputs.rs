//! Edge values and seeded noise. Changing them means recording the answers again.

use crate::case::{BLOCK_SIZE, BLOCKS};
use fastrand::Rng;

#[derive(Clone, Copy)]
pub enum Kind {
    Integer(u32),
    /// Even noise, with no edges.
    Bits,
    /// A shift amount, a position or a length.
    Count,
    /// Exponent bits and fraction bits. A 16-bit format comes as a pair.
    Float(u32, u32),
}

impl Kind {
    pub fn named(name: &str) -> Option<Kind> {
        Some(match name {
            "bits" => Kind::Bits,
            "count" => Kind::Count,
            "f16" => Kind::Float(5, 10),
            "bf16" => Kind::Float(8, 7),
            "f32" => Kind::Float(8, 23),
            "f64" => Kind::Float(11, 52),
            _ => Kind::Integer(name.strip_prefix('i')?.parse().ok()?),
        })
    }

    fn edges(self) -> Vec<u64> {
        match self {
            Kind::Bits => Vec::new(),
            Kind::Count => vec![
                0,
                1,
                2,
                7,
                8,
                15,
                16,
                17,
                24,
                31,
                32,
                33,
                48,
                63,
                64,
                65,
                255,
                256,
                257,
                0xffff_ffff,
            ],
            Kind::Integer(bits) => {
                let powers =
                    [0, 1, 7, 8, bits / 2, bits * 3 / 4 - 1, bits - 1].map(|bit| 1u64 << bit);
                let near = powers
                    .into_iter()
                    .flat_map(|power| [power - 1, power, power.wrapping_neg(), power + 1]);
                near.map(|value| value & u64::MAX >> (64 - bits)).collect()
            }
            Kind::Float(exponent, fraction) => {
                let (unit, infinity) = (1u64 << fraction, ((1 << exponent) - 1) << fraction);
                let one = (infinity >> 1) & infinity;
                let sizes = [
                    0,
                    1,
                    unit - 1,
                    unit,
                    one - unit,
                    one - 1,
                    one,
                    one + 1,
                    one + unit / 2,
                    one + unit + unit / 4,
                    one + u64::from(fraction) * unit,
                    infinity - 1,
                    infinity,
                    infinity + 1,
                    infinity + unit / 2 + 5,
                ];
                sizes
                    .into_iter()
                    .flat_map(|size| [size, size | 1 << (exponent + fraction)])
                    .collect()
            }
        }
    }

    fn noise(self, rng: &mut Rng) -> u64 {
        // Long runs of equal bits make ties and carries likely.
        let bits = match rng.u32(0..4) {
            0 => rng.u64(..) << rng.u32(0..64),
            1 => !(rng.u64(..) << rng.u32(0..64)),
            _ => rng.u64(..),
        };
        match self {
            Kind::Bits => rng.u64(..),
            Kind::Count => rng.u64(0..70),
            Kind::Integer(width) => {
                (bits as i64 >> (rng.u32(0..2) * rng.u32(0..width) + 64 - width)) as u64
                    & u64::MAX >> (64 - width)
            }
            Kind::Float(exponent, fraction) => {
                let bias = (1 << (exponent - 1)) - 1;
                let field = match rng.u32(0..8) {
                    0 => rng.u64(0..=bias * 2),
                    1 => rng.u64(0..3),
                    2 => bias / 2 + rng.u64(0..4) - rng.u64(0..=u64::from(fraction).min(bias / 2)),
                    3 => (bias + rng.u64(0..66)).min(bias * 2),
                    4 => bias.saturating_sub([14, 126][rng.usize(0..2)] + rng.u64(0..12)),
                    _ => bias + rng.u64(0..12) - 5,
                };
                (rng.u64(0..2) << exponent | field) << fraction | bits & ((1 << fraction) - 1)
            }
        }
    }

    fn is_pair(self) -> bool {
        matches!(self, Kind::Float(_, ..=10))
    }
}

/// Every pair of edges for the first two inputs, then noise.
pub fn rows(kinds: &[Kind]) -> Vec<[u64; 4]> {
    let mut rng = Rng::with_seed(1);
    let edges: Vec<_> = kinds.iter().map(|kind| kind.edges()).collect();
    let systematic: usize = edges.iter().take(2).map(Vec::len).product();
    let row = |index: usize| {
        let mut row = [0; 4];
        for (column, (kind, choices)) in kinds.iter().zip(&edges).enumerate() {
            row[column] = match column {
                0 if index < systematic => choices[index % choices.len()],
                1 if index < systematic => choices[index / edges[0].len()],
                _ if choices.is_empty() => kind.noise(&mut rng),
                _ if index < systematic || rng.u32(0..16) == 0 => {
                    choices[rng.usize(..choices.len())]
                }
                _ => kind.noise(&mut rng),
            };
            row[column] |= if kind.is_pair() {
                kind.noise(&mut rng) << 16
            } else {
                0
            };
        }
        if index >= systematic && index.is_multiple_of(4) {
            make_cancel(kinds, &mut row, rng.u64(0..3));
        }
        row
    };
    (0..(BLOCK_SIZE * BLOCKS) as usize).map(row).collect()
}

/// Makes the last float nearly the opposite of the first, or of the product of two before it.
fn make_cancel(kinds: &[Kind], row: &mut [u64; 4], nudge: u64) {
    let single = |bits: u64| f32::from_bits(bits as u32);
    let (last, opposite) = match kinds {
        [Kind::Float(_, 23), Kind::Float(..)] => (1, (-single(row[0])).to_bits().into()),
        [Kind::Float(_, 52), Kind::Float(..)] => (1, (-f64::from_bits(row[0])).to_bits()),
        [Kind::Float(_, 23), _, _, ..] if (single(row[0]) * single(row[1])).is_finite() => {
            (2, (-(single(row[0]) * single(row[1]))).to_bits().into())
        }
        [Kind::Float(_, 52), _, _, ..]
            if (f64::from_bits(row[0]) * f64::from_bits(row[1])).is_finite() =>
        {
            (
                2,
                (-(f64::from_bits(row[0]) * f64::from_bits(row[1]))).to_bits(),
            )
        }
        _ => return,
    };
    row[last] = opposite ^ nudge;
}
