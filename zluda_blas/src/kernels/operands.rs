//! A kernel's matrices and scalars, from its arguments.

use super::{
    code::{Kind::*, *},
    number::*,
};
use crate::matrix::*;
use std::mem::offset_of;

/// One batch of a matrix.
#[derive(Clone, Copy)]
pub struct View<'c> {
    pub form: Form,
    start: Reg<'c>,
    strides: [Reg<'c>; 2],
}

impl<'c> View<'c> {
    /// `at` is the offset of its [`Place`] among the arguments.
    pub fn new(at: usize, form: Form, batch: Reg<'c>) -> Self {
        let code = batch.code;
        let field = |offset| code.argument(S64, at + offset);
        let (address, batch) = (field(offset_of!(Place, address)), batch.to(S64));
        let start = match form.is_listed {
            true => code.op(
                S64,
                "ld.global.b64",
                format_args!("[{}]", address + batch * 8),
            ),
            false => address + batch * field(offset_of!(Place, batch)),
        };
        let stride = |axis: usize| match form.is_packed[axis] {
            true => code.int(S64, form.ty.size() as i64),
            false => field([offset_of!(Place, row), offset_of!(Place, column)][axis]),
        };
        View {
            form,
            start: start + field(offset_of!(Place, offset)),
            strides: [0, 1].map(stride),
        }
    }

    pub fn address(self, [row, column]: [Reg<'c>; 2]) -> Reg<'c> {
        self.start + self.strides[0] * row + self.strides[1] * column
    }

    pub fn load(self, position: [Reg<'c>; 2]) -> Number<'c> {
        Number::load(self.address(position), self.form.ty).conjugated(self.form.is_conjugated)
    }

    pub fn store(self, position: [Reg<'c>; 2], number: Number<'c>) {
        number.store(self.address(position), self.form.ty);
    }

    /// An element of what [`View::load_run`] gave.
    pub fn unpack(self, words: &[Reg<'c>], index: usize, sum: Type) -> Number<'c> {
        let number = Number::unpack(words, self.form.ty, index);
        number
            .conjugated(self.form.is_conjugated)
            .map(|part| part.to(kind_of(sum)))
    }

    /// The words of some neighbouring elements. Beyond the last row they are some row's, and
    /// beyond the last column zeros.
    pub fn load_run(
        self,
        run: Run,
        first: [Reg<'c>; 2],
        [rows, columns]: [Reg<'c>; 2],
    ) -> Vec<Reg<'c>> {
        let (code, ty) = (rows.code, self.form.ty);
        let piece = if run.is_vector { run.length } else { 1 };
        let (size, alignment) = (
            piece * ty.size(),
            if run.is_vector { 16 } else { ty.real().size() },
        );
        let zero = |_| code.int(S32, 0);
        let words: Vec<_> = (0..(run.length * ty.size()).div_ceil(4))
            .map(zero)
            .collect();
        for step in (0..run.length).step_by(piece) {
            let mut position = first;
            position[run.axis] = position[run.axis] + step as i64;
            position[0] = position[0].min(rows - [piece as i64, 1][run.axis]);
            code.when(position[1].below(columns), || {
                let offset = step * ty.size();
                let loaded = load_words(self.address(position), size, alignment);
                for (word, loaded) in words[offset / 4..].iter().zip(loaded) {
                    word.set(if offset % 4 == 0 {
                        loaded
                    } else {
                        *word | (loaded * (1 << (offset % 4 * 8)))
                    });
                }
            });
        }
        words
    }
}

/// The elements that one thread reads together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// 0 down a column, or 1 along a row.
    pub axis: usize,
    pub length: usize,
    pub is_vector: bool,
}

impl Run {
    pub fn of(matrix: Matrix, axis: usize, length: usize, sizes: [i64; 2]) -> Run {
        let is_vector = matrix.has_vectors(axis, sizes[axis], length);
        Run {
            axis,
            length,
            is_vector,
        }
    }
}

/// `at` is the offset of its [`Source`] among the arguments.
pub fn scalar(code: &Code, at: usize, ty: Type) -> Number<'_> {
    let word = |index: usize| code.argument(S32, at + offset_of!(Source, value) + index * 4);
    let words: Vec<_> = (0..ty.size().div_ceil(4)).map(word).collect();
    let (number, address) = (
        Number::unpack(&words, ty, 0),
        code.argument(S64, at + offset_of!(Source, address)),
    );
    code.when(!address.equals(0), || number.set(Number::load(address, ty)));
    number
}
