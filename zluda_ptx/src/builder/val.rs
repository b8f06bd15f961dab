//! Expression syntax for values. Operators pick the integer or float primitive by type, `>>` is
//! logical, and a literal takes the type of the value on its left.

use super::Builder;
use crate::ir::*;
use smallvec::SmallVec;
use std::ops;

#[derive(Clone, Copy)]
pub struct Val<'b> {
    pub builder: &'b Builder,
    pub value: Value,
}

pub type Vals<'b> = SmallVec<[Val<'b>; 4]>;

impl PartialEq for Val<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

pub trait Operand<'b>: Copy {
    fn like(self, other: Val<'b>) -> Val<'b>;
}

impl<'b> Operand<'b> for Val<'b> {
    fn like(self, _: Val<'b>) -> Val<'b> {
        self
    }
}

impl<'b> Operand<'b> for i64 {
    fn like(self, other: Val<'b>) -> Val<'b> {
        debug_assert!(!other.ty().is_float());
        other.builder.constant(other.ty(), self as u64)
    }
}

impl<'b> Operand<'b> for f64 {
    fn like(self, other: Val<'b>) -> Val<'b> {
        let bits = match other.ty() {
            Type::F32 => (self as f32).to_bits().into(),
            _ => self.to_bits(),
        };
        other.builder.constant(other.ty(), bits)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $int:ident $float:ident;)*) => {$(
        impl<'b, T: Operand<'b>> ops::$name<T> for Val<'b> {
            type Output = Val<'b>;
            fn $method(self, other: T) -> Val<'b> {
                self.binary(if self.ty().is_float() { Binary::$float } else { Binary::$int }, other)
            }
        }
    )*};
}

operators! {
    Add add Add FAdd;
    Sub sub Sub FSub;
    Mul mul Mul FMul;
    Div div DivU FDiv;
    BitAnd bitand And And;
    BitOr bitor Or Or;
    BitXor bitxor Xor Xor;
    Shl shl Shl Shl;
    Shr shr ShrU ShrU;
}

impl ops::Not for Val<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}

impl ops::Neg for Val<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        if self.ty().is_float() {
            self.unary(Unary::FNeg)
        } else {
            self.literal(0) - self
        }
    }
}

impl<'b> Val<'b> {
    fn data(self) -> ValueData {
        self.builder.0.borrow().values[self.value]
    }

    pub fn ty(self) -> Type {
        self.data().ty
    }

