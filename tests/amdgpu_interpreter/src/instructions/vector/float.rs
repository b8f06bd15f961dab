//! Float operations whose results the manuals fix exactly.

use super::{approximate, division, function::*};
use crate::{
    float::{Float, Round, extreme, fused, product, scaled},
    wave::Mode,
};
use half::f16;

#[inline(always)]
fn min<T: Float>(a: T, b: T, mode: Mode) -> T {
    extreme(a, b, false, mode.ieee())
}

#[inline(always)]
fn max<T: Float>(a: T, b: T, mode: Mode) -> T {
    extreme(a, b, true, mode.ieee())
}

fn median<T: Float>(a: T, b: T, c: T, mode: Mode) -> T {
    let greatest = max(max(a, b, mode), c, mode).wide();
    if a.nan() || b.nan() || c.nan() {
        min(min(a, b, mode), c, mode)
    } else if greatest == a.wide() {
        max(b, c, mode)
    } else if greatest == b.wide() {
        max(a, c, mode)
    } else {
        max(a, b, mode)
    }
}

/// The significand in [0.5, 1) and the exponent, as C's `frexp` gives them.
fn take_apart<T: Float>(value: T) -> (T, i32) {
    if value.magnitude() == 0 || value.magnitude() >= T::INFINITY {
        return (value, 0);
    }
    let lift = if value.exponent() == 0 {
        T::FRACTION_BITS as i32
    } else {
        0
    };
    let exponent = scaled(value, lift).exponent() - lift - T::BIAS + 1;
    (scaled(value, -exponent), exponent)
}

/// The bit of `v_cmp_class`'s mask that stands for a value.
#[inline(always)]
fn class<T: Float>(value: T) -> u32 {
    if value.nan() {
        return u32::from(!value.signalling());
    }
    let size =
        [1, T::SMALLEST_NORMAL, T::INFINITY].map(|least| u32::from(value.magnitude() >= least));
    let size = size[0] + size[1] + size[2];
    if value.negative() { 5 - size } else { 6 + size }
}

fn comparison<T: Float, Classes: Value>(stem: &str) -> Option<Function> {
    use std::cmp::Ordering::{Equal, Greater, Less};

    /// Bits 0 to 3 of `HOLDS` say whether it holds if less, equal, greater and unordered.
    fn holding<T: Float, const HOLDS: u8>() -> Function {
        exact(|a: T, b: T| match a.wide().partial_cmp(&b.wide()) {
            Some(Less) => HOLDS & 1 != 0,
            Some(Equal) => HOLDS & 2 != 0,
            Some(Greater) => HOLDS & 4 != 0,
            None => HOLDS & 8 != 0,
        })
    }
    Some(
        match stem.strip_prefix("cmp_").or(stem.strip_prefix("cmpx_"))? {
            "lt" => holding::<T, 0b0001>(),
            "eq" => holding::<T, 0b0010>(),
            "le" => holding::<T, 0b0011>(),
            "gt" => holding::<T, 0b0100>(),
            "lg" => holding::<T, 0b0101>(),
            "ge" => holding::<T, 0b0110>(),
            "o" => holding::<T, 0b0111>(),
            "u" => holding::<T, 0b1000>(),
            "nge" => holding::<T, 0b1001>(),
            "nlg" => holding::<T, 0b1010>(),
            "ngt" => holding::<T, 0b1011>(),
            "nle" => holding::<T, 0b1100>(),
            "neq" => holding::<T, 0b1101>(),
            "nlt" => holding::<T, 0b1110>(),
            "class" => exact(|a: T, classes: Classes| classes.encode() >> class(a) & 1 != 0)
                .reading_denormals(),
            _ => return None,
        },
    )
}

pub fn fma<T: Float>() -> Function {
    nearest(|a: T, b: T, c: T| a.fma(b, c)).or_directed(|a: T, b: T, c: T, round: Round| {
        fused::<T>([a.wide(), b.wide(), c.wide()], 0, round)
    })
}

