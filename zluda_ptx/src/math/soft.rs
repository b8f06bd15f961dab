//! Arithmetic on the integer parts of floats. It is exact in every rounding mode, and relies on
//! neither a fused multiply-add nor the target's handling of subnormals.

use super::{Layout, Rounding, magnitude, power_of_two};
use crate::{builder::Val, ir::*};

/// A finite number: `significand * 2^(exponent - 52)`, with bit 52 set unless it is zero.
#[derive(Clone, Copy)]
struct Parts<'b> {
    negative: Val<'b>,
    exponent: Val<'b>,
    significand: Val<'b>,
}

/// Far below any number's exponent.
const EXPONENT_OF_ZERO: i64 = -10_000;

fn unpack(x: Val<'_>) -> Parts<'_> {
    let Layout {
        fraction_bits,
        bias,
    } = Layout::of(x.ty());
    let bits = magnitude(x).wide();
    let biased = (bits >> fraction_bits).low().max(1);
    let significand = bits - ((biased - 1).wide() << fraction_bits);
    let shift = significand.leading_zeros() - 11;
    let exponent =
        (biased - shift + (52 - fraction_bits - bias)).unless(bits.equals(0), EXPONENT_OF_ZERO);
    Parts {
        negative: x.sign_bit(),
        exponent,
        significand: significand << shift.wide(),
    }
}

/// Rounds `bits * 2^(exponent - 62)`, which is below `2^(exponent + 1)`. The last of the bits is
/// set if any were lost, and has at least two more between it and the result's last.
fn pack<'b>(
    ty: Type,
    negative: Val<'b>,
    exponent: Val<'b>,
    bits: Val<'b>,
    rounding: Rounding,
) -> Val<'b> {
    let layout = Layout::of(ty);
    let shift = bits.leading_zeros() - 1;
    let (bits, biased) = (bits << shift.wide(), exponent - shift + layout.bias);
    let dropped = (biased.literal(1) - biased).max(0) + (62 - layout.fraction_bits);
    let bits = bits.unless(dropped.above(63), bits.binary(Binary::MinU, 1));
    let dropped = dropped.min(63).wide();
    let (kept, rest) = (bits >> dropped, bits << (dropped.literal(64) - dropped));
    let away = match rounding {
        Rounding::Nearest => kept.builder.pred(true),
        Rounding::Zero | Rounding::Odd => kept.builder.pred(false),
        Rounding::Down => negative,
        Rounding::Up => !negative,
    };
    let kept = match rounding {
        Rounding::Nearest => {
            kept + rest
                .literal(i64::MIN)
                .below_unsigned(rest | kept & 1)
                .wide()
        }
        Rounding::Odd => kept | rest.differs(0).wide(),
        _ => kept + (away & rest.differs(0)).wide(),
    };
    let field = (biased.max(1).min(2 * layout.bias + 1) - 1).wide() << layout.fraction_bits;
    let largest = away.select(kept.literal(layout.infinity()), layout.infinity() - 1);
    let size = (field + kept)
        .binary(Binary::MinU, largest)
        .unless(bits.equals(0), 0);
    (size | negative.wide() << (i64::from(ty.bits()) - 1))
        .resize(ty.as_int(), false)
        .float()
}

fn is_zero(x: Val<'_>) -> Val<'_> {
    magnitude(x).equals(0)
}

/// A value that gives the same result as `x` where another operand is zero, infinite or NaN.
fn stand_in(x: Val<'_>) -> Val<'_> {
    x.unless(x.is_finite() & !is_zero(x), x.literal(1.0).with_sign_of(x))
}

/// A 128-bit integer.
#[derive(Clone, Copy)]
struct Wide<'b> {
    high: Val<'b>,
    low: Val<'b>,
}

impl<'b> Wide<'b> {
    /// The product of two significands, which has its leading bit at 124 or 125.
    fn product(x: Parts<'b>, y: Parts<'b>) -> Self {
        let (x, y) = (x.significand << 10, y.significand << 10);
        Wide {
            high: x.binary(Binary::MulHighU, y),
            low: x * y,
        }
    }

    fn unless(self, condition: Val<'b>, other: Self) -> Self {
        Wide {
            high: self.high.unless(condition, other.high),
            low: self.low.unless(condition, other.low),
        }
    }

    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        Wide {
            high: self.high + other.high + low.below_unsigned(self.low).wide(),
            low,
        }
    }

    fn negate_if(self, condition: Val<'b>) -> Self {
        self.unless(
            condition,
            Wide {
                high: !self.high + self.low.equals(0).wide(),
                low: -self.low,
            },
        )
    }

    /// The upper half, with its last bit set if the lower half is not zero.
    fn sticky_high(self) -> Val<'b> {
        self.high | self.low.differs(0).wide()
    }

    /// Shifts right by an `I32` amount, and sets the last bit if any is lost.
    fn shift_right(self, amount: Val<'b>) -> Self {
        let amount = amount.min(127);
        let (far, near) = (amount.above(63), (amount & 63).wide());
        let Wide { high, low } = self.unless(
            far,
            Wide {
                high: self.high.literal(0),
                low: self.high,
            },
        );
        let spill = |half: Val<'b>| half << 1 << (near ^ 63);
        let lost = spill(low) | far.select(self.low, 0);
        Wide {
            high: high >> near,
            low: low >> near | spill(high) | lost.differs(0).wide(),
        }
    }
}

