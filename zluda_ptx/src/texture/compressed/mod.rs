//! Block compression: one texel of a block of four by four, decoded at each fetch.

mod bc6;
mod bc7;
mod simple;
mod tables;

pub(super) use tables::Tables;

use super::{Feature::*, Texture, level::Level, texel::Place};
use crate::{
    builder::{Val, Vals},
    ir::*,
};

/// A block's words, and which of its texels is wanted.
#[derive(Clone, Copy)]
struct Block<'b> {
    words: [Val<'b>; 4],
    texel: Val<'b>,
}

impl<'b> Block<'b> {
    /// Up to 31 bits from any position.
    fn bits(self, start: Val<'b>, count: Val<'b>) -> Val<'b> {
        let [a, b, c, d] = self.words;
        let pair = a
            .pack(b)
            .unless(start.at_least(32), b.pack(c))
            .unless(start.at_least(64), c.pack(d))
            .unless(start.at_least(96), d.wide());
        (pair >> (start & 31).wide()).low() & ones(count)
    }

    /// The texel's weight in 64ths, from a list of indices in which each anchor's is a bit short.
    fn weight(self, start: Val<'b>, size: Val<'b>, anchors: Val<'b>) -> Val<'b> {
        let saved = (anchors & ones(self.texel)).unary(Unary::Popcount);
        let count = size - (anchors >> self.texel & 1);
        let index = self.bits(start + self.texel * size - saved, count);
        let greatest = ones(size).max(1);
        ((index << 6) + (greatest >> 1)) / greatest
    }
}

fn ones(count: Val<'_>) -> Val<'_> {
    (count.literal(1) << count) - 1
}

fn blend<'b>([first, second]: [Val<'b>; 2], weight: Val<'b>) -> Val<'b> {
    first + ((second - first) * weight + 32).shr_signed(6)
}

/// One of eight numbers that have up to eight bits.
fn look_up<'b>(table: [u8; 8], index: Val<'b>) -> Val<'b> {
    let table = index.builder.i64(u64::from_le_bytes(table));
    (table >> (index << 3).wide()).low() & 0xff
}

impl<'b> Texture<'b> {
    pub(super) fn load_compressed(self, level: &Level<'b>, places: &[Place<'b>]) -> Vals<'b> {
        let rows = (level.size[1] + 3) >> 2;
        let formats = [Bc1, Bc2, Bc3, Bc4, Bc5, Bc6, Bc7];
        self.cases(&formats.map(Into::into), &mut |this, case| {
            let decode = |&[x, y, z]: &Place<'b>| {
                let index = this.index([x >> 2, y >> 2, z], rows, level.pitch);
                let count = if matches!(formats[case], Bc1 | Bc4) {
                    2
                } else {
                    4
                };
                let block = Block {
                    words: this.load_words(level.address, index, 4, count),
                    texel: (y & 3) << 2 | x & 3,
                };
                match formats[case] {
                    Bc6 => bc6::decode(this, block),
                    Bc7 => bc7::decode(this, block),
                    format => simple::decode(this, format, block),
                }
            };
            places.iter().flat_map(decode).collect()
        })
    }
}
