//! Matrix operations, as calls to the routines in `runtime/matrices.rs`.

use super::{Emitter, Parts, lanes::Buffer};
use crate::abi::{Geometry, Register};
use std::mem::offset_of;
use zluda_llvm::{Operand, Type};
use zluda_ptx::ir::{Matrix, Value};

impl Emitter<'_> {
    pub(super) fn matrix(&mut self, op: Matrix, args: &[Value], results: &[Value]) {
        let number = |number: usize| Type::I32.constant(number as u64);
        let (routine, inputs, outputs) = match op {
            Matrix::Multiply(factors) => {
                let [left, right, addends] = factors.split(args);
                let index = Matrix::NAMES.iter().take_while(|it| it.1 != op).count();
                let left: Parts = left.chunks(2).map(|it| self.pair(it).address).collect();
                let (form, right) = (number(2 * index + left.len() - 1), self.pair(right));
                let inputs = [form, left[0], left[left.len() - 1], right.address];
                let sums = [self.pair(&addends[..2]), self.pair(&addends[2..])];
                (offset_of!(Geometry, multiply), inputs, sums)
            }
            Matrix::LoadTiles { transposed } => {
                let (count, offsets) = (number(results.len()), self.pair(args).address);
                let inputs = [count, number(transposed.into()), self.frame.shared, offsets];
                let tiles = [(); 2].map(|()| self.buffer(Type::I32));
                (offset_of!(Geometry, load_tiles), inputs, tiles)
            }
        };
        let routine = self.read_geometry(Type::POINTER, routine);
        let ([a, b, c, d], [e, f]) = (inputs, outputs.map(|pair| pair.address));
        (self.b).effect(format_args!(
            "call void {routine:#}({a}, {b}, {c}, {d}, {e}, {f})"
        ));
        for (index, &result) in results.iter().enumerate() {
            let Buffer { address, ty } = outputs[index / 2];
            let address = self.register_in(address, index % 2);
            let parts = self.reload(Buffer { address, ty });
            self.define(result, parts);
        }
    }

    /// A buffer has room for two registers.
    fn pair(&mut self, values: &[Value]) -> Buffer {
        let pieces: Parts = values.iter().flat_map(|&it| self.vector(it)).collect();
        self.spill(&pieces)
    }

    fn register_in(&mut self, pair: Operand, index: usize) -> Operand {
        self.b.offset(pair, (index * size_of::<Register>()) as i64)
    }
}
