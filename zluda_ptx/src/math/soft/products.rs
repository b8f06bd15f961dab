//! Multiplication, alone and fused with an addition.

use super::*;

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
    let ordinary = || {
        let (a, b) = (unpack(x), unpack(y));
        let bits = Wide::product(a, b).sticky_high();
        let exponent = a.exponent + b.exponent + 2;
        pack(x.ty(), a.negative ^ b.negative, exponent, bits, rounding)
    };
    let finite = is_finite(x) & is_finite(y);
    unless_special(finite, [x, y], |[x, y]| x * y, ordinary)
}

pub fn fma<'b>(x: Val<'b>, y: Val<'b>, z: Val<'b>, rounding: Rounding) -> Val<'b> {
    unless_special(
        is_finite(x) & is_finite(y) & is_finite(z),
        [x, y, z],
        |[x, y, z]| x * y + z,
        || finite_fma(x, y, z, rounding),
    )
}

fn finite_fma<'b>(x: Val<'b>, y: Val<'b>, z: Val<'b>, rounding: Rounding) -> Val<'b> {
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
    pack(
        x.ty(),
        negative,
        product_exponent.max(c.exponent) + 2 - shift.low(),
        bits,
        rounding,
    )
}
