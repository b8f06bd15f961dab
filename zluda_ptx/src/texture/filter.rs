//! Weighted sums of texels.
//!
//! The hardware adds up four texels at a time, in integers. Floats are first aligned to the
//! largest of the four, keeping four bits more than their own precision. Only the final sum is
//! rounded, with halves away from zero, and to the precision of a half unless the texels are `f32`.

use super::{Feature::*, Texture, srgb};
use crate::{
    builder::{Builder, Val, Vals},
    ir::*,
};

const SIGN: i64 = 0x8000_0000;
const INFINITY: i64 = 0x7f80_0000;
/// The biased exponent of the least normal half, as an `f32`.
const LEAST_HALF_EXPONENT: i64 = 113;
/// A sum counts units this many places below the leading bit that its exponent names.
const SUM_BITS: i64 = 35;
/// A sum has up to 40 bits, and is held in two parts that convert exactly to `f32`.
const LOW_BITS: i64 = 15;

/// One channel of one texel.
#[derive(Clone, Copy)]
pub(super) struct Term<'b> {
    pub value: Val<'b>,
    pub weight: Val<'b>,
    /// Whether the weight was more than zero before it was rounded. That is enough for an
    /// infinity or a NaN to count.
    pub is_touched: Val<'b>,
}

/// One channel's sum so far. For integers, the parts are those of 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Sum<'b> {
    high: Val<'b>,
    low: Val<'b>,
    exponent: Val<'b>,
    /// The greatest bits among the texels, as signed and as unsigned numbers. They show
    /// infinities, NaNs, and whether all are negative.
    greatest: [Val<'b>; 2],
}

impl<'b> Sum<'b> {
    pub const PARTS: usize = 5;

    pub fn parts(self) -> Vals<'b> {
        let [signed, unsigned] = self.greatest;
        [self.high, self.low, self.exponent, signed, unsigned][..].into()
    }

    pub fn from_parts(parts: &[Val<'b>]) -> Self {
        Self {
            high: parts[0],
            low: parts[1],
            exponent: parts[2],
            greatest: [parts[3], parts[4]],
        }
    }

    pub fn zero(b: &'b Builder) -> Self {
        Self {
            high: b.i32(0),
            low: b.i32(0),
            exponent: b.i32(0),
            greatest: [b.i32(SIGN as u32); 2],
        }
    }
}

/// One channel of a texture, as the filter treats it.
#[derive(Clone, Copy)]
pub(super) struct Filter<'b> {
    pub texture: Texture<'b>,
    pub channel: usize,
}

