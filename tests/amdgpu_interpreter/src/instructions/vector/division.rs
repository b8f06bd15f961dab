//! The three instructions around the Newton-Raphson steps of a division.
//!
//! The manuals' pseudocode for them does not add up to a division, so three places follow their
//! prose, and say so. The tests compare the whole sequence with the host's division.

use super::function::*;
use crate::float::{Float, Round, fused, scaled};

/// The power of two by which operands are scaled.
fn step<T: Float>() -> i32 {
    2 * i32::from(T::KIND.bits())
}

/// Scales the numerator or the denominator so that no step meets a denormal, and tells whether
/// the quotient will need scaling back.
fn scale<T: Float>(value: T, denominator: T, numerator: T) -> (T, bool) {
    let (step, single) = (step::<T>(), T::KIND.bits() == 32);
    let smallest = T::decode(T::SMALLEST_NORMAL).wide();
    let tiny = |dividend: f64| (dividend / denominator.wide()).abs() < smallest;
    let only = |which: T, by| {
        (
            if value.wide() == which.wide() {
                scaled(value, by)
            } else {
                value
            },
            true,
        )
    };
    if numerator.magnitude() == 0 || denominator.magnitude() == 0 {
        (T::decode(T::NAN), false)
    } else if numerator.exponent() - denominator.exponent() >= if single { 96 } else { 768 } {
        only(denominator, step)
    } else if denominator.exponent() == 0 {
        (scaled(value, step), false)
    } else if tiny(1.0) && tiny(numerator.wide()) {
        // The pseudocode scales up, which would make this denominator infinite.
        only(denominator, -step)
    } else if tiny(1.0) {
        (scaled(value, -step), false)
    } else if tiny(numerator.wide()) {
        only(numerator, step)
    } else if numerator.exponent() <= if single { 23 } else { 53 } {
        (scaled(value, step), false)
    } else {
        (value, false)
    }
}

/// The last step. The pseudocode has one factor, but undoing `scale` takes either of two.
fn finish<T: Float>(a: T, b: T, quotient: T, was_scaled: bool) -> T {
    if !was_scaled {
        return a.fma(b, quotient);
    }
    let by = if quotient.exponent() > T::BIAS {
        step::<T>()
    } else {
        -step::<T>()
    };
    fused([a.wide(), b.wide(), quotient.wide()], by, Round::Nearest)
}

fn fix_up<T: Float>(quotient: T, denominator: T, numerator: T) -> T {
    let signed =
        |magnitude| T::decode((denominator.encode() ^ numerator.encode()) & T::SIGN | magnitude);
    let (below, above) = (denominator.magnitude(), numerator.magnitude());
    let underflow = -(T::BIAS + T::FRACTION_BITS as i32);
    if numerator.nan() {
        numerator.quieted()
    } else if denominator.nan() {
        denominator.quieted()
    } else if above == below && (above == 0 || above == T::INFINITY) {
        T::decode(T::NAN)
    } else if below == 0 || above == T::INFINITY {
        signed(T::INFINITY)
    } else if below == T::INFINITY || above == 0 {
        signed(0)
    } else if T::KIND.bits() == 16 {
        signed(quotient.magnitude())
    } else if numerator.exponent() - denominator.exponent() < underflow {
        signed(0)
    } else {
        // The pseudocode looks for overflow in the denominator, which is finite by now.
        signed(quotient.magnitude().min(T::INFINITY))
    }
}

pub fn function<T: Float>(stem: &str) -> Option<Function> {
    Some(match stem {
        "div_scale" => nearest(scale::<T>),
        "div_fmas" => nearest(finish::<T>).reading_denormals(),
        "div_fixup" | "div_fixup_legacy" => nearest(fix_up::<T>),
        _ => return None,
    })
}
