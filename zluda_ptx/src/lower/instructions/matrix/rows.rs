//! `ldmatrix`, `stmatrix` and `movmatrix`, on tiles of 8 by 8 16-bit elements.

use super::*;
use crate::math::matrix::rows;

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
        if stores {
            let registers = self.read_registers(registers, Scalar::B32, count)?;
            self.as_one_warp(|| rows::store(own_row, &registers, transposes));
            return Ok(());
        }
        let values = self.load_tiles(own_row, count, transposes);
        self.write_registers(registers, Scalar::B32, &values)
    }

    pub(super) fn load_tiles(&self, own_row: Val<'a>, count: usize, transposed: bool) -> Vals<'a> {
        let op = Op::Matrix(Matrix::LoadTiles { transposed });
        self.as_one_warp(|| self.b.emit(op, &[own_row], &vec![Type::I32; count]))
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
