//! Division and square root, by long division in digits of up to 19 bits.
//!
//! Each digit is the nearest integer to an `F32` estimate. If that is good to 20 bits, the digits
//! so far are less than one unit from the exact answer, and their remainder fits in 64 bits.

use super::*;
use crate::math::power_of_two;

/// `value / 2^shift`, which must fit an `I32`.
fn approximate(value: Val<'_>, shift: i64) -> Val<'_> {
    let leading = value.shr_signed(shift).low();
    leading.convert(Convert::SignedToFloat, Type::F32)
}

fn nearest(estimate: Val<'_>) -> Val<'_> {
    let whole = estimate.unary(Unary::RoundEven);
    whole
        .convert(Convert::FloatToSigned, Type::I32)
        .resize(Type::I64, true)
}

/// Truncates a result that may be one too large, and sets its last bit if it is inexact.
fn settle<'b>(digits: Val<'b>, rest: Val<'b>) -> Val<'b> {
    (digits - rest.below(0).wide()) | rest.differs(0).wide()
}

pub fn divide<'b>(x: Val<'b>, y: Val<'b>, rounding: Rounding) -> Val<'b> {
    let widths: &[i64] = match x.ty() {
        Type::F32 => &[18, 19],
        _ => &[18, 19, 19],
    };
    let ordinary = || {
        let (a, b) = (unpack(x), unpack(y));
        let inverse = approximate(b.significand, 24).unary(Unary::ApproxRcp);
        let (mut quotient, mut rest) = (x.builder.i64(0), a.significand);
        for &width in widths {
            let digit = nearest(approximate(rest, 24) * (inverse * power_of_two(width)));
            quotient = (quotient << width) + digit;
            rest = (rest << width) - digit * b.significand;
        }
        let exponent = a.exponent - b.exponent + (62 - widths.iter().sum::<i64>());
        let bits = settle(quotient, rest);
        pack(x.ty(), a.negative ^ b.negative, exponent, bits, rounding)
    };
    let usual = is_finite(x) & is_finite(y) & !is_zero(x) & !is_zero(y);
    unless_special(usual, [x, y], |[x, y]| x / y, ordinary)
}

pub fn sqrt(x: Val<'_>, rounding: Rounding) -> Val<'_> {
    let ordinary = || {
        let parts = unpack(x);
        let radicand = parts.significand << (parts.exponent & 1).wide();
        let single = approximate(radicand, 24);
        let inverse = single.unary(Unary::ApproxRsqrt);
        // This has 27 bits, of which the first digit puts the last seven right.
        let mut root = nearest(single * inverse * power_of_two(12));
        let (mut rest, mut gained) = (radicand - root * root, 0);
        for width in [10, 19] {
            let scale = inverse * power_of_two(width - gained - 5);
            root = (root << width) + nearest(approximate(rest, 8) * scale);
            gained += width;
            rest = (radicand << (2 * gained)) - root * root;
        }
        let exponent = parts.exponent.shr_signed(1) + 7;
        let negative = x.builder.pred(false);
        pack(x.ty(), negative, exponent, settle(root, rest), rounding)
    };
    let usual = is_finite(x) & !x.sign_bit() & !is_zero(x);
    unless_special(usual, [x], |[x]| x.unary(Unary::Sqrt), ordinary)
}
