//! `ldmatrix`, `stmatrix` and `movmatrix`, on tiles of 8 by 8 16-bit elements.

use super::*;

impl<'a> Lowerer<'a> {
    /// Loads or stores tiles. Each of the first lanes has the address of one row.
    pub(super) fn move_rows(&mut self, stores: bool) -> Result<()> {
        self.require_any(&["m8n8"])?;
        self.require_any(&["b16"])?;
        let count = match self.require_any(&["x1", "x2", "x4"])? {
            "x1" => 1,
            "x2" => 2,
            _ => 4,
        };
        let transposes = self.flag("trans");
        let [first, second] = self.operands()?;
        let (registers, address) = if stores {
            (second, first)
        } else {
            (first, second)
        };
        // A generic address points into shared memory too, and its low half is the offset there.
        let own_row = match self.matrix_address(address)? {
            (Space::Global, _) => return self.invalid("expected an address in shared memory"),
            (_, address) => address.low(),
        };
        // For each tile, the address of the lane's register, or those of its two halves.
        let (quad, place) = quad_and_place(self.b);
        let addresses = |tile: i64| -> Vals<'a> {
            let row = |row: Val<'a>| own_row.shuffle(row + 8 * tile);
            match transposes {
                true => (0..2)
                    .map(|half| row((place << 1) + half) + (quad << 1))
                    .collect(),
                false => [row(quad) + (place << 2)][..].into(),
            }
        };
        let addresses: Vec<_> = (0..count).map(addresses).collect();
        let access = plain(Space::Shared, if transposes { 16 } else { 32 });
        if stores {
            let registers = self.read_registers(registers, Scalar::B32, addresses.len())?;
            self.as_one_warp(|| {
                for (addresses, register) in addresses.iter().zip(registers) {
                    for (&address, shift) in addresses.iter().zip([0, 16]) {
                        self.b
                            .effect(Op::Store(access), &[address, register >> shift]);
                    }
                }
            });
            return Ok(());
        }
        let load = |addresses: &Vals<'a>| {
            addresses
                .iter()
                .zip([0, 16])
                .fold(self.b.i32(0), |register, (&address, shift)| {
                    register | self.b.op(Op::Load(access), &[address], Type::I32) << shift
                })
        };
        let values: Vals = self.as_one_warp(|| addresses.iter().map(load).collect());
        self.write_registers(registers, Scalar::B32, &values)
    }

    pub(super) fn transpose_matrix(&mut self) -> Result<()> {
        for modifier in ["m8n8", "trans", "b16"] {
            self.require_any(&[modifier])?;
        }
        let ([pair], (quad, place)) = (self.sources([Scalar::B32])?, quad_and_place(self.b));
        let [low, high] =
            [0, 4].map(|row| pair.shuffle(place << 3 | quad >> 1 | row) >> ((quad & 1) << 4));
        self.result(Scalar::B32, high << 16 | low & 0xffff)
    }
}
