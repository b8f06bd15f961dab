//! Reciprocals, roots and transcendental functions.
//!
//! The manuals promise only a bound on their error, so results are made about that bad. Code that
//! relies on more then fails here, as it might on hardware.

use super::function::*;
use crate::float::Float;
use std::f64::consts::TAU;

/// Within 1 ULP: the wrong neighbour is taken for about a third of the results. Near a tie it is
/// not, because the manuals also promise that one Newton-Raphson step rounds a reciprocal right.
fn single(exact: f64) -> f32 {
    const LOST_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    let best = exact as f32;
    let twentieths = ((exact.to_bits() % (1 << LOST_BITS)) * 20) >> LOST_BITS;
    match twentieths {
        _ if !best.is_normal() || best.to_bits() & 2 != 0 => best,
        3..9 => f32::from_bits(best.to_bits() + 1),
        11..17 => f32::from_bits(best.to_bits() - 1),
        _ => best,
    }
}

/// Within 2^29 ULP. Results that are all but exact stay so, for the same reason.
fn double(best: f64) -> f64 {
    let lost = best.to_bits() % (1 << 28);
    if best.is_normal() && lost > 16 {
        f64::from_bits(best.to_bits() - lost)
    } else {
        best
    }
}

fn degrade<T: Float>(exact: f64) -> T {
    T::narrow(match T::KIND.bits() {
        16 => exact,
        32 => single(exact).into(),
        _ => double(exact),
    })
}

/// In single precision these flush denormals in every mode.
fn flushing<T: Float>(value: T, function: impl Fn(f64) -> f64) -> T {
    let flush = |value: T| {
        if T::KIND.bits() == 32 {
            value.flushed()
        } else {
            value
        }
    };
    match function(flush(value).wide()) {
        result if result.is_nan() && !value.nan() => T::decode(T::NAN),
        result => flush(degrade(result)),
    }
}

/// The sine of `turns` whole turns and `quarters` quarter turns.
fn sine<T: Float>(turns: T, quarters: f64) -> T {
    if turns.magnitude() == T::INFINITY {
        return T::decode(T::NAN);
    }
    if turns.magnitude() == 0 && quarters == 0.0 {
        return turns;
    }
    // Reduced exactly, so that the zeros are exact.
    let fraction = turns.wide() % 1.0;
    let nearest_quarter = (4.0 * fraction).round();
    let angle = (fraction - nearest_quarter / 4.0) * TAU;
    degrade(match (nearest_quarter + quarters).rem_euclid(4.0) as u8 {
        0 => angle.sin(),
        1 => angle.cos(),
        2 => 0.0 - angle.sin(),
        _ => -angle.cos(),
    })
}

pub fn function<T: Float>(stem: &str) -> Option<Function> {
    Some(match stem {
        "rcp" | "rcp_iflag" => exact(|a: T| flushing(a, f64::recip)),
        "sqrt" => exact(|a: T| flushing(a, f64::sqrt)),
        "rsq" => exact(|a: T| flushing(a, |a| a.sqrt().recip())),
        "exp" => exact(|a: T| flushing(a, f64::exp2)),
        "log" => exact(|a: T| flushing(a, f64::log2)),
        "sin" => exact(|a: T| sine(a, 0.0)),
        "cos" => exact(|a: T| sine(a, 1.0)),
        _ => return None,
    })
}
