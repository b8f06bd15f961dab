//! Mipmap levels: their sizes, and which a fetch uses.

use super::{Feature::*, Features, Texture, axis::to_fixed, field};
use crate::{builder::Val, ir::*};

/// The hardware's value for the square root of a half.
const DIAGONAL: f64 = 11.0 / 16.0;

/// How an instruction asks for a level.
#[derive(Clone, Copy)]
pub enum Detail<'b> {
    Base,
    Level(Val<'b>),
    /// How the coordinates change along two directions.
    Gradients([[Val<'b>; 3]; 2]),
    /// How many texels of level 0 a sample stands for, along one direction.
    Footprint(Val<'b>),
}

pub(super) struct Level<'b> {
    pub address: Val<'b>,
    /// The last is 1 unless the texture is a volume.
    pub size: [Val<'b>; 3],
    /// In texels.
    pub pitch: Val<'b>,
}

impl<'b> Level<'b> {
    /// The bits of a normalized coordinate that count: 21 after the point, or more if the level is
    /// large. Only its depth matters along the last axis.
    pub fn precision(&self, axis: usize) -> Val<'b> {
        let [width, height, depth] = self.size;
        let side = if axis < 2 { width.max(height) } else { depth };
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
        let width = size[0].unless(self.has(Features::COMPRESSED), (size[0] + 3) >> 2);
        let pitch = (width + alignment - 1) & -alignment;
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
            Detail::Gradients(gradients) => log2(longest(self.in_texels(gradients, dimensions)).1),
            Detail::Footprint(length) => log2(length),
        };
        self.sharpen(wanted + field!(self, level_bias))
            .min(field!(self, greatest_level))
            .max(field!(self, least_level))
    }

    /// Anisotropic textures blend two levels only near the middle between them, unless told not to.
    fn sharpen(self, detail: Val<'b>) -> Val<'b> {
        if !self.may_have(Anisotropic) {
            return detail;
        }
        let stretched =
            ((detail & 255) * field!(self, level_slope) - field!(self, level_start)).shr_signed(3);
        (detail & !255) + stretched.max(0).min(256)
    }

    pub(super) fn in_texels(
        self,
        gradients: [[Val<'b>; 3]; 2],
        dimensions: usize,
    ) -> [[Val<'b>; 3]; 2] {
        gradients.map(|gradient| {
            [0, 1, 2].map(|axis| {
                let size = field!(self, size[axis]).convert(Convert::SignedToFloat, Type::F32);
                match axis < dimensions {
                    true => gradient[axis] * self.has(Normalized).select(size, 1.0),
                    false => size.literal(0.0),
                }
            })
        })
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

/// The longest of two gradients and their scaled diagonals, and its length.
pub(super) fn longest([first, second]: [[Val<'_>; 3]; 2]) -> ([Val<'_>; 3], Val<'_>) {
    let sum = [0, 1, 2].map(|axis| (first[axis] + second[axis]) * DIAGONAL);
    let difference = [0, 1, 2].map(|axis| (first[axis] - second[axis]) * DIAGONAL);
    let others = [second, sum, difference].into_iter();
    others.fold((first, length(first)), |(best, most), other| {
        let is_longer = length(other).above(most);
        let best = [0, 1, 2].map(|axis| best[axis].unless(is_longer, other[axis]));
        (best, most.max(length(other)))
    })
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
