//! Fetches whose gradients give a long, narrow footprint: several samples along its length.
//!
//! This follows the hardware's choice of level, places and weights, but not its rounding.

use super::{Detail, Feature::*, Request, Texture, field};
use crate::{
    builder::{Iteration, Val, Vals},
    ir::*,
};

impl<'b> Texture<'b> {
    /// For two dimensions. A texture that is not anisotropic takes one sample, and keeps its bits.
    pub(super) fn sample_along(
        self,
        request: &Request<'b>,
        gradients: [[Val<'b>; 3]; 2],
    ) -> Vals<'b> {
        let [first, second] = self.in_texels(gradients, 2);
        let (major, length) = super::level::longest([first, second]);
        let area = (first[0] * second[1] - first[1] * second[0]).abs();
        let most = field!(self, anisotropy).convert(Convert::SignedToFloat, Type::F32);
        // Samples are never closer together than texels.
        let ratio = (length / (area / length).max(1.0)).max(1.0).min(most);
        let is_single = !(self.has(Anisotropic) & ratio.above(1.0));
        let ratio = ratio.unless(is_single, 1.0);

        // Samples come in pairs, of which the outermost has the weight that is left.
        let pairs = (ratio * 0.5).unary(Unary::Ceil);
        let is_one_pair = pairs.equals(1.0);
        let spacing =
            (ratio.literal(1.0) / ratio).unless(is_one_pair, (ratio - 1.0) * 2.0 / ratio / ratio);
        let weight = (ratio.literal(1.0) / ratio).min(0.5);
        let outer_weight = weight.literal(0.5) - (pairs - 1.0) * weight;
        let last = (pairs - 0.5).unless(is_single, 0.0);
        // Nor are they further apart than the texels of the coarsest level.
        let coarsest = (((field!(self, greatest_level) >> 8) + 127) << 23).float();
        let spacing = spacing * (coarsest * ratio / length).min(1.0);
        let step = [0, 1].map(|axis| {
            let size = field!(self, size[axis]).convert(Convert::SignedToFloat, Type::F32);
            major[axis] * spacing / self.has(Normalized).select(size, 1.0)
        });
        let initial = [&[-last][..], &[last.literal(0.0); 4]].concat();
        self.b.repeat(&initial, |state| {
            let place = state[0];
            let mut moved = *request;
            moved.detail = Detail::Footprint(length / ratio);
            for (coordinate, step) in moved.coordinates.iter_mut().zip(step) {
                *coordinate = (*coordinate + step * place).unless(is_single, *coordinate);
            }
            let weight = weight.unless(place.abs().equals(last), outer_weight);
            let channels = self.sample(&moved);
            let add = |channel: usize| state[1 + channel] + channels[channel].float() * weight;
            let sums = [0, 1, 2, 3].map(add);
            Iteration {
                repeat: place.below(last),
                next: [&[place + 1.0][..], &sums].concat().into(),
                yields: (0..4)
                    .map(|at| sums[at].bits().unless(is_single, channels[at]))
                    .collect(),
            }
        })
    }
}
