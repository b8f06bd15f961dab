//! Cube maps: from a direction to a face, and from a face's edge to its neighbour.

use super::{
    axis::{NORMALIZED_BITS, Span, to_fixed},
    texel::Place,
};
use crate::{builder::Val, math::magnitude};

/// Faces come in the order +x, -x, +y, -y, +z, -z.
#[derive(Clone, Copy)]
struct Face<'b> {
    is_y: Val<'b>,
    is_z: Val<'b>,
    is_negative: Val<'b>,
}

impl<'b> Face<'b> {
    /// That of the largest component, and of the later one in a tie.
    fn toward([x, y, z]: [Val<'b>; 3], size: impl Fn(Val<'b>) -> Val<'b>) -> Self {
        let is_z = size(z).at_least(size(x).max(size(y)));
        let is_y = !is_z & size(y).at_least(size(x));
        let major = x.unless(is_y, y).unless(is_z, z);
        Self {
            is_y,
            is_z,
            is_negative: major.below(major.builder.constant(major.ty(), 0)),
        }
    }

    fn numbered(number: Val<'b>) -> Self {
        Self {
            is_y: (number & 2).differs(0),
            is_z: (number & 4).differs(0),
            is_negative: (number & 1).differs(0),
        }
    }

    fn number(self) -> Val<'b> {
        let bit = |set: Val<'b>, value| set.select(set.builder.i32(value), 0);
        bit(self.is_z, 4) | bit(self.is_y, 2) | bit(self.is_negative, 1)
    }

    fn signed(self, value: Val<'b>) -> Val<'b> {
        value.unless(self.is_negative, -value)
    }

    /// A vector's components across the face, down it, and out of it.
    fn view(self, [x, y, z]: [Val<'b>; 3]) -> [Val<'b>; 3] {
        let Self { is_y, is_z, .. } = self;
        [
            self.signed((-z).unless(is_z, x)).unless(is_y, x),
            (-y).unless(is_y, self.signed(z)),
            self.signed(x.unless(is_y, y).unless(is_z, z)),
        ]
    }

    /// The reverse of `view`.
    fn vector(self, [across, down, out]: [Val<'b>; 3]) -> [Val<'b>; 3] {
        let Self { is_y, is_z, .. } = self;
        [
            self.signed(out.unless(is_z, across)).unless(is_y, across),
            (-down).unless(is_y, self.signed(out)),
            self.signed((-across).unless(is_y, down).unless(is_z, out)),
        ]
    }
}

pub(super) struct Projection<'b> {
    face: Face<'b>,
    /// One over the largest component.
    scale: Val<'b>,
    /// From -1 to 1.
    point: [Val<'b>; 2],
}

impl<'b> Projection<'b> {
    pub fn new(direction: [Val<'b>; 3]) -> Self {
        // A NaN is smaller than any number.
        let size = |x: Val<'b>| magnitude(x).unless(x.is_nan(), -1);
        let [x, y, z] = direction.map(size);
        let largest = x.max(y).max(z).float();
        let scale = (largest.literal(1.0) / largest.flush_if(true)).flush_if(true);
        let scaled = direction.map(|component| component.flushed_fma(scale, -0.0));
        let face = Face::toward(scaled, size);
        let [across, down, _] = face.view(scaled);
        Self {
            face,
            scale,
            point: [across, down],
        }
    }

    pub fn face(&self) -> Val<'b> {
        self.face.number()
    }

    /// A normalized coordinate on the face, in fixed point.
    pub fn coordinate(&self, axis: usize) -> Val<'b> {
        let (b, point) = (self.scale.builder, NORMALIZED_BITS as u32 - 1);
        to_fixed(self.point[axis], b.i32(1f32.to_bits()), b.i32(point)) + (1 << point)
    }

    /// How the coordinates on the face change, as the direction does by a gradient.
    pub fn gradient(&self, gradient: [Val<'b>; 3]) -> [Val<'b>; 3] {
        let change = self.face.view(gradient);
        let along = |axis: usize| (change[axis] - self.point[axis] * change[2]) * self.scale * 0.5;
        [along(0), along(1), self.scale.literal(0.0)]
    }
}

/// Where a tap of a seamless fetch lies, with its face in place of a slice, and whether it lies
/// beyond a corner, where there is no texel.
pub(super) fn seamless_tap<'b>(
    spans: [&Span<'b>; 2],
    steps: [i64; 2],
    face: Val<'b>,
    size: Val<'b>,
) -> (Place<'b>, Val<'b>) {
    let indices = [0, 1].map(|axis| spans[axis].first + steps[axis]);
    // Counted in half texels from the cube's centre, a tap beyond an edge is the furthest out.
    let [across, down] = indices.map(|index| (index << 1) + 1 - size);
    let vector = Face::numbered(face).vector([across, down, size]);
    let face = Face::toward(vector, Val::abs);
    let [x, y, _] = face
        .view(vector)
        .map(|component| ((component + size).max(0) >> 1).min(size - 1));
    let is_corner = !(indices[0].below_unsigned(size) | indices[1].below_unsigned(size));
    ([x, y, face.number()], is_corner)
}

/// Gives the weight of a tap beyond a corner to the other three, in thirds. That on the fetch's
/// own face, diagonally opposite, takes what rounding leaves.
pub(super) fn share_corner<'b>(weights: &[Val<'b>], is_corner: &[Val<'b>]) -> [Val<'b>; 4] {
    let orphaned = (0..4).fold(weights[0].literal(0), |found, tap| {
        found.unless(is_corner[tap], weights[tap])
    });
    let third = (orphaned * 85 + 128) >> 8;
    [0, 1, 2, 3].map(|tap| {
        let gain = third.unless(is_corner[tap ^ 3], orphaned - (third << 1));
        (weights[tap] + gain).unless(is_corner[tap], 0)
    })
}