    pub fn constant(self) -> Option<u64> {
        match self.data().source {
            Source::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_undefined(self) -> bool {
        self.data().source == Source::Undefined
    }

    pub fn is_computed(self) -> bool {
        self.data().source == Source::Computed
    }

    /// The pure operation that made this value, and its operands.
    pub fn definition(self) -> Option<(Op, Vals<'b>)> {
        let state = self.builder.0.borrow();
        let (op, args) = state.definitions[self.value].as_ref()?;
        Some((*op, args.iter().map(|&arg| self.builder.val(arg)).collect()))
    }

    /// The operands, if `op` made this value.
    pub fn made_by(self, op: Op) -> Option<Vals<'b>> {
        self.definition()
            .filter(|found| found.0 == op)
            .map(|found| found.1)
    }

    /// A constant of this value's type.
    pub fn literal(self, literal: impl Operand<'b>) -> Self {
        literal.like(self)
    }

    pub fn unary(self, op: Unary) -> Self {
        self.builder.op(Op::Unary(op), &[self], self.ty())
    }

    pub fn binary(self, op: Binary, other: impl Operand<'b>) -> Self {
        self.builder
            .op(Op::Binary(op), &[self, other.like(self)], self.ty())
    }

    pub fn compare(self, op: Compare, other: impl Operand<'b>) -> Self {
        self.builder
            .op(Op::Compare(op), &[self, other.like(self)], Type::Pred)
    }

    pub fn convert(self, op: Convert, to: Type) -> Self {
        self.builder.op(Op::Convert(op), &[self], to)
    }

    pub fn select(self, if_true: Val<'b>, if_false: impl Operand<'b>) -> Self {
        self.builder.op(
            Op::Select,
            &[self, if_true, if_false.like(if_true)],
            if_true.ty(),
        )
    }

    /// This value, or `replacement` where the condition holds.
    pub fn unless(self, condition: Val<'b>, replacement: impl Operand<'b>) -> Self {
        condition.select(replacement.like(self), self)
    }

    pub fn fma(self, factor: impl Operand<'b>, addend: impl Operand<'b>) -> Self {
        self.builder.op(
            Op::Fma,
            &[self, factor.like(self), addend.like(self)],
            self.ty(),
        )
    }

    pub fn flushed_fma(self, factor: impl Operand<'b>, addend: impl Operand<'b>) -> Self {
        self.builder.op(
            Op::FlushedFma,
            &[self, factor.like(self), addend.like(self)],
            Type::F32,
        )
    }

    /// With `flushes`, an `F32` with subnormals made zero; any other value as it is.
    pub fn flush_if(self, flushes: bool) -> Self {
        if flushes && self.ty() == Type::F32 {
            self.flushed_fma(1.0, -0.0)
        } else {
            self
        }
    }

    pub fn equals(self, other: impl Operand<'b>) -> Self {
        self.compare(
            if self.ty().is_float() {
                Compare::FEq
            } else {
                Compare::Eq
            },
            other,
        )
    }

    pub fn differs(self, other: impl Operand<'b>) -> Self {
        !self.equals(other)
    }

    /// Signed on integers, as are `above`, `at_most`, `at_least`, `min` and `max`.
    pub fn below(self, other: impl Operand<'b>) -> Self {
        self.compare(
            if self.ty().is_float() {
                Compare::FLt
            } else {
                Compare::LtS
            },
            other,
        )
    }

    pub fn at_most(self, other: impl Operand<'b>) -> Self {
        self.compare(
            if self.ty().is_float() {
                Compare::FLe
            } else {
                Compare::LeS
            },
            other,
        )
    }

    pub fn above(self, other: impl Operand<'b>) -> Self {
        other.like(self).below(self)
    }

    pub fn at_least(self, other: impl Operand<'b>) -> Self {
        other.like(self).at_most(self)
    }

    pub fn below_unsigned(self, other: impl Operand<'b>) -> Self {
        self.compare(Compare::LtU, other)
    }

    pub fn min(self, other: impl Operand<'b>) -> Self {
        self.binary(
            if self.ty().is_float() {
                Binary::FMin
            } else {
                Binary::MinS
            },
            other,
        )
    }

    pub fn max(self, other: impl Operand<'b>) -> Self {
        self.binary(
            if self.ty().is_float() {
                Binary::FMax
            } else {
                Binary::MaxS
            },
            other,
        )
    }

    pub fn abs(self) -> Self {
        if self.ty().is_float() {
            self.unary(Unary::FAbs)
        } else {
            self.max(-self)
        }
    }

    pub fn shr_signed(self, amount: impl Operand<'b>) -> Self {
        self.binary(Binary::ShrS, amount)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub fn is_finite(self) -> Self {
        self.abs().below(f64::INFINITY)
    }

    /// Whether the highest bit is set, in an integer or a float.
    pub fn sign_bit(self) -> Self {
        self.bits().below(0)
    }

    pub fn with_sign_of(self, other: Val<'b>) -> Self {
        let sign = i64::MIN >> (64 - self.ty().bits());
        (self.bits() & !sign | other.bits() & sign).cast(self.ty())
    }

    /// The same bits in another type of the same size.
    pub fn cast(self, to: Type) -> Self {
        if self.ty() == to {
            self
        } else {
            self.convert(Convert::Bitcast, to)
        }
    }

    pub fn bits(self) -> Self {
        self.cast(self.ty().as_int())
    }

    pub fn float(self) -> Self {
        self.cast(self.ty().as_float())
    }

    /// Converts between float types, rounding to nearest.
    pub fn resize_float(self, to: Type) -> Self {
        if self.ty() == to {
            self
        } else {
            self.convert(Convert::FloatResize, to)
        }
    }

    /// Converts a predicate or an integer to an integer type.
    pub fn resize(self, to: Type, signed: bool) -> Self {
        match (self.ty(), to) {
            (Type::Pred, _) => self.select(
                self.builder.constant(to, if signed { u64::MAX } else { 1 }),
                0,
            ),
            (Type::I64, Type::I32) => self.convert(Convert::Low, to),
            (Type::I32, Type::I64) if signed => self.convert(Convert::SignExtend, to),
            (Type::I32, Type::I64) => self.convert(Convert::ZeroExtend, to),
            _ => self,
        }
    }

    pub fn low(self) -> Self {
        self.resize(Type::I32, false)
    }

    pub fn wide(self) -> Self {
        self.resize(Type::I64, false)
    }

    pub fn high(self) -> Self {
        self.convert(Convert::High, Type::I32)
    }

    pub fn pack(self, high: impl Operand<'b>) -> Self {
        self.builder
            .op(Op::Pack, &[self, high.like(self)], Type::I64)
    }

    /// The low `bits` bits, extended to the value's whole width.
    pub fn extend_from(self, bits: u32, signed: bool) -> Self {
        let unused = i64::from(self.ty().bits() - bits);
        if signed {
            (self << unused).shr_signed(unused)
        } else {
            self & (self.ty().mask() >> unused) as i64
        }
    }

    /// Shifts by an `I32` amount of any size: bits shifted past the end are lost.
    pub fn shift_clamped(self, op: Binary, amount: Val<'b>) -> Self {
        let last = i64::from(self.ty().bits()) - 1;
        if op == Binary::ShrS {
            return self.binary(
                op,
                amount.binary(Binary::MinU, last).resize(self.ty(), false),
            );
        }
        let shifted = self.binary(op, (amount & last).resize(self.ty(), false));
        amount.compare(Compare::LeU, last).select(shifted, 0)
    }

    /// An `I32`, for an integer of either size.
    pub fn leading_zeros(self) -> Self {
        if self.ty() == Type::I32 {
            return self.unary(Unary::LeadingZeros);
        }
        let high = self.high();
        high.leading_zeros()
            .unless(high.equals(0), self.low().leading_zeros() + 32)
    }
}
