//! Mipmap levels: their sizes, and which a fetch uses.

use super::{Feature::*, Texture, axis::to_fixed, field};
use crate::{builder::Val, ir::*};

/// How an instruction asks for a level.
#[derive(Clone, Copy)]
pub enum Detail<'b> {
    Base,
    Level(Val<'b>),
    /// How the coordinates change along two directions.
    Gradients([[Val<'b>; 3]; 2]),
}

pub(super) struct Level<'b> {
    pub address: Val<'b>,
    /// The last is 1 unless the texture is a volume.
    pub size: [Val<'b>; 3],
    /// In texels.
    pub pitch: Val<'b>,
}

impl<'b> Level<'b> {
    /// The bits of a normalized coordinate that count: 21 after the point, or more if it is large.
    pub fn precision(&self) -> Val<'b> {
        let [width, height, depth] = self.size;
        let side = width.max(height);
        let mask = side.literal(-4);
        mask.unless(side.above(8192) | depth.above(4096), -2)
            .unless(side.above(65536) | depth.above(16384), -1)
    }
}

impl<'b> Texture<'b> {
    pub(super) fn level(self, index: Val<'b>, is_volume: bool) -> Level<'b> {
        let is_base = index.constant() == Some(0);
        let size = [0, 1, 2].map(|axis| match field!(self, size[axis]) {
            _ if axis == 2 && !is_volume => self.b.i32(1),
            whole if is_base => whole,
            whole => (whole >> index).max(1),
        });
        let alignment = field!(self, pitch_alignment);
        let pitch = (size[0] + alignment - 1) & -alignment;
        Level {
            address: self.level_address(index),
            size,
            pitch: pitch.unless(index.equals(0), field!(self, pitch)),
        }
    }

    /// The level to sample, in 256ths.
    pub(super) fn level_of_detail(self, detail: Detail<'b>, dimensions: usize) -> Val<'b> {
        if !self.may_have(Mipmapped) {
            return self.b.i32(0);
        }
        let wanted = match detail {
            Detail::Base => return field!(self, least_level),
            Detail::Level(level) => {
                let limit = self.b.i32(1024f32.to_bits());
                let size = to_fixed(level.abs(), limit, self.b.i32(8));
                size.unless(level.sign_bit(), -size)
            }
            Detail::Gradients(gradients) => log2(self.footprint(gradients, dimensions)),
        };
        (wanted + field!(self, level_bias))
            .min(field!(self, greatest_level))
            .max(field!(self, least_level))
    }

    /// The longest of the two gradients and their scaled diagonals, in texels.
    fn footprint(self, gradients: [[Val<'b>; 3]; 2], dimensions: usize) -> Val<'b> {
        let [first, second] = gradients.map(|gradient| {
            [0, 1, 2].map(|axis| match field!(self, size[axis]) {
                size if axis < dimensions => {
                    gradient[axis] * size.convert(Convert::SignedToFloat, Type::F32)
                }
                _ => gradient[0].literal(0.0),
            })
        });
        let sum = length([0, 1, 2].map(|axis| first[axis] + second[axis]));
        let difference = length([0, 1, 2].map(|axis| first[axis] - second[axis]));
        length(first)
            .max(length(second))
            .max(sum.max(difference) * (11.0 / 16.0))
    }

    /// The size that `txq.level` gives along an axis.
    pub fn reported_size(self, axis: usize, level: Val<'b>) -> Val<'b> {
        let whole = field!(self, reported_size[axis]);
        // Layers do not shrink, and are the only size that differs from the texture's own.
        let class = field!(self, class);
        let shrinks = match axis {
            0 => self.b.pred(true),
            1 => class.differs(super::Class::Lines as i64),
            _ => class.equals(super::Class::Volume as i64),
        };
        let size = whole.unless(shrinks, (whole >> (level & 31)).max(whole.min(1)));
        size.unless(field!(self, last_level).below_unsigned(level), 0)
    }
}

/// The hardware's estimate of a vector's length.
fn length(vector: [Val<'_>; 3]) -> Val<'_> {
    // Magnitudes sort as their bits do.
    let [x, y, z] = vector.map(crate::math::magnitude);
    let (low, high) = (x.min(y), x.max(y));
    let [least, middle, greatest] = [low.min(z), low.max(z).min(high), high.max(z)].map(Val::float);
    greatest + middle * (11.0 / 32.0) + least * 0.25
}

/// In 256ths, from eight bits of the significand. That of a NaN is very low.
fn log2(x: Val<'_>) -> Val<'_> {
    let leading = x.bits().unless(x.is_nan(), 0) >> 15;
    let fraction = leading & 255;
    let curve = fraction * (fraction.literal(256) - fraction) * (fraction * -40 + 27_600);
    leading - (127 << 8) + ((curve + (15 << 20)) >> 24)
}
