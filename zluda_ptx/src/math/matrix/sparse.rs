//! Products whose left factor keeps two of every four *units*: 16 bits of its elements, or 8 if
//! they are that small. Two bits of metadata give each unit's position.

use super::*;

impl Product {
    fn unit_bits(&self) -> i64 {
        if self.left.bits() > 8 { 16 } else { 8 }
    }

    /// How many lanes of a quad supply the metadata.
    pub fn metadata_lanes(&self) -> usize {
        self.tiles.depth * 16 / self.unit_bits() as usize
    }

    /// Like [`Product::dense`]. The metadata comes from the places in each quad from `first_place` on.
    pub fn sparse<'b>(
        &self,
        left: &[Val<'b>],
        right: &[Val<'b>],
        addends: &[Val<'b>],
        (metadata, first_place): (Val<'b>, usize),
    ) -> Vals<'b> {
        let (b, unit) = (metadata.builder, self.unit_bits());
        let metadata =
            |place: usize| metadata.shuffle(row_lane(b.i32((first_place + place) as u32)));
        self.accumulate(addends, |sums, step| {
            let positions = [0, 1].map(|row| match unit {
                16 => metadata(step) >> (16 * row as i64),
                _ => metadata(2 * step + row),
            });
            let tiles = [0, 1].map(|half| self.right.prepare(right[2 * step + half]));
            loop_over_places(&sums, |place, sums| {
                let rows = self.rows(left, step, &[place]);
                // A stored register stands for two of the right factor's.
                let tile = place.below(2).select(tiles[0], tiles[1]);
                let columns = [0, 1].map(|side| {
                    [0, 1].map(|next| tile.shuffle(column_lane(side, (place << 1 & 2) + next)))
                });
                self.update(sums, |sum, row, _, side| {
                    let positions = positions[row] >> (place * (64 / unit));
                    self.add_products(sum, rows[row][0], gather(columns[side], positions, unit))
                })
            })
        })
    }
}

/// Makes one register of the units that the low bits of `positions` pick from two.
fn gather<'b>(words: [Val<'b>; 2], positions: Val<'b>, unit: i64) -> Val<'b> {
    (0..32 / unit).fold(positions.literal(0), |gathered, index| {
        let start = ((positions >> (2 * index) & 3) + index / 2 * 4) * unit;
        let word = start.below_unsigned(32).select(words[0], words[1]);
        gathered | (word >> (start & 31)).extend_from(unit as u32, false) << (index * unit)
    })
}
