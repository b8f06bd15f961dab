//! BC1 to BC5. Their definitions leave the rounding open, and this is NVIDIA's.

use super::{Block, look_up};
use crate::{
    builder::Val,
    texture::{Feature, Texture, texel::Texel},
};

pub(super) fn decode<'b>(texture: Texture<'b>, format: Feature, block: Block<'b>) -> Texel<'b> {
    let [first, second, third, fourth] = block.words;
    let b = first.builder;
    let with_alpha = |alpha| {
        let [red, green, blue, _] = colour([third, fourth], block.texel, b.pred(true));
        [red, green, blue, alpha]
    };
    let index = |start: i64| block.bits(block.texel * 3 + start + 16, b.i32(3));
    let is_signed = texture.has(Feature::Signed);
    match format {
        Feature::Bc1 => colour(
            [first, second],
            block.texel,
            (first & 0xffff).above(first >> 16),
        ),
        Feature::Bc2 => with_alpha(block.bits(block.texel << 2, b.i32(4)) * 17),
        Feature::Bc3 => with_alpha(alpha(first, index(0))),
        _ => {
            let green = match format {
                Feature::Bc5 => channel(third, index(64), is_signed),
                _ => b.i32(0),
            };
            [
                channel(first, index(0), is_signed),
                green,
                b.i32(0),
                texture.missing_alpha(),
            ]
        }
    }
}

/// Between two 16-bit colours lie two more, or else one and transparent black.
fn colour<'b>([ends, indices]: [Val<'b>; 2], texel: Val<'b>, has_four: Val<'b>) -> Texel<'b> {
    let index = indices >> (texel << 1) & 3;
    let (starts_at_second, is_between) = ((index & 1).differs(0), index.above(1));
    let near = ends.unless(starts_at_second, ends >> 16);
    let far = (ends >> 16)
        .unless(starts_at_second, ends)
        .unless(!is_between, near);
    let five_bits = |shift: i64| {
        let (near, far) = (near >> shift & 31, far >> shift & 31);
        has_four.select((near + near + far) * 22, (near + far) * 33) >> 3
    };
    let [near_green, far_green] = [near, far].map(|end| (end >> 3 & 0xfc) | (end >> 9 & 3));
    let change = far_green - near_green;
    let quarter = (change.abs() >> 2).unless(change.below(0), -(change.abs() >> 2));
    let green = near_green
        + (change * has_four.select(index.literal(80), 128) + quarter + 128).shr_signed(8);
    let is_transparent = !has_four & index.equals(3);
    [five_bits(11), green, five_bits(0), index.literal(255)]
        .map(|channel| channel.unless(is_transparent, 0))
}

/// With the first end no greater than the second, the last two indices are the extremes.
fn or_extremes<'b>(
    value: Val<'b>,
    has_eight: Val<'b>,
    index: Val<'b>,
    [least, greatest]: [Val<'b>; 2],
) -> Val<'b> {
    value
        .unless(!has_eight & index.equals(6), least)
        .unless(!has_eight & index.equals(7), greatest)
}

/// BC3's alpha, to eight bits.
fn alpha<'b>(ends: Val<'b>, index: Val<'b>) -> Val<'b> {
    let (first, second) = (ends & 0xff, ends >> 8 & 0xff);
    let has_eight = first.above(second);
    let in_2048ths = |weights: [u16; 8]| {
        look_up(weights.map(|it| (it >> 8) as u8), index) << 8
            | look_up(weights.map(|it| it as u8), index)
    };
    let weight = has_eight.select(
        in_2048ths([0, 2048, 289, 578, 892, 1156, 1470, 1759]),
        in_2048ths([0, 2048, 385, 770, 1278, 1663, 0, 0]),
    );
    let value = first + ((second - first) * weight + 1024).shr_signed(11);
    or_extremes(
        value,
        has_eight,
        index,
        [0, 255].map(|it| index.literal(it)),
    )
}

/// A channel of BC4 or BC5, to 16 bits: one end, and some of the way to the other.
fn channel<'b>(ends: Val<'b>, index: Val<'b>, is_signed: Val<'b>) -> Val<'b> {
    let [first, second] =
        [ends, ends >> 8].map(|end| is_signed.select(end.extend_from(8, true), end & 0xff));
    let has_eight = first.above(second);
    let weight = has_eight.select(
        look_up([0, 0, 36, 72, 144, 144, 72, 36], index),
        look_up([0, 0, 48, 96, 96, 48, 0, 0], index),
    );
    let from_second = has_eight.select(index.literal(0b1101_0010), 0b0011_0010);
    let from_second = (from_second >> index & 1).differs(0);
    let near = first.unless(from_second, second).max(-127);
    let far = second.unless(from_second, first).max(-127);
    // The nearest to 32767 / 127 times as much.
    let widened = is_signed.select(
        (near * 66_050 + 128 + near.shr_signed(31)).shr_signed(8),
        near * 257,
    );
    let one = is_signed.select(index.literal(0x7fff), 0xffff);
    or_extremes(
        widened + (far - near) * weight,
        has_eight,
        index,
        [is_signed.select(-one, 0), one],
    )
}