pub fn multiply<'b>(x: Val<'b>, y: Val<'b>, rounding: Rounding) -> Val<'b> {
    let (a, b) = (unpack(x), unpack(y));
    let bits = Wide::product(a, b).sticky_high();
    let product = pack(
        x.ty(),
        a.negative ^ b.negative,
        a.exponent + b.exponent + 2,
        bits,
        rounding,
    );
    (x.is_finite() & y.is_finite()).select(product, stand_in(x) * stand_in(y))
}

pub fn fma<'b>(x: Val<'b>, y: Val<'b>, z: Val<'b>, rounding: Rounding) -> Val<'b> {
    let (a, b, c) = (unpack(x), unpack(y), unpack(z));
    let (product, addend) = (
        Wide::product(a, b),
        Wide {
            high: c.significand << 8,
            low: x.builder.i64(0),
        },
    );
    let (product_negative, product_exponent) = (a.negative ^ b.negative, a.exponent + b.exponent);
    let (gap, opposite) = (product_exponent - c.exponent, product_negative ^ c.negative);
    let addend_leads = gap.below(0);
    let aligned = addend.unless(addend_leads, product).shift_right(gap.abs());
    let sum = product
        .unless(addend_leads, addend)
        .add(aligned.negate_if(opposite));
    let flipped = sum.high.below(0);
    let sum = sum.negate_if(flipped);
    // After a cancellation the leading bits come from the lower half.
    let shift = (sum.high.leading_zeros() - 1).wide();
    let bits = Wide {
        high: sum.high << shift | sum.low >> 1 >> (shift ^ 63),
        low: sum.low << shift,
    }
    .sticky_high();
    let negative = product_negative.unless(addend_leads, c.negative) ^ flipped;
    let negative = negative.unless(
        opposite & bits.equals(0),
        x.builder.pred(rounding == Rounding::Down),
    );
    let result = pack(
        x.ty(),
        negative,
        product_exponent.max(c.exponent) + 2 - shift.low(),
        bits,
        rounding,
    );
    (x.is_finite() & y.is_finite() & z.is_finite()).select(result, stand_in(x) * stand_in(y) + z)
}

/// `significand * 2^-52`.
fn as_double(significand: Val<'_>) -> Val<'_> {
    (significand & ((1 << 52) - 1) | 1023 << 52).float()
}

fn from_estimate(estimate: Val<'_>, bits: i64) -> Val<'_> {
    (estimate * power_of_two(bits)).convert(Convert::FloatToSigned, Type::I64)
}

/// How far below an estimate the integer corrections start, which bounds its error.
const MARGIN: i64 = 64;

pub fn divide<'b>(x: Val<'b>, y: Val<'b>, rounding: Rounding) -> Val<'b> {
    let (a, b) = (unpack(x), unpack(y));
    let (dividend, divisor) = (a.significand, b.significand | 1 << 52);
    let (quotient, rest, divisor, bits) = if x.ty() == Type::F32 {
        (dividend.literal(0), dividend << 10, divisor >> 29, 39)
    } else {
        let estimate = from_estimate(as_double(dividend) / as_double(divisor), 56) - MARGIN * 4;
        (estimate, (dividend << 56) - estimate * divisor, divisor, 56)
    };
    let more = rest / divisor;
    let quotient = (quotient + more) | rest.differs(more * divisor).wide();
    let result = pack(
        x.ty(),
        a.negative ^ b.negative,
        a.exponent - b.exponent + (62 - bits),
        quotient,
        rounding,
    );
    let ordinary = x.is_finite() & y.is_finite() & !is_zero(x) & !is_zero(y);
    ordinary.select(result, stand_in(x) / stand_in(y))
}

pub fn sqrt(x: Val<'_>, rounding: Rounding) -> Val<'_> {
    let Parts {
        negative,
        exponent,
        significand,
    } = unpack(x);
    let odd = (exponent & 1).wide();
    let radicand = significand << odd << 56;
    let estimate = from_estimate(
        (as_double(significand).bits() + (odd << 52))
            .float()
            .unary(Unary::Sqrt),
        54,
    ) - MARGIN;
    let root = estimate + (radicand - estimate * estimate) / (estimate << 1);
    let rest = radicand - root * root;
    let bits = (root - rest.below(0).wide()) | rest.differs(0).wide();
    let result = pack(
        x.ty(),
        x.builder.pred(false),
        exponent.shr_signed(1) + 8,
        bits,
        rounding,
    );
    (x.is_finite() & !negative & !is_zero(x)).select(result, stand_in(x).unary(Unary::Sqrt))
}
