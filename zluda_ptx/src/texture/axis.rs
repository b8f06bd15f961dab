//! From a coordinate to texels and a weight, along one axis. All of it is integer arithmetic.

use super::{Feature, Texture, level::Level};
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

/// The low 32 bits of `floor(x * 2^point)`, for `x` clamped to the magnitude with the bits of
/// `limit`. NaNs and subnormals are zero.
pub(super) fn to_fixed<'b>(x: Val<'b>, limit: Val<'b>, point: Val<'b>) -> Val<'b> {
    let is_normal = (magnitude(x) - 0x80_0000).below_unsigned(0x7f00_0001);
    let size = magnitude(x).min(limit);
    let significand = is_normal.select(size & 0x7f_ffff | 0x80_0000, 0);
    let significand = significand.unless(x.sign_bit(), -significand);
    let left = (size >> 23) + (point - 150);
    let shifted = significand.shift_clamped(Binary::Shl, left);
    shifted.unless(
        left.below(0),
        significand.shift_clamped(Binary::ShrS, -left),
    )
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

impl<'b> Texture<'b> {
    fn repeats(self, axis: usize) -> Val<'b> {
        self.has(Feature::WRAP[axis] | Feature::MIRROR[axis])
    }

    /// A coordinate in fixed point: a normalized one, or else a position in texels.
    pub(super) fn quantize(self, axis: usize, x: Val<'b>) -> Val<'b> {
        let normalized = Feature::Normalized;
        let limit = self.either(normalized, FAR_NORMALIZED.to_bits(), FAR_TEXELS.to_bits());
        let point = self.either(normalized, NORMALIZED_BITS as u32, POSITION_BITS as u32);
        let limit = limit.unless(self.repeats(axis), i64::from(f32::MAX.to_bits()));
        to_fixed(x, limit, point)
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
        let fraction = (fixed & level.precision()) << (32 - NORMALIZED_BITS);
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
        Span {
            first,
            taps: [tap(first), tap(first + 1)],
            weight: linear.select(rounded & (WHOLE - 1), 0),
        }
    }
}

/// Shares a weight between the two taps of a span. The hardware rounds halves up in some places
/// and down in others.
pub(super) fn share<'b>(total: Val<'b>, span: &Span<'b>, halves_up: bool) -> [Val<'b>; 2] {
    let second = (total * span.weight + (WHOLE / 2 - i64::from(!halves_up))) >> 8;
    [total - second, second]
}
