//! `mma` and `wmma.mma`.

use super::*;
use crate::math::{
    Rounding,
    matrix::{Product, quarters},
};

/// The element types of `d = a * b + c`.
#[derive(Clone, Copy)]
struct Types {
    d: Element,
    a: Element,
    b: Element,
    c: Element,
}

impl Types {
    fn fit(self) -> bool {
        use Element::*;
        let Types { d, a, b, c } = self;
        let sums = |allowed: &[Element]| allowed.contains(&c) && allowed.contains(&d);
        match (a, b) {
            (Bit, Bit) => sums(&[Element::S32]),
            (Integer { bits, .. }, Integer { .. }) => {
                bits <= 8 && bits == b.bits() && sums(&[Element::S32])
            }
            (Tiny(_), Tiny(_)) | (Element::F16, Element::F16) => sums(&[Element::F16, F32]),
            (Small(_) | Tf32, _) => a == b && sums(&[F32]),
            (F64, F64) => sums(&[F64]),
            _ => false,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn matrix_product(&mut self) -> Result<()> {
        let is_wmma = self.instruction().opcode == "wmma";
        let (shape, types) = (self.take_shape()?, self.take_types()?);
        let row_major = [self.take_row_major()?, self.take_row_major()?];
        let is_sparse = self.take_any(&["sp", "sp::ordered_metadata"]).is_some();
        if (shape.m, shape.n, shape.k) == (8, 8, 4) && types.a == Element::F16 && !is_sparse {
            return self.quarter_products(types, row_major);
        }
        // `wmma.load` has put its fragments in order already.
        let tiles = shape.tiles(types.a.per_register() << u32::from(is_sparse));
        let Some(tiles) = tiles.filter(|_| is_wmma || row_major == [true, false]) else {
            return self.unsupported();
        };
        let [d, a, b, c, rest @ ..] = &self.instruction().operands[..] else {
            return self.invalid("expected four matrices");
        };
        let mut factors = [(a, types.a), (b, types.b)];
        if shape.is_transposed() {
            factors.reverse();
        }
        let product = self.take_product(tiles, factors.map(|factor| factor.1))?;
        self.no_modifiers_left()?;
        let mut read = |(operand, element), count| {
            let count = if is_wmma && element == Element::F16 {
                HALF_FRAGMENT.max(count)
            } else {
                count
            };
            self.read_registers(operand, register_type(element), count)
        };
        let left = read(factors[0], tiles.rows * tiles.depth)?;
        let right = read(
            factors[1],
            (tiles.columns * tiles.depth) << usize::from(is_sparse),
        )?;
        let count = 2 * tiles.rows * tiles.columns / types.c.per_register() as usize;
        let packed = self.read_registers(c, register_type(types.c), count)?;
        let addends = types.c.unpack_sums(&packed);
        let sums = match rest {
            [] if !is_sparse => match product.factors() {
                Some(Factors::Half) if [types.c, types.d] == [Element::F16; 2] => {
                    let sums = product.in_primitives(Factors::HalfIntoHalf, &left, &right, &packed);
                    return self.write_registers(d, Scalar::B32, &sums);
                }
                Some(factors) => product.in_primitives(factors, &left, &right, &addends),
                None => product.dense(&left, &right, &addends),
            },
            [metadata, selector] if is_sparse => {
                let metadata = self.read_metadata(&product, metadata, selector)?;
                product.sparse(&left, &right, &addends, metadata)
            }
            _ => return self.invalid("wrong operands"),
        };
        self.write_sums(d, types.d, &sums)
    }

    fn take_types(&mut self) -> Result<Types> {
        let named: Vec<_> = std::iter::from_fn(|| self.take_with(Element::named)).collect();
        let types = match named[..] {
            [d, a, b, c] => Types { d, a, b, c },
            [d, c] if self.instruction().opcode == "wmma" => Types {
                d,
                a: Element::F16,
                b: Element::F16,
                c,
            },
            _ => return self.unsupported(),
        };
        if types.fit() {
            Ok(types)
        } else {
            self.unsupported()
        }
    }

    fn take_product(&mut self, tiles: Tiles, [left, right]: [Element; 2]) -> Result<Product> {
        let mut product = Product::new(tiles, [left, right]);
        product.saturates = matches!(left, Element::Integer { .. }) && self.flag("satfinite");
        if left == Element::F64 {
            product.rounding = self.take().unwrap_or(Rounding::Nearest);
        } else if left == Element::Bit {
            self.require_any(&["popc"])?;
            if self.require_any(&["and", "xor"])? == "xor" {
                product.bit_op = Binary::Xor;
            }
        }
        Ok(product)
    }

    /// The metadata, and the first place in a quad whose metadata counts.
    fn read_metadata(
        &mut self,
        product: &Product,
        metadata: &Operand,
        selector: &Operand,
    ) -> Result<(Val<'a>, usize)> {
        let Product { tiles, left, .. } = *product;
        if (tiles.rows, tiles.columns) != (2, 1) || !(4..=32).contains(&left.bits()) {
            return self.unsupported();
        }
        let lanes = product.metadata_lanes();
        match self.read(selector, Scalar::B32)?.constant() {
            Some(selector) if (selector as usize) < 4 / lanes => {
                Ok((self.read(metadata, Scalar::B32)?, selector as usize * lanes))
            }
            _ => self.invalid("the sparsity selector is out of range"),
        }
    }

    fn write_sums(
        &mut self,
        operand: &Operand<'a>,
        element: Element,
        sums: &[Val<'a>],
    ) -> Result<()> {
        self.write_registers(operand, register_type(element), &element.pack_sums(sums))
    }

    fn quarter_products(&mut self, types: Types, row_major: [bool; 2]) -> Result<()> {
        let [d, a, b, c] = self.operands()?;
        if types.c.bits() > types.d.bits() {
            return self.invalid("the result is narrower than the addend");
        }
        let (a, b) = (
            self.read_registers(a, Scalar::B32, 2)?,
            self.read_registers(b, Scalar::B32, 2)?,
        );
        let count = 8 / types.c.per_register() as usize;
        let c = self.read_registers(c, register_type(types.c), count)?;
        let [left, right] =
            [(&a, row_major[0]), (&b, !row_major[1])].map(|(registers, along_depth)| {
                quarters::Factor {
                    registers,
                    along_depth,
                }
            });
        let sums = quarters::product(left, right, &c, types.d == Element::F32);
        self.write_sums(d, types.d, &sums)
    }
}
