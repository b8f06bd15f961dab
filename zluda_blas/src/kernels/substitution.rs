//! Solves a small lower triangular system in place, with a thread for each right-hand side.

use super::{
    THREADS,
    code::{Kind::*, *},
    operands::*,
};
use crate::matrix::*;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub triangle: Form,
    pub sides: Form,
    pub alpha: Type,
    pub has_unit_diagonal: bool,
}

#[repr(C)]
pub struct Arguments {
    pub triangle: Place,
    pub sides: Place,
    pub alpha: Source,
    /// Of `sides`.
    pub sizes: [i64; 2],
}

impl Kernel {
    pub(super) fn write(self, code: &Code) {
        let [rows, columns] =
            [0, 8].map(|offset| code.argument(S64, offset_of!(Arguments, sizes) + offset));
        let ([chunk], batch) = code.block([columns.div_ceil(THREADS)]);
        let (zero, column) = (code.int(S64, 0), chunk.to(S64) * THREADS + code.thread());
        let triangle = View::new(offset_of!(Arguments, triangle), self.triangle, batch);
        let sides = View::new(offset_of!(Arguments, sides), self.sides, batch);
        let alpha = scalar(code, offset_of!(Arguments, alpha), self.alpha);
        code.when(column.below(columns), || {
            code.repeat(zero, rows, 1, |row| {
                let rest = alpha.times(sides.load([row, column]));
                code.repeat(zero, row, 1, |earlier| {
                    let factor = triangle.load([row, earlier]).map(|part| -part);
                    rest.set(rest.plus_product(factor, sides.load([earlier, column])));
                });
                let solution = if self.has_unit_diagonal {
                    rest
                } else {
                    rest.over(triangle.load([row, row]))
                };
                sides.store([row, column], solution);
            });
        });
    }
}
