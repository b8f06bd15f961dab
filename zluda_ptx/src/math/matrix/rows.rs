//! Tiles of 16-bit elements in shared memory, where each lane has the offset of one row.

use super::*;

pub fn load(own_row: Val<'_>, count: usize, transposed: bool) -> Vals<'_> {
    let (b, op) = (own_row.builder, Op::Load(access(transposed)));
    let tile = |tile| {
        let parts = offsets(own_row, tile, transposed).into_iter().zip([0, 16]);
        parts.fold(b.i32(0), |register, (offset, shift)| {
            register | b.op(op, &[offset], Type::I32) << shift
        })
    };
    (0..count).map(tile).collect()
}

pub fn store<'b>(own_row: Val<'b>, registers: &[Val<'b>], transposed: bool) {
    let (b, op) = (own_row.builder, Op::Store(access(transposed)));
    for (tile, &register) in registers.iter().enumerate() {
        for (offset, shift) in offsets(own_row, tile, transposed).into_iter().zip([0, 16]) {
            b.effect(op, &[offset, register >> shift]);
        }
    }
}

fn access(transposed: bool) -> Access {
    Access {
        space: Space::Shared,
        element_size: if transposed { 2 } else { 4 },
        sharing: Sharing::Plain,
    }
}

/// The offset of the lane's register of a tile, or those of its two halves.
fn offsets(own_row: Val<'_>, tile: usize, transposed: bool) -> Vals<'_> {
    // Tiles that lie a constant distance apart then share their shuffles.
    let (base, distance) = split_constant(own_row, 3);
    let (quad, place) = quad_and_place(own_row.builder);
    let at = |row, column| base.shuffle(base.literal(row) + 8 * tile as i64) + column + distance;
    match transposed {
        true => [0, 1].map(|half| at((place << 1) + half, quad << 1))[..].into(),
        false => [at(quad, place << 2)][..].into(),
    }
}

/// A sum without its constant terms, and their total.
fn split_constant(sum: Val<'_>, depth: u32) -> (Val<'_>, Val<'_>) {
    match sum.made_by(Op::Binary(Binary::Add)) {
        _ if sum.constant().is_some() => (sum.literal(0), sum),
        Some(terms) if depth > 0 => {
            let [x, y] = [0, 1].map(|index| split_constant(terms[index], depth - 1));
            (x.0 + y.0, x.1 + y.1)
        }
        _ => (sum, sum.literal(0)),
    }
}
