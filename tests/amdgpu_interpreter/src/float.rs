//! Half, single and double precision behind one trait, and rounding in every direction.

use crate::instructions::Value;
use half::f16;
use rustc_apfloat::{
    Float as _, FloatConvert, Status,
    ieee::{Double, Half, Quad, Single},
};
use std::arch::asm;

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    Nearest,
    Up,
    Down,
    Zero,
}

impl Round {
    fn soft(self) -> rustc_apfloat::Round {
        match self {
            Round::Nearest => rustc_apfloat::Round::NearestTiesToEven,
            Round::Up => rustc_apfloat::Round::TowardPositive,
            Round::Down => rustc_apfloat::Round::TowardNegative,
            Round::Zero => rustc_apfloat::Round::TowardZero,
        }
    }
}

/// Sums and products of narrower floats are computed as doubles, which rounds them no differently.
pub trait Float: Value {
    const FRACTION_BITS: u32;
    const SIGN: u64 = 1 << (Self::KIND.bits() - 1);
    const SMALLEST_NORMAL: u64 = 1 << Self::FRACTION_BITS;
    const INFINITY: u64 = Self::SIGN - Self::SMALLEST_NORMAL;
    const QUIET: u64 = Self::SMALLEST_NORMAL / 2;
    /// What an invalid operation gives.
    const NAN: u64 = Self::SIGN | Self::INFINITY | Self::QUIET;
    const BIAS: i32 = (Self::INFINITY >> (Self::FRACTION_BITS + 1)) as i32;

    fn wide(self) -> f64;
    fn narrow(value: f64) -> Self;
    fn narrow_softly(value: Quad, round: Round) -> Self;

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        Self::narrow(self.wide().mul_add(b.wide(), c.wide()))
    }

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.encode() & !Self::SIGN
    }

    #[inline(always)]
    fn negative(self) -> bool {
        self.encode() & Self::SIGN != 0
    }

    /// As stored, with its bias.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.magnitude() >> Self::FRACTION_BITS) as i32
    }

    #[inline(always)]
    fn nan(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    #[inline(always)]
    fn signalling(self) -> bool {
        self.nan() && self.encode() & Self::QUIET == 0
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::decode(self.encode() | Self::QUIET)
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        match self.exponent() {
            0 => Self::decode(self.encode() & Self::SIGN),
            _ => self,
        }
    }
}

fn convert<From: FloatConvert<To>, To: rustc_apfloat::Float>(value: From, round: Round) -> To {
    value.convert_r(round.soft(), &mut false).value
}

impl Float for f16 {
    const FRACTION_BITS: u32 = 10;

    fn wide(self) -> f64 {
        self.to_f32_const().into()
    }

    /// Rounds to an odd single first, so that the second rounding sees whether anything was lost.
    fn narrow(value: f64) -> Self {
        let single = value as f32;
        let mut bits = single.to_bits();
        if single.is_finite() && f64::from(single) != value {
            bits = (bits - u32::from(f64::from(single).abs() > value.abs())) | 1;
        }
        f16::from_f32_const(f32::from_bits(bits))
    }

    fn narrow_softly(value: Quad, round: Round) -> Self {
        Self::decode(convert::<_, Half>(value, round).to_bits() as u64)
    }
}

impl Float for f32 {
    const FRACTION_BITS: u32 = 23;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }

    fn narrow_softly(value: Quad, round: Round) -> Self {
        Self::decode(convert::<_, Single>(value, round).to_bits() as u64)
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        self.mul_add(b, c)
    }
}

impl Float for f64 {
    const FRACTION_BITS: u32 = 52;

    #[inline(always)]
    fn wide(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }

    fn narrow_softly(value: Quad, round: Round) -> Self {
        Self::decode(convert::<_, Double>(value, round).to_bits() as u64)
    }
}

/// `(a * b + c) * 2^scale`, in software.
pub fn fused<T: Float>([a, b, c]: [f64; 3], scale: i32, round: Round) -> T {
    if [a, b, c].iter().any(|value| !value.is_finite()) {
        return T::narrow(a.mul_add(b, c));
    }
    let quad = |value: f64| convert::<_, Quad>(Double::from_bits(value.to_bits().into()), round);
    // Rounding twice in one direction is the same as once. So is rounding to odd, then to nearest.
    let first = if round == Round::Nearest {
        Round::Zero
    } else {
        round
    };
    let sum = quad(a).mul_add_r(quad(b), quad(c), first.soft());
    let odd = round == Round::Nearest && sum.status.contains(Status::INEXACT);
    let sum = Quad::from_bits(sum.value.to_bits() | u128::from(odd));
    T::narrow_softly(sum.scalbn(scale.clamp(-4096, 4096)), round)
}

/// `a * b * 2^scale`, in software.
pub fn product<T: Float>(a: f64, b: f64, scale: i32, round: Round) -> T {
    let zero = 0f64.copysign(a.signum() * b.signum());
    fused([a, b, zero], scale, round)
}

pub fn rounded<T: Float>(value: f64, round: Round) -> T {
    product(value, 1.0, 0, round)
}

/// `value * 2^scale`, rounded to nearest.
pub fn scaled<T: Float>(value: T, scale: i32) -> T {
    match scale {
        -800..=800 => T::narrow(value.wide() * f64::from_bits(((1023 + scale) as u64) << 52)),
        _ => product(value.wide(), 1.0, scale, Round::Nearest),
    }
}

/// The lesser or the greater. -0 is below +0, and a quiet NaN gives way to a number.
#[inline(always)]
pub fn extreme<T: Float>(a: T, b: T, greater: bool, ieee: bool) -> T {
    let below = a.wide() < b.wide() || a.wide() == b.wide() && a.negative();
    if ieee && a.signalling() {
        a.quieted()
    } else if ieee && b.signalling() {
        b.quieted()
    } else if b.nan() || !a.nan() && below != greater {
        a
    } else {
        b
    }
}

/// While it lives the processor rounds to nearest and keeps denormals, whatever mode the thread
/// inherited from the program under test.
pub struct DefaultHostMode(u32);

impl DefaultHostMode {
    pub fn enter() -> Self {
        let (mut before, default) = (0u32, 0x1f80u32);
        // SAFETY: both operands are words, and the new mode is the one that Rust assumes.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut before, in(reg) &raw const default)
        };
        Self(before)
    }
}

impl Drop for DefaultHostMode {
    fn drop(&mut self) {
        // SAFETY: this is the mode that the caller had.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const self.0) }
    }
}
