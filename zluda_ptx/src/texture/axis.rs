//! From a coordinate to texels and a weight, along one axis. All of it is integer arithmetic.

use super::{Feature, Features, Texture, level::Level};
use crate::{builder::Val, ir::*, math::magnitude};

/// A normalized coordinate is held with this many bits after the point.
pub(super) const NORMALIZED_BITS: i64 = 23;
/// A position in texels has one bit more after the point than a weight, to round by.
const POSITION_BITS: i64 = 9;
/// All of a fetch's weights add up to this.
pub(super) const WHOLE: i64 = 256;
/// Beyond these, no offset brings a coordinate back to the texture.
const FAR_NORMALIZED: f32 = 64.0;
const FAR_TEXELS: f32 = 1_048_576.0;

/// `floor(x * 2^point)`, for `x` clamped to the magnitude with the bits of `limit`. The result is
/// at most 2^30. NaNs and subnormals are zero.
pub(super) fn to_fixed<'b>(x: Val<'b>, limit: Val<'b>, point: Val<'b>) -> Val<'b> {
    let is_normal = (magnitude(x) - 0x80_0000).below_unsigned(0x7f00_0001);
    let size = magnitude(x).min(limit);
    let significand = is_normal.select(significand(size), 0);
    scale(significand.unless(x.sign_bit(), -significand), size, point)
}

/// With its leading bit at 2^30.
fn significand(bits: Val<'_>) -> Val<'_> {
    (bits << 8 | 0x8000_0000) >> 1
}

fn scale<'b>(significand: Val<'b>, size: Val<'b>, point: Val<'b>) -> Val<'b> {
    significand.shift_clamped(Binary::ShrS, point.literal(157) - point - (size >> 23))
}

/// As `to_fixed`, with negative numbers as zero too.
fn to_positive_fixed<'b>(x: Val<'b>, limit: Val<'b>, point: Val<'b>) -> Val<'b> {
    let size = x
        .bits()
        .below_unsigned(0x7f80_0001)
        .select(x.bits().min(limit), 0);
    scale(significand(size), size, point)
}

/// A normalized coordinate of at least 1, modulo 2, in fixed point.
fn modulo_two(x: Val<'_>) -> Val<'_> {
    let (size, exponent) = (magnitude(x), magnitude(x) >> 23);
    let rest = (size << 8 | 0x8000_0000).shift_clamped(Binary::Shl, exponent - 127) >> 8;
    rest.unless(x.sign_bit(), -rest)
}

/// One of the texels that a fetch touches, along one axis.
#[derive(Clone, Copy)]
pub(super) struct Tap<'b> {
    /// Always within the texture.
    pub index: Val<'b>,
    pub is_border: Val<'b>,
}

/// Where a coordinate falls.
#[derive(Clone, Copy)]
pub(super) struct Span<'b> {
    /// The first texel, before the address mode is applied.
    pub first: Val<'b>,
    pub taps: [Tap<'b>; 2],
    /// That of the second tap.
    pub weight: Val<'b>,
}

impl<'b> Span<'b> {
    pub fn touches(&self, tap: usize) -> Val<'b> {
        self.weight.differs(0) | self.weight.builder.pred(tap == 0)
    }

    /// Along an axis that is not filtered, such as that of layers.
    pub fn at(index: Val<'b>) -> Self {
        let is_border = index.builder.pred(false);
        Self {
            first: index,
            taps: [Tap { index, is_border }; 2],
            weight: index.literal(0),
        }
    }
}

fn unclamped(axis: usize) -> Features {
    Feature::WRAP[axis] | Feature::MIRROR[axis] | Feature::BORDER[axis] | Feature::Seamless
}

impl<'b> Texture<'b> {
    fn repeats(self, axis: usize) -> Val<'b> {
        self.has(Feature::WRAP[axis] | Feature::MIRROR[axis])
    }

    /// A coordinate in fixed point: a normalized one, or else a position in texels.
    pub(super) fn quantize(self, axis: usize, x: Val<'b>, has_offset: bool) -> Val<'b> {
        let normalized = Feature::Normalized;
        let limit = self.either(normalized, FAR_NORMALIZED.to_bits(), FAR_TEXELS.to_bits());
        let point = self.either(normalized, NORMALIZED_BITS as u32, POSITION_BITS as u32);
        if !has_offset && !self.may_have(unclamped(axis)) {
            return to_positive_fixed(x, limit, point);
        }
        let is_far = self.repeats(axis) & magnitude(x).above(limit);
        to_fixed(x, limit, point).unless(is_far, modulo_two(x))
    }

    /// With `linear`, the texels on either side; without, the nearest and a weight of zero.
    pub(super) fn span(
        self,
        level: &Level<'b>,
        axis: usize,
        fixed: Val<'b>,
        offset: Option<Val<'b>>,
        linear: Val<'b>,
    ) -> Span<'b> {
        let size = level.size[axis];
        let (normalized, mirrors) = (
            self.has(Feature::Normalized),
            self.has(Feature::MIRROR[axis]),
        );
        let fraction = (fixed & level.precision(axis)) << (32 - NORMALIZED_BITS);
        let position = fraction.binary(Binary::MulHighU, size << POSITION_BITS);
        let position = normalized.select(position, fixed);
        let laps = fixed.shr_signed(NORMALIZED_BITS);
        let laps = laps.unless(self.repeats(axis), mirrors.select(laps & 1, 0));

        let rounded = (position + (1 - WHOLE)).shr_signed(1);
        let first = linear.select(rounded.shr_signed(8), position.shr_signed(POSITION_BITS));
        let first = first + normalized.select(laps * size, 0);
        let period = size + mirrors.select(size, 0);
        let first = offset.map_or(first, |offset| {
            // Offsets can be many times the size. None is below -32.
            let moved = first + offset;
            self.b.choose(self.repeats(axis), |repeats| match repeats {
                true => (moved + period * 64).binary(Binary::RemU, period),
                false => moved,
            })
        });
        let tap = |index: Val<'b>| {
            let repeated = index
                .unless(index.below(0), index + period)
                .unless(index.at_least(period), index - period);
            let repeated = mirrors.select(repeated.min(period - 1 - repeated), repeated);
            Tap {
                index: self
                    .repeats(axis)
                    .select(repeated, index.max(0).min(size - 1)),
                is_border: self.has(Feature::BORDER[axis]) & !index.below_unsigned(size),
            }
        };
        // Clamping moves the coordinate to the middle of the last texel.
        let is_between = self.has(unclamped(axis)) | first.below_unsigned(size - 1);
        Span {
            first,
            taps: [tap(first), tap(first + 1)],
            weight: (linear & is_between).select(rounded & (WHOLE - 1), 0),
        }
    }
}

/// Shares a weight between the two taps of a span. The hardware rounds halves up in some places
/// and down in others.
pub(super) fn share<'b>(total: Val<'b>, span: &Span<'b>, halves_up: bool) -> [Val<'b>; 2] {
    let second = (total * span.weight + (WHOLE / 2 - i64::from(!halves_up))) >> 8;
    [total - second, second]
}
