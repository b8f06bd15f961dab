//! BC6H: halves, in fourteen modes that each scatter the bits of their colours differently.

use super::{Block, blend, ones, tables::RUNS};
use crate::{
    builder::{Iteration, Val, Vals},
    texture::{Feature, Texture, texel::Texel},
};

pub(super) fn decode<'b>(texture: Texture<'b>, block: Block<'b>) -> Texel<'b> {
    let (b, is_signed) = (texture.b, texture.has(Feature::Signed));
    let mode_bits = (block.words[0] & 2).equals(0).select(b.i32(2), 5);
    let mode = block.words[0] & ones(mode_bits);
    let sizes = texture.half_layout(mode, b.i32(RUNS as u32));
    let precision = sizes >> 24;
    let has_two = (mode & 3).differs(3);

    let subsets = has_two.select(b.i32(2), 1);
    let partition = has_two.select(block.bits(b.i32(77), b.i32(5)), 0);
    let (subset, anchors) = texture.partition(subsets, partition, block.texel);
    let (start, size) = (has_two.select(b.i32(82), 65), has_two.select(b.i32(3), 4));
    let weight = block.weight(start, size, anchors);

    let ends = gather_ends(texture, block, mode, mode_bits);
    let is_second = subset.differs(0);
    let [red, green, blue] = [0, 1, 2].map(|channel: i64| {
        let of = |end: Val<'b>| (end >> (16 * channel)).low() & 0xffff;
        let (base, size) = (of(ends[0]), sizes >> (8 * channel) & 0xff);
        // The other ends are differences from the first, unless they have as many bits.
        let absolute = |end| {
            let sum = (base + extend(of(end), size)) & ones(precision);
            sum.unless(size.equals(precision), of(end))
        };
        let ends = [
            base.unless(is_second, absolute(ends[2])),
            absolute(ends[1].unless(is_second, ends[3])),
        ];
        let value = blend(ends.map(|end| widen(end, precision, is_signed)), weight);
        let size = (value.abs() * 31) >> is_signed.select(b.i32(5), 6);
        let half = size.unless(value.below(0), size | 0x8000);
        half.unless(precision.equals(0), 0)
    });
    [red, green, blue, texture.missing_alpha()]
}

/// The four ends, each with three channels of 16 bits.
fn gather_ends<'b>(
    texture: Texture<'b>,
    block: Block<'b>,
    mode: Val<'b>,
    start: Val<'b>,
) -> Vals<'b> {
    let b = texture.b;
    let initial = [&[b.i32(0), start][..], &[b.i64(0); 4]].concat();
    b.repeat(&initial, |state| {
        let (step, position) = (state[0], state[1]);
        let run = texture.half_layout(mode, step);
        let (size, shift, end) = (run & 0xff, run >> 8 & 0xff, run >> 16);
        let bits = block.bits(position, size).wide() << shift.wide();
        let add = |(index, &old): (i64, &Val<'b>)| old.unless(end.equals(index), old | bits);
        let ends: Vals = (0..).zip(&state[2..]).map(add).collect();
        Iteration {
            repeat: (step + 1).below(RUNS as i64),
            next: [&[step + 1, position + size], &ends[..]].concat().into(),
            yields: ends,
        }
    })
}

fn extend<'b>(value: Val<'b>, size: Val<'b>) -> Val<'b> {
    let unused = -size & 31;
    (value << unused).shr_signed(unused)
}

/// To 16 bits, or 15 and a sign.
fn widen<'b>(end: Val<'b>, precision: Val<'b>, is_signed: Val<'b>) -> Val<'b> {
    let end = end.unless(is_signed, extend(end, precision));
    let sign_bits = is_signed.select(end.literal(1), 0);
    let (size, bits) = (end.abs(), (precision - sign_bits).max(0));
    let top = end.literal(16) - sign_bits;
    let widened = ((((size << 1) + 1) << (top - 1)) >> bits)
        .unless(size.at_least(ones(bits)), ones(top))
        .unless(size.equals(0), 0)
        .unless(precision.equals(16), size);
    widened.unless(end.below(0), -widened)
}
