//! From what a program computes to a format's channels: border colours, and formatted stores.

use super::{Feature::*, Features, Texture, axis::to_fixed, srgb};
use crate::{
    builder::{Builder, Val},
    ir::*,
    math::magnitude,
};

/// A border colour's channels, as a texel of the format would hold them.
pub fn border_colour(features: Features, colour: [f32; 4]) -> [u32; 4] {
    let b = Builder::default();
    let texture = Texture::imagined(&b, features);

    let is = |condition: Val| condition.constant() == Some(1);
    [0, 1, 2, 3].map(|channel| {
        let value = b.i32(colour[channel].to_bits());
        let bits = texture.channel_bits();
        let stored = match () {
            () if channel == 3 && features.has(Opaque) => texture.missing_alpha(),
            () if !is(texture.has_channel(channel)) => b.i32(0),
            () if is(texture.is_srgb(channel)) => b.i32(srgb::nearest_code(colour[channel])),
            () if features.has(Packed) => texture.to_fraction(value, b.i32(16)),
            () if features.has(Fraction) => texture.to_fraction(value, bits),
            () if features.has(Half) => to_half(value),
            // Integers take the float's low bits.
            () => value.extend_from(bits.constant().unwrap_or(32) as u32, features.has(Signed)),
        };
        stored.constant().expect("all operands are constants") as u32
    })
}

impl<'b> Texture<'b> {
    fn channel_bits(self) -> Val<'b> {
        self.either(Bits16, 16, 32).unless(self.has(Bits8), 8)
    }

    /// The words of the texel that `sust.p` writes.
    pub(super) fn encode(self, channels: [Val<'b>; 4]) -> [Val<'b>; 4] {
        let bits = self.channel_bits();
        let mask = bits.literal(-1) >> (bits.literal(32) - bits);
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| {
            let value = channels[channel];
            let clamped = value.max(!(mask >> 1)).min(mask >> 1);
            let integer = clamped.unless(!self.has(Signed), value.binary(Binary::MinU, mask));
            let bits = bits.unless(self.has(Packed), if channel == 3 { 2 } else { 10 });
            let stored = integer
                .unless(self.has(Half), to_half(value))
                .unless(self.has(Fraction), self.to_fraction(value, bits.min(16)));
            stored & mask
        });
        let first = r
            .unless(self.has(Bits16), r | g << 16)
            .unless(self.has(Bits8), r | g << 8 | b << 16 | a << 24)
            .unless(self.has(Packed), r | g << 10 | b << 20 | a << 30);
        [first, g.unless(self.has(Bits16), b | a << 16), b, a]
    }

    /// The float is first cut to four bits more than the integer has, and halves round down.
    fn to_fraction(self, float: Val<'b>, bits: Val<'b>) -> Val<'b> {
        let bits = bits - self.either(Signed, 1, 0);
        let one = self.b.i32(1f32.to_bits());
        let fixed = to_fixed(magnitude(float).float(), one, bits + 4);
        let size = (fixed - (fixed >> bits) + 7) >> 4;
        size.unless(float.sign_bit(), self.has(Signed).select(-size, 0))
    }
}

/// Rounds toward zero, and keeps what it can of a NaN.
fn to_half(bits: Val<'_>) -> Val<'_> {
    let size = magnitude(bits.float());
    let subnormal = to_fixed(size.float(), size.literal(113 << 23), size.literal(24));
    let normal = ((size - (112 << 23)) >> 13).min(0x7bff);
    let special = size >> 13 & 0x7fff;
    let special = special.unless(size.above(0x7f80_0000), special.max(0x7c01));
    let size = normal
        .unless(size.below(113 << 23), subnormal)
        .unless(size.at_least(0x7f80_0000), special);
    size | bits >> 16 & 0x8000
}
