//! Changes the elements of two vectors, pair by pair.

use super::{
    THREADS,
    code::{Kind::*, *},
    number::*,
    operands::*,
};
use crate::matrix::*;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Swap,
    /// The scalars are a cosine and a sine, of these types.
    Rotation([Type; 2]),
    /// The scalars are a flag and a matrix by columns, as `rotm` has them.
    Modified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub vectors: [Form; 2],
    pub change: Change,
}

#[repr(C)]
pub struct Arguments {
    pub vectors: [Place; 2],
    pub length: i64,
    pub scalars: [Source; 5],
}

impl Kernel {
    pub(super) fn write(self, code: &Code) {
        let (zero, ([], block)) = (code.int(S64, 0), code.block([]));
        let position = [block.to(S64) * THREADS + code.thread(), zero];
        let view = |index: usize| {
            View::new(
                offset_of!(Arguments, vectors) + index * size_of::<Place>(),
                self.vectors[index],
                zero,
            )
        };
        let scalar = |index: usize, ty| {
            scalar(
                code,
                offset_of!(Arguments, scalars) + index * size_of::<Source>(),
                ty,
            )
        };
        let (views, length) = (
            [0, 1].map(view),
            code.argument(S64, offset_of!(Arguments, length)),
        );
        code.when(position[0].below(length), || {
            let [x, y] = views.map(|view| view.load(position));
            let results = match self.change {
                Change::Swap => [y, x],
                Change::Rotation(types) => {
                    let (cosine, sine) = (scalar(0, types[0]).real.into(), scalar(1, types[1]));
                    let other_sine = sine.conjugated(true).map(|part| -part);
                    [
                        x.times(cosine).plus_product(sine, y),
                        y.times(cosine).plus_product(other_sine, x),
                    ]
                }
                Change::Modified => {
                    let [flag, matrix @ ..] =
                        [0, 1, 2, 3, 4].map(|index| scalar(index, self.vectors[0].ty).real);
                    modified_rotation(flag, matrix, [x.real, y.real]).map(Number::from)
                }
            };
            views
                .iter()
                .zip(results)
                .for_each(|(view, result)| view.store(position, result));
        });
    }
}

fn modified_rotation<'c>(
    flag: Reg<'c>,
    [h11, h21, h12, h22]: [Reg<'c>; 4],
    [x, y]: [Reg<'c>; 2],
) -> [Reg<'c>; 2] {
    let [h11, h22] = [h11, h22].map(|entry| (!flag.equals(0)).select(entry, 1));
    let [h21, h12] =
        [(h21, -1), (h12, 1)].map(|(entry, implied)| (!flag.above(0)).select(entry, implied));
    [(x, h11, h12), (y, h21, h22)].map(|(old, p, q)| flag.equals(-2).select(old, p.fma(x, q * y)))
}
