//! Loads texels, and says what their channels mean.

use super::{Feature, Feature::*, Features, Texture, field, level::Level, srgb};
use crate::{
    builder::{Val, Vals},
    ir::*,
};

/// Four channels as they are stored, extended to 32 bits. Packed ones are widened to 16 bits.
pub(super) type Texel<'b> = [Val<'b>; 4];

/// A column, a row and a slice within a level.
pub(super) type Place<'b> = [Val<'b>; 3];

pub(super) fn texels<'b>(channels: &[Val<'b>]) -> Vec<Texel<'b>> {
    channels.as_chunks().0.to_vec()
}

impl<'b> Texture<'b> {
    /// How many units precede a place, given those of a row. It is an `I64` for huge resources.
    pub(super) fn index(self, [x, y, z]: Place<'b>, height: Val<'b>, pitch: Val<'b>) -> Val<'b> {
        let row = z * height + y;
        match self.may_have(Huge) {
            true => row.wide() * pitch.wide() + x.wide(),
            false => row * pitch + x,
        }
    }

    pub(super) fn load(self, level: &Level<'b>, places: &[Place<'b>]) -> Vec<Texel<'b>> {
        texels(&self.branch(
            Features::COMPRESSED,
            |this, is_compressed| match is_compressed {
                true => this.load_compressed(level, places),
                false => this.load_plain(level, places),
            },
        ))
    }

    fn load_plain(self, level: &Level<'b>, places: &[Place<'b>]) -> Vals<'b> {
        let index = |&place| self.index(place, level.size[1], level.pitch);
        let indices: Vals = places.iter().map(index).collect();
        let sizes = [Size1 | Size2 | Size4, Size8.into(), Size16.into()];
        self.cases(&sizes, &mut |this, case| {
            let load = |&index: &Val<'b>| match case {
                0 => this.load_within_word(level.address, index),
                _ => this.load_words(level.address, index, 4, 1 << case),
            };
            let words = indices.iter().map(load);
            words.flat_map(|words| this.unpack(words)).collect()
        })
    }

    /// Loads with the texel's own size, which suits neighbouring threads that read neighbours.
    pub(super) fn load_from_buffer(self, index: Val<'b>) -> Texel<'b> {
        let address = self.level_address(self.b.i32(0));
        let sizes = Feature::SIZES.map(Into::into);
        texels(&self.cases(&sizes, &mut |this, log| {
            let size: u8 = 1 << log;
            let words = this.load_words(address, index, size.min(4), size.div_ceil(4).into());
            this.unpack(words).into()
        }))[0]
    }

    /// The words after those loaded are zero.
    pub(super) fn load_words(
        self,
        base: Val<'b>,
        index: Val<'b>,
        size: u8,
        count: usize,
    ) -> [Val<'b>; 4] {
        let access = Access {
            space: Space::Global,
            element_size: size,
            sharing: Sharing::ReadOnly,
        };
        let address = base + index.resize(Type::I64, true) * (i64::from(size) * count as i64);
        let words = self
            .b
            .emit(Op::Load(access), &[address], &[Type::I32; 4][..count]);
        std::array::from_fn(|at| words.get(at).copied().unwrap_or(self.b.i32(0)))
    }

    /// Scattered words are quicker to load than scattered bytes.
    fn load_within_word(self, base: Val<'b>, index: Val<'b>) -> [Val<'b>; 4] {
        let log = self.either(Size1, 2, 0) | self.either(Size2, 1, 0);
        let mut words = self.load_words(base, index >> log.resize(index.ty(), false), 4, 1);
        let within = index.low() & ((log.literal(1) << log) - 1);
        words[0] = words[0] >> (within << (log.literal(5) - log));
        words
    }

    fn unpack(self, words: [Val<'b>; 4]) -> Texel<'b> {
        [0, 1, 2, 3].map(|channel| {
            let word = words[channel]
                .unless(self.has(Bits16), words[channel / 2])
                .unless(self.has(Bits8), words[0]);
            let unused = self.either(Bits8, 24, 0) | self.either(Bits16, 16, 0);
            let above = self.either(Bits8, 24 - 8 * channel as u32, 0)
                | self.either(Bits16, 16 - 16 * (channel as u32 % 2), 0);
            let top = word << above;
            let value = (top >> unused).unless(self.has(Signed), top.shr_signed(unused));
            let packed = match words[0] >> (10 * channel as i64) {
                alpha if channel == 3 => alpha * 0x5555,
                colour => widen_ten_bits(colour & 0x3ff),
            };
            self.has_channel(channel)
                .select(value.unless(self.has(Packed), packed), 0)
        })
    }

    pub(super) fn has_channel(self, channel: usize) -> Val<'b> {
        match channel {
            0 => self.b.pred(true),
            1 => self.has(Green),
            _ => self.has(BlueAndAlpha),
        }
    }

    /// That of a compressed format with fewer than four channels.
    pub(super) fn missing_alpha(self) -> Val<'b> {
        let one = self
            .either(Signed, 0x7fff, 0xffff)
            .unless(self.has(Half), 0x3c00);
        self.has(Opaque).select(one, 0)
    }

    pub(super) fn or_border(self, texel: Texel<'b>, is_border: Val<'b>) -> Texel<'b> {
        [0, 1, 2, 3].map(|channel| texel[channel].unless(is_border, field!(self, border[channel])))
    }

    pub(super) fn is_srgb(self, channel: usize) -> Val<'b> {
        match channel {
            0 => self.has(SrgbRed),
            1 | 2 => self.has(SrgbGreenAndBlue),
            _ => self.b.pred(false),
        }
    }

    /// What a fetch without filtering gives.
    pub(super) fn unfiltered(self, texel: Texel<'b>) -> Vals<'b> {
        let fraction = |this: Self, channel: usize| {
            let value = texel[channel];
            this.b.choose(this.is_srgb(channel), |is_srgb| {
                if is_srgb {
                    return this.srgb_entry(value) & !srgb::EXPONENT;
                }
                let is_ten_bits = this.has(Packed) & this.b.pred(channel < 3);
                let bits = this.either(Bits8, 8, 16) - this.either(Signed, 1, 0);
                this.fraction(
                    value.unless(is_ten_bits, value >> 6),
                    bits.unless(is_ten_bits, 10),
                )
            })
        };
        self.branch(Fraction, |this, is_fraction| match is_fraction {
            true => (0..4).map(|channel| fraction(this, channel)).collect(),
            false => this.branch(Half, |_, is_half| match is_half {
                true => texel.map(widen_half).into(),
                false => texel.into(),
            }),
        })
    }

    /// The bits of `value / (2^bits - 1)`, and at least -1. The two products round to the exact
    /// quotient for every value of 7, 8, 10, 15 or 16 bits.
    pub(super) fn fraction(self, value: Val<'b>, bits: Val<'b>) -> Val<'b> {
        let one = (bits.literal(1) << bits) - 1;
        let value = value.unless(self.has(Signed), value.max(-one));
        let leading = (bits.literal(127) - bits) << 23;
        // The rest of the reciprocal repeats its first bit every `bits` places.
        let repeats = |times: i64| {
            bits.literal(1 << 24)
                .shift_clamped(Binary::ShrU, bits * times)
        };
        let rest = (leading - (bits << 23)) + ((repeats(1) + repeats(2) + repeats(3) + 1) >> 1);
        let value = value.convert(Convert::SignedToFloat, Type::F32);
        (value * leading.float() + value * rest.float()).bits()
    }
}

fn widen_ten_bits(value: Val<'_>) -> Val<'_> {
    value << 6 | value >> 4
}

/// Unlike a conversion, this keeps a NaN as it is.
fn widen_half(half: Val<'_>) -> Val<'_> {
    let nan = (half << 16).shr_signed(3) | 0x7f80_0000;
    let number = half.convert(Convert::HalfToFloat, Type::F32).bits();
    number.unless((half & 0x7fff).above(0x7c00), nan)
}
