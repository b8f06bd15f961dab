//! The floats of 8, 6 and 4 bits, each held in the low bits of an `I32`.

use super::{
    Rounding, canonical_nan, magnitude,
    small_float::{Fields, Format},
};
use crate::builder::Val;
use strum::EnumString;

#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tiny {
    /// It has a NaN, but no infinity.
    E4m3,
    /// The upper half of an `f16`.
    E5m2,
    /// This and the following have neither.
    E2m3,
    E3m2,
    E2m1,
}

const NAN: i64 = 0x7f;

impl Tiny {
    /// The layout, and the greatest finite number.
    fn properties(self) -> (Fields, f32) {
        let (exponent, fraction, greatest) = match self {
            Tiny::E4m3 => (4, 3, 448.0),
            Tiny::E5m2 => (5, 2, 57344.0),
            Tiny::E2m3 => (2, 3, 7.5),
            Tiny::E3m2 => (3, 2, 28.0),
            Tiny::E2m1 => (2, 1, 6.0),
        };
        (Fields { exponent, fraction }, greatest)
    }

    pub fn has_nan(self) -> bool {
        matches!(self, Tiny::E4m3 | Tiny::E5m2)
    }

    /// Higher bits are ignored.
    pub fn widen(self, x: Val<'_>) -> Val<'_> {
        if self == Tiny::E5m2 {
            return Format::Half.widen((x & 0xff) << 8);
        }
        let fields = self.properties().0;
        let sign = fields.exponent + fields.fraction;
        let size = x & ((1 << sign) - 1);
        let number = (fields.decode(size) | x >> sign << 31).float();
        let is_nan = x.builder.pred(self.has_nan()) & size.equals(NAN);
        number.unless(is_nan, canonical_nan(x.builder))
    }

    /// Rounds an `F32` to the nearest finite number. Without a NaN, the greatest stands for one.
    pub fn narrow(self, x: Val<'_>) -> Val<'_> {
        let (fields, greatest) = self.properties();
        let size = fields.encode(magnitude(x).min(i64::from(greatest.to_bits())));
        let sign = 1 << (fields.exponent + fields.fraction);
        (size | x.sign_bit().select(size.literal(sign), 0)).unless(x.is_nan(), sign - 1)
    }
}

const INFINITY: i64 = 0x7f80_0000;
/// The least `ue8m0`, 2^-127, as an `F32`.
const LEAST_POWER: i64 = 0x40_0000;

/// An `F32`'s size as a `ue8m0`: a bare exponent, of which the highest is NaN.
pub fn to_power(x: Val<'_>, rounding: Rounding, saturates: bool) -> Val<'_> {
    let size = magnitude(x);
    let rounds_up = x.builder.pred(rounding == Rounding::Up) & size.above(LEAST_POWER);
    let finite = size.min(INFINITY);
    let exponent = finite.unless(rounds_up, finite + 0x7f_ffff) >> 23;
    exponent.unless(
        x.builder.pred(saturates) & size.at_most(INFINITY),
        exponent.min(0xfe),
    )
}

/// The reverse of [`to_power`]. Higher bits are ignored.
pub fn from_power(exponent: Val<'_>) -> Val<'_> {
    let bits = ((exponent & 0xff) << 23).max(LEAST_POWER);
    bits.float()
        .unless(bits.equals(INFINITY), canonical_nan(bits.builder))
}
