//! The probe's operands: every pair of edge values, then noise.

/// The layout of a floating-point format.
#[derive(Clone, Copy)]
struct Format {
    bits: u32,
    fraction_bits: u32,
}

const EDGES: usize = 24;

impl Format {
    fn power_of_two(self, exponent: i64) -> u64 {
        let bias = (1 << (self.bits - self.fraction_bits - 2)) - 1;
        ((bias + exponent) as u64) << self.fraction_bits
    }

    fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    fn edges(self) -> [u64; EDGES] {
        let (sign, least_normal) = (self.sign(), 1 << self.fraction_bits);
        let infinity = sign - least_normal;
        let [one, two, four] = [0, 1, 2].map(|exponent| self.power_of_two(exponent));
        [
            0,
            sign,
            1,
            sign | 0x201,
            least_normal - 1,
            least_normal,
            sign | (least_normal + 1),
            infinity - 1,
            infinity,
            sign | infinity,
            infinity | 1,
            sign | infinity | least_normal >> 1 | 5,
            one,
            sign | one,
            // Their quotients and roots lie next to the midpoint of two floats.
            one + 1,
            one + 3,
            one - 1,
            two - 1,
            four - 1,
            four - 3,
            // Just out of the integer types' ranges.
            self.power_of_two(31),
            self.power_of_two(32),
            sign | (self.power_of_two(63) + 1),
            self.power_of_two(64),
        ]
    }

    /// Three operands. Noise has a moderate exponent, so that sums round.
    fn triple(self, index: usize, noise: &mut impl FnMut() -> u64) -> [u64; 3] {
        let mut operands = [(); 3].map(|()| {
            let mask = self.sign() | ((1 << self.fraction_bits) - 1);
            noise() & mask | self.power_of_two((noise() % 16) as i64 - 8)
        });
        if index < EDGES * EDGES {
            operands[0] = self.edges()[index / EDGES];
            operands[1] = self.edges()[index % EDGES];
        }
        operands
    }
}

pub fn noise() -> impl FnMut() -> u64 {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    }
}

/// Three `F32`s, three `F64`s, and an `F32` between -3 and 3.
pub fn operands() -> impl Iterator<Item = [u64; 7]> {
    let mut xorshift = noise();
    (0..).map(move |index| {
        let [a, b, c] = Format {
            bits: 32,
            fraction_bits: 23,
        }
        .triple(index, &mut xorshift);
        let [x, y, z] = Format {
            bits: 64,
            fraction_bits: 52,
        }
        .triple(index, &mut xorshift);
        let small = xorshift() as i32 as f32 / i32::MAX as f32 * 3.0;
        [a, b, c, x, y, z, small.to_bits().into()]
    })
}
