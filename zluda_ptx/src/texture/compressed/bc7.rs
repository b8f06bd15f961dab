//! BC7: eight modes, each with up to three pairs of colours.

use super::{Block, blend, look_up};
use crate::{
    builder::Val,
    texture::{Texture, texel::Texel},
};

pub(super) fn decode<'b>(texture: Texture<'b>, block: Block<'b>) -> Texel<'b> {
    let marker = block.words[0] & 0xff;
    // The number of zeros before the first one.
    let mode = (marker.literal(31) - (marker & -marker).leading_zeros()) & 7;
    let by_mode = |table| look_up(table, mode);
    let subsets = by_mode([3, 2, 3, 2, 1, 1, 1, 2]);
    let colour_bits = by_mode([4, 6, 5, 7, 5, 7, 7, 5]);
    let alpha_bits = by_mode([0, 0, 0, 0, 6, 8, 7, 5]);
    let low_bits_per_subset = by_mode([2, 1, 0, 2, 0, 0, 2, 2]);
    let index_bits = by_mode([3, 3, 2, 2, 2, 2, 4, 2]);
    let second_index_bits = by_mode([0, 0, 0, 0, 3, 2, 0, 0]);

    let mut position = mode + 1;
    let mut field = |size: Val<'b>| {
        position = position + size;
        (position - size, size)
    };
    let [partition, rotation, swap] = [
        [4, 6, 6, 6, 0, 0, 0, 6],
        [0, 0, 0, 0, 2, 2, 0, 0],
        [0, 0, 0, 0, 1, 0, 0, 0],
    ]
    .map(|sizes| field(by_mode(sizes)))
    .map(|(start, size)| block.bits(start, size));
    let sizes = [colour_bits, colour_bits, colour_bits, alpha_bits];
    let starts = sizes.map(|size| field((size * subsets) << 1).0);
    let low_bits_start = field(low_bits_per_subset * subsets).0;
    let indices_start = field((index_bits << 4) - subsets).0;

    let (subset, anchors) = texture.partition(subsets, partition, block.texel);
    let first = block.weight(indices_start, index_bits, anchors);
    let second = block.weight(position, second_index_bits.max(1), anchors);
    let second = second.unless(second_index_bits.equals(0), first);
    let swaps = swap.differs(0);
    let has_low_bit = low_bits_per_subset.min(1);
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| {
        let ends = [0, 1].map(|end| {
            let size = sizes[channel];
            let high = block.bits(starts[channel] + ((subset << 1) + end) * size, size);
            let low = subset * low_bits_per_subset + (low_bits_per_subset >> 1) * end;
            let value = high << has_low_bit | block.bits(low_bits_start + low, has_low_bit);
            let size = size + has_low_bit;
            let top = value << (size.literal(8) - size);
            top | top >> size
        });
        let uses_second = if channel == 3 { !swaps } else { swaps };
        blend(ends, first.unless(uses_second, second))
    });
    let alpha = alpha.unless(alpha_bits.equals(0), 255);
    let rotated = |channel: Val<'b>, number: i64| channel.unless(rotation.equals(number), alpha);
    let last = alpha
        .unless(rotation.equals(1), red)
        .unless(rotation.equals(2), green)
        .unless(rotation.equals(3), blue);
    [rotated(red, 1), rotated(green, 2), rotated(blue, 3), last]
        .map(|channel| channel.unless(marker.equals(0), 0))
}