/// Rounds to single precision, and then to half.
pub fn fma_to_half() -> Function {
    nearest(|a: f32, b: f32, c: f32| f16::from_f32(a.mul_add(b, c)))
}

/// `E` is the type of an exponent, and of a set of classes.
fn of_type<T: Float, E: Value + Into<i32>>(stem: &str) -> Option<Function> {
    Some(match stem {
        "add" => nearest(|a: T, b: T| T::narrow(a.wide() + b.wide())).or_directed(
            |a: T, b: T, round: Round| fused::<T>([a.wide(), 1.0, b.wide()], 0, round),
        ),
        "sub" => nearest(|a: T, b: T| T::narrow(a.wide() - b.wide())).or_directed(
            |a: T, b: T, round: Round| fused::<T>([b.wide(), -1.0, a.wide()], 0, round),
        ),
        "subrev" => nearest(|a: T, b: T| T::narrow(b.wide() - a.wide())).or_directed(
            |a: T, b: T, round: Round| fused::<T>([a.wide(), -1.0, b.wide()], 0, round),
        ),
        "mul" => nearest(|a: T, b: T| T::narrow(a.wide() * b.wide()))
            .or_directed(|a: T, b: T, round: Round| product::<T>(a.wide(), b.wide(), 0, round)),
        // The text of the forms with a constant has the sources in the usual order.
        "fma" | "fmaak" | "fmamk" | "fma_legacy"
            if stem != "fma_legacy" || T::KIND.bits() == 16 =>
        {
            fma::<T>()
        }
        "fmac" => fma::<T>().accumulating(),
        "ldexp" => nearest(|a: T, scale: E| scaled(a, scale.into())).or_directed(
            |a: T, scale: E, round: Round| product::<T>(a.wide(), 1.0, scale.into(), round),
        ),
        "frexp_mant" => exact(|a: T| take_apart(a).0),
        "frexp_exp_i32" | "frexp_exp_i16" => exact(|a: T| E::decode(take_apart(a).1 as u64)),

        "trunc" => exact(|a: T| T::narrow(a.wide().trunc())),
        "ceil" => exact(|a: T| T::narrow(a.wide().ceil())),
        "floor" => exact(|a: T| T::narrow(a.wide().floor())),
        "rndne" => exact(|a: T| T::narrow(a.wide().round_ties_even())),
        "fract" => nearest(|a: T| match T::narrow(a.wide() - a.wide().floor()) {
            one if one.wide() == 1.0 => T::decode(one.encode() - 1),
            fraction => fraction,
        }),

        "min" => exact(min::<T>),
        "max" => exact(max::<T>),
        "min3" => exact(|a: T, b: T, c: T, mode: Mode| min(min(a, b, mode), c, mode)),
        "max3" => exact(|a: T, b: T, c: T, mode: Mode| max(max(a, b, mode), c, mode)),
        "minmax" => exact(|a: T, b: T, c: T, mode: Mode| max(min(a, b, mode), c, mode)),
        "maxmin" => exact(|a: T, b: T, c: T, mode: Mode| min(max(a, b, mode), c, mode)),
        "med3" => exact(median::<T>),
        _ => (comparison::<T, E>(stem).or_else(|| division::function::<T>(stem)))
            .or_else(|| approximate::function::<T>(stem))?,
    })
}

fn dot_of_halves() -> Function {
    nearest(|a: Packed, b: Packed, c: f32| {
        let half = |word: Packed, first: u32| f16::from_bits((word.0 >> first) as u16).to_f32();
        c + half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16)
    })
}

pub fn function(name: &str) -> Option<Function> {
    match name.rsplit_once('_')? {
        ("dot2_f32", "f16") => Some(dot_of_halves()),
        ("dot2acc_f32" | "dot2c_f32", "f16") => Some(dot_of_halves().accumulating()),
        (stem, "f16") => of_type::<f16, i16>(stem),
        (stem, "f32") => of_type::<f32, i32>(stem),
        (stem, "f64") => of_type::<f64, i32>(stem),
        _ => None,
    }
}
