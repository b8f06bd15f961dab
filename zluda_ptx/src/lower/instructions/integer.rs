//! Integer arithmetic.

use super::*;
use Binary::*;

/// The form of an operation that suits the type's signedness.
pub fn by_sign(ty: Scalar, signed: Binary, unsigned: Binary) -> Binary {
    if ty.is_signed() { signed } else { unsigned }
}

/// Clamps an `I64` to the range of an integer type.
pub fn saturate(value: Val<'_>, ty: Scalar) -> Val<'_> {
    let most = i64::MAX >> (63 + u32::from(ty.is_signed()) - ty.bits());
    value
        .min(most)
        .max(if ty.is_signed() { !most } else { 0 })
        .resize(ty.ir(), false)
}

impl<'a> Lowerer<'a> {
    pub(super) fn integer(&mut self, ty: Scalar) -> Result<()> {
        let opcode = self.instruction().opcode;
        let result = match opcode {
            "add" | "addc" | "sub" | "subc" => {
                let [x, y] = self.sources([ty; 2])?;
                self.sum(ty, x, y)
            }
            "mul" | "mul24" | "mad" | "madc" | "mad24" => return self.multiply(ty),
            "div" | "rem" => {
                let [x, y] = self.sources([ty; 2])?;
                divide(ty, x, y, opcode == "rem")
            }
            "abs" => self.sources([ty])?[0].abs(),
            "neg" => -self.sources([ty])?[0],
            "min" | "max" => {
                let [x, y] = self.sources([ty; 2])?;
                extreme(ty, opcode == "max", self.flag("relu"), x, y)
            }
            "sad" => {
                let [x, y, z] = self.sources([ty; 3])?;
                x.binary(by_sign(ty, MaxS, MaxU), y) - x.binary(by_sign(ty, MinS, MinU), y) + z
            }
            _ => return self.invalid("expected a floating-point type"),
        };
        self.result(ty, result)
    }

    /// An operation on both halves of a word, which have the type `half`.
    pub(super) fn integer_pair(&mut self, half: Scalar) -> Result<()> {
        let (opcode, relu) = (self.instruction().opcode, self.flag("relu"));
        if !matches!(opcode, "add" | "min" | "max") {
            return self.unsupported();
        }
        let words = self.sources([Scalar::B32; 2])?;
        let [low, high] = [0, 16].map(|shift| {
            let [x, y] = words.map(|word| (word >> shift).extend_from(16, half.is_signed()));
            if opcode == "add" {
                x + y
            } else {
                extreme(half, opcode == "max", relu, x, y)
            }
        });
        self.result(Scalar::B32, high << 16 | low & 0xffff)
    }

    /// Adds or subtracts, with the carry and saturation that the instruction asks for.
    fn sum(&mut self, ty: Scalar, x: Val<'a>, y: Val<'a>) -> Val<'a> {
        let (opcode, carry) = (self.instruction().opcode, self.frame().carry);
        let subtracts = opcode.starts_with("sub");
        let combine = |x: Val<'a>, y: Val<'a>| if subtracts { x - y } else { x + y };
        if ty == Scalar::S32 && self.flag("sat") {
            return saturate(
                combine(x.resize(Type::I64, true), y.resize(Type::I64, true)),
                ty,
            );
        }
        let partial = combine(x, y);
        // A subtraction adds the complement, so its flag is set when it does not borrow.
        let flip = self.b.pred(subtracts);
        let carry_in = if opcode.ends_with('c') {
            self.graph.read(carry) ^ flip
        } else {
            self.b.pred(false)
        };
        let total = combine(partial, carry_in.resize(x.ty(), false));
        if self.flag("cc") {
            let (wrapped, wraps_again) = if subtracts {
                (x.below_unsigned(y), partial.equals(0))
            } else {
                (partial.below_unsigned(x), total.equals(0))
            };
            self.graph
                .write(carry, (wrapped | carry_in & wraps_again) ^ flip);
        }
        total
    }

    fn multiply(&mut self, ty: Scalar) -> Result<()> {
        let (opcode, signed) = (self.instruction().opcode, ty.is_signed());
        let part = self.require_any(&["lo", "hi", "wide"])?;
        let Some(to) = Scalar::integer(ty.bits() << u32::from(part == "wide"), signed) else {
            return self.invalid("the product is too wide");
        };
        let (mut x, mut y, addend) = match opcode {
            "mul" | "mul24" => self.sources([ty; 2]).map(|[x, y]| (x, y, None))?,
            _ => self
                .sources([ty, ty, to])
                .map(|[x, y, z]| (x, y, Some(z)))?,
        };
        let is_24 = opcode.ends_with("24");
        if is_24 {
            (x, y) = (x.extend_from(24, signed), y.extend_from(24, signed));
        }
        let product = match part {
            "hi" if is_24 => {
                ((x.resize(Type::I64, signed) * y.resize(Type::I64, signed)) >> 16).low()
            }
            "hi" if ty.bits() < 32 => (x * y) >> i64::from(ty.bits()),
            "hi" => x.binary(by_sign(ty, MulHighS, MulHighU), y),
            _ => x.resize(to.ir(), signed) * y.resize(to.ir(), signed),
        };
        let result = addend.map_or(product, |addend| self.sum(to, product, addend));
        self.result(to, result)
    }

    pub(super) fn dot_product(&mut self) -> Result<()> {
        let (x_ty, y_ty) = (self.take_integer_type()?, self.take_integer_type()?);
        let [x, y, addend] = self.sources([Scalar::B32; 3])?;
        let (count, first_byte) = match self.instruction().opcode {
            "dp4a" => (4, 0),
            _ => (
                2,
                if self.require_any(&["lo", "hi"])? == "hi" {
                    2
                } else {
                    0
                },
            ),
        };
        let field = |word: Val<'a>, bits: u32, index: u32, ty: Scalar| {
            (word >> i64::from(bits * index)).extend_from(bits, ty.is_signed())
        };
        let product =
            |index| field(x, 32 / count, index, x_ty) * field(y, 8, first_byte + index, y_ty);
        self.result(
            Scalar::B32,
            (0..count).fold(addend, |sum, index| sum + product(index)),
        )
    }
}

fn extreme<'a>(ty: Scalar, greatest: bool, relu: bool, x: Val<'a>, y: Val<'a>) -> Val<'a> {
    let op = if greatest {
        by_sign(ty, MaxS, MaxU)
    } else {
        by_sign(ty, MinS, MinU)
    };
    if relu {
        x.binary(op, y).max(0)
    } else {
        x.binary(op, y)
    }
}

/// NVIDIA's answer to a division by zero is all ones, for quotient and remainder alike.
fn divide<'a>(ty: Scalar, x: Val<'a>, y: Val<'a>, remainder: bool) -> Val<'a> {
    let by_zero = y.equals(0);
    let overflows =
        x.builder.pred(ty.is_signed()) & y.equals(-1) & x.equals(i64::MIN >> (64 - x.ty().bits()));
    let op = if remainder {
        by_sign(ty, RemS, RemU)
    } else {
        by_sign(ty, DivS, DivU)
    };
    x.binary(op, y.unless(by_zero | overflows, 1))
        .unless(by_zero, -1)
}
