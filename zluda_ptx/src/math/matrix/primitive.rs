//! Between products of any shape and [`Matrix::Multiply`].

use super::*;
use crate::{MatrixSupport, math::small_float::Format};

impl Product {
    /// What makes this a few [`Matrix::Multiply`], if anything does.
    pub fn factors(&self) -> Option<Factors> {
        use Element::*;
        match (self.left, self.right) {
            _ if self.tiles.rows == 1 || self.tiles.depth > 2 => None,
            (Small(Format::Half), _) => Some(Factors::Half),
            (Small(Format::Brain), _) => Some(Factors::Brain),
            (Tf32, _) => Some(Factors::Tf32),
            (Integer { bits: 8, signed }, Integer { signed: right, .. }) => Some(Factors::Bytes {
                signed: [signed, right],
            }),
            _ => None,
        }
    }

    /// The product plus `addends`, which have the form that `factors` asks for.
    pub fn in_primitives<'b>(
        &self,
        factors: Factors,
        left: &[Val<'b>],
        right: &[Val<'b>],
        addends: &[Val<'b>],
    ) -> Vals<'b> {
        let Tiles { rows, depth, .. } = self.tiles;
        let piece = |(index, addends): (usize, &[Val<'b>])| {
            let left = &left[self.tiles.left(2 * index % rows, 0)..][..2 * depth];
            let right = &right[self.tiles.right(2 * index / rows, 0)..][..depth];
            if !self.saturates {
                return multiply(factors, left, right, addends);
            }
            let sums = multiply(factors, left, right, &[left[0].literal(0); 4]);
            let pairs = sums.into_iter().zip(addends);
            pairs.map(|(x, &y)| saturating_add(x, y)).collect()
        };
        let pieces = addends.chunks(factors.sums().len());
        pieces.enumerate().flat_map(piece).collect()
    }
}

fn multiply<'b>(
    factors: Factors,
    left: &[Val<'b>],
    right: &[Val<'b>],
    addends: &[Val<'b>],
) -> Vals<'b> {
    let (op, args) = (Matrix::Multiply(factors), [left, right, addends].concat());
    left[0].builder.emit(Op::Matrix(op), &args, factors.sums())
}

/// Writes the primitive in terms of those that the target has.
pub fn expand<'b>(
    factors: Factors,
    args: &[Val<'b>],
    support: MatrixSupport,
    is_compact: bool,
) -> Vals<'b> {
    let [left, right, addends] = factors.split(args);
    let elements = match factors {
        Factors::Half => [Element::F16; 2],
        Factors::Brain => [Element::Small(Format::Brain); 2],
        Factors::Tf32 => [Element::Tf32; 2],
        Factors::Bytes { signed } => signed.map(|signed| Element::Integer { bits: 8, signed }),
        Factors::HalfIntoHalf => {
            let addends = Element::F16.unpack_sums(addends);
            return Element::F16.pack_sums(&if support.half {
                multiply(Factors::Half, left, right, &addends)
            } else {
                let args = [left, right, &addends].concat();
                expand(Factors::Half, &args, support, is_compact)
            });
        }
    };
    let tiles = Tiles {
        rows: 2,
        columns: 1,
        depth: right.len(),
    };
    let product = Product {
        is_compact,
        ..Product::new(tiles, elements)
    };
    product.dense(left, right, addends)
}
