//! Where a surface access falls.

use super::{Feature, Texture, field};
use crate::{
    builder::{Val, Vals},
    ir::*,
};

/// What an access does when it falls outside.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Outside {
    Trap,
    Clamp,
    Zero,
}

/// The operands of an access. Those that the instruction lacks are zero.
pub struct Request<'b> {
    pub dimensions: usize,
    /// The first counts bytes.
    pub coordinates: [Val<'b>; 3],
    pub layer: Val<'b>,
    /// In bytes; a power of two.
    pub size: Val<'b>,
    pub outside: Outside,
}

pub struct Target<'b> {
    pub address: Val<'b>,
    /// Whether to make the access.
    pub exists: Val<'b>,
    /// Whether the coordinates miss a surface that suits the instruction.
    pub is_outside: Val<'b>,
}

impl<'b> Texture<'b> {
    pub fn locate(self, request: &Request<'b>) -> Target<'b> {
        let [width, height, slices] = [0, 1, 2].map(|axis| field!(self, size[axis]));
        let texel_size = field!(self, texel_size);
        let [x, y, z] = request.coordinates;
        let slice = match request.dimensions {
            3 => z,
            _ => request.layer & 0xffff,
        };
        let row_size = (width * texel_size) & -request.size;
        let dimensions = field!(self, dimensions);
        // A 2D access to a volume reaches its first slice.
        let dimensions = match request.dimensions {
            2 => dimensions.min(2),
            _ => dimensions,
        };
        let suits = dimensions.equals(request.dimensions as i64);
        let mut place = [x, y, slice];
        let mut is_inside = self.b.pred(true);
        let limits = [
            (row_size, request.size),
            (height, x.literal(1)),
            (slices, x.literal(1)),
        ];
        for (coordinate, (limit, step)) in place.iter_mut().zip(limits) {
            if request.outside == Outside::Clamp {
                *coordinate = coordinate.min(limit - step).max(0);
            }
            is_inside = is_inside & coordinate.below_unsigned(limit);
        }
        let offset = self.index(place, height, field!(self, pitch) * texel_size);
        Target {
            address: self.level_address(self.b.i32(0)) + offset.resize(Type::I64, true),
            exists: suits & is_inside,
            is_outside: suits & !is_inside,
        }
    }

    /// Converts channels to the surface's format, and stores them.
    pub fn store_formatted(self, address: Val<'b>, channels: [Val<'b>; 4]) {
        let words = self.encode(channels);
        self.cases(&Feature::SIZES.map(Into::into), &mut |_, log| {
            let size: u8 = 1 << log;
            let access = Access {
                space: Space::Global,
                element_size: size.min(4),
                sharing: Sharing::Plain,
            };
            let operands = [&[address], &words[..size.div_ceil(4).into()]].concat();
            self.b.effect(Op::Store(access), &operands);
            Vals::new()
        });
    }
}
