//! The conversions, with the meaning that the primitives have.

use super::*;

pub fn resize(x: Val<'_>, to: Type) -> Val<'_> {
    let parts = unpack(x);
    x.builder.choose(is_finite(x), |finite| {
        if finite {
            let bits = parts.significand << 10;
            return pack(to, parts.negative, parts.exponent, bits, Rounding::Nearest);
        }
        let layout = Layout::of(to);
        let fraction = parts.significand.extend_from(52, false) >> (52 - layout.fraction_bits);
        let fraction = is_nan(x).select(fraction | quiet_bit(to), 0);
        with_sign(to, parts.negative, fraction | layout.infinity())
    })
}

pub fn from_integer(x: Val<'_>, signed: bool, to: Type) -> Val<'_> {
    let x = x.resize(Type::I64, signed);
    let negative = x.sign_bit() & x.builder.pred(signed);
    let size = x.unless(negative, -x);
    let halved = size.sign_bit();
    let bits = size.unless(halved, size >> 1 | size & 1);
    pack(to, negative, halved.low() + 62, bits, Rounding::Nearest)
}

pub fn to_integer(x: Val<'_>, signed: bool, to: Type) -> Val<'_> {
    let Parts {
        negative,
        exponent,
        significand,
    } = unpack(x);
    let size = (significand << 11).shift_clamped(Binary::ShrU, exponent.literal(63) - exponent);
    let size = size.resize(to, false);
    let overflows = exponent.at_least(i64::from(to.bits() - u32::from(signed)));
    let most = size.literal((to.mask() >> u32::from(signed)) as i64);
    let below_zero = match signed {
        true => overflows.select(!most, -size),
        false => size.literal(0),
    };
    let result = negative.select(below_zero, overflows.select(most, size));
    result.unless(is_nan(x), 0)
}

/// Rounds an `F64` to a whole number.
pub fn round(x: Val<'_>, rounding: Rounding) -> Val<'_> {
    let (b, size, negative) = (x.builder, magnitude(x), x.sign_bit());
    let [half, one] = [0.5f64, 1.0].map(|value| b.i64(value.to_bits()));
    let places = (b.i32(1023 + 52) - (size >> 52).low())
        .max(0)
        .min(52)
        .wide();
    let fraction = (b.i64(1) << places) - 1;
    let away = match rounding {
        Rounding::Down => negative,
        Rounding::Up => !negative,
        _ => b.pred(false),
    };
    let (carry, becomes_one) = match rounding {
        Rounding::Nearest => ((fraction >> 1) + (size >> places & 1), size.above(half)),
        _ => (away.select(fraction, 0), away & size.differs(0)),
    };
    let whole = (size + (carry & fraction)) & !fraction;
    let whole = whole.unless(size.below(one), becomes_one.select(one, 0));
    unless_nan(with_sign(Type::F64, negative, whole), x)
}
