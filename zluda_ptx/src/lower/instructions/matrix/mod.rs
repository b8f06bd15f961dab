//! Matrix instructions: their modifiers and registers. `math::matrix` has the layouts and products.

mod fragments;
mod product;
mod rows;

use super::*;
use crate::{
    builder::Vals,
    math::matrix::{Element, Tiles, quad_and_place},
};

/// The sizes in a modifier such as `.m16n8k16`, in elements.
#[derive(Clone, Copy)]
struct Shape {
    m: usize,
    n: usize,
    k: usize,
}

impl Shape {
    fn named(name: &str) -> Option<Shape> {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        let shape = Shape {
            m: m.parse().ok()?,
            n: n.parse().ok()?,
            k: k.parse().ok()?,
        };
        let is_known = matches!((shape.m, shape.n), (8 | 16 | 32, 8) | (16, 16) | (8, 32));
        is_known.then_some(shape)
    }

    /// NVIDIA computes a wide product as its transpose, so the factors change places.
    fn is_transposed(self) -> bool {
        self.n > self.m
    }

    /// `per_register` counts the elements of the depth that a register stands for.
    fn tiles(self, per_register: u32) -> Option<Tiles> {
        let per_tile = 4 * per_register as usize;
        let tiles = Tiles {
            rows: self.m.max(self.n) / 8,
            columns: self.m.min(self.n) / 8,
            depth: self.k / per_tile,
        };
        (self.k.is_multiple_of(per_tile) && (1..=4).contains(&tiles.depth)).then_some(tiles)
    }
}

/// The type of the registers that hold such elements.
fn register_type(element: Element) -> Scalar {
    match element {
        Element::F32 => Scalar::F32,
        Element::F64 => Scalar::F64,
        _ => Scalar::B32,
    }
}

/// `wmma` gives every `f16` factor so many registers, and repeats what it holds to fill them.
const HALF_FRAGMENT: usize = 8;

impl<'a> Lowerer<'a> {
    pub(super) fn matrix(&mut self) -> Result<()> {
        self.require_any(&["sync"])?;
        self.flag("aligned");
        self.converge();
        match self.instruction().opcode {
            "mma" => self.matrix_product(),
            "wmma" => match self.require_any(&["load", "store", "mma"])? {
                "mma" => self.matrix_product(),
                direction => self.move_fragment(direction == "store"),
            },
            "movmatrix" => self.transpose_matrix(),
            opcode => self.move_rows(opcode == "stmatrix"),
        }
    }

    fn take_shape(&mut self) -> Result<Shape> {
        self.take_with(Shape::named)
            .map_or_else(|| self.unsupported(), Ok)
    }

    fn take_element(&mut self) -> Result<Element> {
        self.take_with(Element::named)
            .map_or_else(|| self.unsupported(), Ok)
    }

    fn take_row_major(&mut self) -> Result<bool> {
        Ok(self.require_any(&["row", "col"])? == "row")
    }

    fn read_registers(
        &mut self,
        operand: &Operand<'a>,
        ty: Scalar,
        count: usize,
    ) -> Result<Vals<'a>> {
        let elements = self.elements(operand, count)?;
        elements
            .iter()
            .map(|element| self.read(element, ty))
            .collect()
    }

    fn write_registers(
        &mut self,
        operand: &Operand<'a>,
        ty: Scalar,
        values: &[Val<'a>],
    ) -> Result<()> {
        let elements = self.elements(operand, values.len())?;
        elements
            .iter()
            .zip(values)
            .try_for_each(|(element, &value)| self.write(element, ty, value))
    }

    /// Where a matrix is, in one of the spaces that can hold one.
    fn matrix_address(&mut self, operand: &Operand<'a>) -> Result<(Space, Val<'a>)> {
        let named = self.take();
        match self.place(operand, named)? {
            place::Place::Memory(
                space @ (Space::Global | Space::Shared | Space::Generic),
                address,
            ) => Ok((space, address)),
            _ => self.invalid("a matrix must be in global or shared memory"),
        }
    }

    /// The warp accesses a matrix as one, so programs exchange its elements between lanes with no
    /// barrier before or after.
    fn as_one_warp<T>(&self, access: impl FnOnce() -> T) -> T {
        self.b.effect(Op::WarpBarrier, &[]);
        let result = access();
        self.b.effect(Op::WarpBarrier, &[]);
        result
    }
}

fn plain(space: Space, bits: u32) -> Access {
    Access {
        space,
        element_size: (bits / 8) as u8,
        sharing: Sharing::Plain,
    }
}