impl<'b> Filter<'b> {
    fn is_srgb(self) -> Val<'b> {
        self.texture.is_srgb(self.channel)
    }

    /// Runs the code for floats or that for integers.
    fn by_kind(self, arm: impl FnMut(bool) -> Vals<'b>) -> Vals<'b> {
        let is_float = self.texture.has(Half | Single) | self.is_srgb();
        self.texture.b.branch(is_float, arm)
    }

    /// The bits of an aligned significand, or of a sum, that the format has.
    fn kept_bits(self) -> Val<'b> {
        self.texture
            .either(Half, !0 << 13, !0)
            .unless(self.is_srgb(), !0 << 20)
    }

    /// Adds up to four terms to an earlier sum.
    pub fn add(self, earlier: Option<Sum<'b>>, terms: &[Term<'b>]) -> Sum<'b> {
        Sum::from_parts(&self.by_kind(|is_float| {
            if is_float {
                let sum = self.add_floats(terms);
                return earlier
                    .map_or(sum, |earlier| self.merge(earlier, sum))
                    .parts();
            }
            let mut sum = earlier.unwrap_or(Sum::zero(self.texture.b));
            let is_wide = self.texture.has(Bits32);
            for &Term { value, weight, .. } in terms {
                let high = (value >> 16).unless(self.texture.has(Signed), value.shr_signed(16));
                sum.high = sum.high + is_wide.select(high, 0) * weight;
                sum.low = sum.low + value.unless(is_wide, value & 0xffff) * weight;
            }
            sum.parts()
        }))
    }

    /// Each channel as an `f32`'s bits, and the exponent that it asks for.
    fn as_floats(self, terms: &[Term<'b>]) -> Vals<'b> {
        let texture = self.texture;
        texture.b.branch(self.is_srgb(), |is_srgb| {
            let convert = |&Term { value, .. }: &Term<'b>| {
                if is_srgb {
                    let entry = texture.srgb_entry(value);
                    return [entry & !srgb::EXPONENT, entry & srgb::EXPONENT];
                }
                let widened = (value & 0xffff).convert(Convert::HalfToFloat, Type::F32);
                let bits = value.unless(texture.has(Half), widened.bits());
                [bits, exponent_of(bits)]
            };
            terms.iter().flat_map(convert).collect()
        })
    }

    fn add_floats(self, terms: &[Term<'b>]) -> Sum<'b> {
        let floats = self.as_floats(terms);
        let floats = || floats.chunks(2).zip(terms);
        let mut sum = Sum::zero(self.texture.b);
        sum.exponent = self.texture.either(Half, LEAST_HALF_EXPONENT as u32, 0);
        for (float, term) in floats() {
            sum.exponent = sum.exponent.max(float[1].unless(term.weight.equals(0), 0));
            sum.greatest = greatest(sum.greatest, [term.is_touched.select(float[0], SIGN); 2]);
        }
        for (float, &Term { weight, .. }) in floats() {
            let (bits, exponent) = (float[0], exponent_of(float[0]));
            let significand = ((bits << 8 | SIGN) >> 4).unless(exponent.equals(0), 0);
            let shift = (sum.exponent - exponent).binary(Binary::MinU, 31);
            let aligned = significand >> shift & self.kept_bits();
            let weight = weight.unless(bits.below(0), -weight);
            sum.high = sum.high + (aligned >> LOW_BITS) * weight;
            sum.low = sum.low + (aligned & ((1 << LOW_BITS) - 1)) * weight;
        }
        sum
    }

    /// The accumulator's exponent is a multiple of four, and what falls below it is floored.
    fn merge(self, first: Sum<'b>, second: Sum<'b>) -> Sum<'b> {
        let exponent = first.exponent.max(second.exponent) & !3;
        let wide = |part: Val<'b>| part.resize(Type::I64, true);
        let aligned = |sum: Sum<'b>| {
            let whole = ((wide(sum.high) << LOW_BITS) + wide(sum.low)) << 3;
            let shift = exponent + 3 - sum.exponent;
            whole.shift_clamped(Binary::ShrS, shift) & wide(self.kept_bits())
        };
        let whole = aligned(first) + aligned(second);
        Sum {
            high: (whole >> LOW_BITS).low(),
            low: whole.low() & ((1 << LOW_BITS) - 1),
            exponent,
            greatest: greatest(first.greatest, second.greatest),
        }
    }

    /// The bits of the result.
    pub fn finish(self, sum: Sum<'b>) -> Val<'b> {
        self.by_kind(|is_float| match is_float {
            true => [self.finish_float(sum)][..].into(),
            false => [self.finish_integer(sum)][..].into(),
        })[0]
    }

    /// Fractions are filtered to 16 bits.
    fn finish_integer(self, Sum { high, low: sum, .. }: Sum<'b>) -> Val<'b> {
        let texture = self.texture;
        let signed_bytes = sum + (sum.shr_signed(4) * 257 + 1024).shr_signed(11);
        let rounded = (sum * texture.either(Bits8, 257, 1) + 128).shr_signed(8);
        let rounded = rounded.unless(texture.has(Bits8) & texture.has(Signed), signed_bytes);
        let fraction = texture.fraction(rounded, texture.either(Signed, 15, 16));
        let integer = (high << 8) + (sum + texture.either(Bits32, 0, 128)).shr_signed(8);
        texture.has(Fraction).select(fraction, integer)
    }

    fn finish_float(self, sum: Sum<'b>) -> Val<'b> {
        let is_half = self.texture.has(Half) | self.is_srgb();
        let [signed, unsigned] = sum.greatest;
        let upper = sum.high + sum.low.shr_signed(LOW_BITS);
        let lower = sum.low & ((1 << LOW_BITS) - 1);
        let size = self.texture.b.choose(is_half, |is_half| match is_half {
            true => round_to_half(upper, lower, sum.exponent),
            false => round_to_single(upper, lower, sum.exponent),
        });
        // An exact zero is negative only if every texel is.
        let finite = size | (upper | signed) & SIGN;
        let is_high = signed.at_least(INFINITY);
        let is_low = !unsigned.below_unsigned(SIGN | INFINITY);
        let is_nan = signed.above(INFINITY)
            | !unsigned.below_unsigned((SIGN | INFINITY) + 1)
            | is_high & is_low;
        finite
            .unless(is_high, signed)
            .unless(is_low, unsigned)
            .unless(
                is_nan,
                is_half.select(size.literal(0x7fff_e000), 0x7fff_ffff),
            )
    }
}

fn exponent_of(bits: Val<'_>) -> Val<'_> {
    bits >> 23 & 0xff
}

fn greatest<'b>(first: [Val<'b>; 2], second: [Val<'b>; 2]) -> [Val<'b>; 2] {
    [
        first[0].max(second[0]),
        first[1].binary(Binary::MaxU, second[1]),
    ]
}

fn to_float(integer: Val<'_>) -> Val<'_> {
    integer.convert(Convert::SignedToFloat, Type::F32)
}

/// The magnitude of a sum. Subnormals become zero.
fn round_to_single<'b>(upper: Val<'b>, lower: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    // Where the sum has too many bits, half a unit more makes a tie round away from zero.
    let exact = 1 << (24 - LOW_BITS);
    let nudge = upper.at_least(exact).select(upper.literal(1), 0);
    let nudge = nudge.unless(upper.below(-exact), -1);
    let doubled = to_float(upper) * f64::from(2 << LOW_BITS) + to_float((lower << 1) + nudge);
    let size = crate::math::magnitude(doubled);
    let change = exponent - (127 + SUM_BITS + 1);
    let is_normal = size.differs(0) & ((size >> 23) + change).above(0);
    is_normal.select(size + (change << 23), 0)
}

/// The magnitude of a sum whose low 13 bits are zero, rounded as a half is.
fn round_to_half<'b>(upper: Val<'b>, lower: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    let size = (upper << (LOW_BITS - 13) | lower >> 13).abs();
    let unit = exponent - (127 + SUM_BITS - 13);
    let surplus = (size.literal(21) - size.leading_zeros())
        .max(size.literal(-24) - unit)
        .max(0)
        .min(31);
    let rounded = (size + (size.literal(1) << surplus >> 1)) >> surplus;
    let scaled = to_float(rounded).bits() + ((unit + surplus) << 23);
    scaled.unless(rounded.equals(0), 0)
}
