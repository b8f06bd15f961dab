//! Arithmetic on the integer parts of floats. It is exact in every rounding mode, and relies on
//! neither a fused multiply-add, nor the target's handling of subnormals, nor any `F64` arithmetic.

mod conversions;
mod products;
mod quotients;

pub use conversions::{from_integer, resize, round, to_integer};
pub use products::{fma, multiply};
pub use quotients::{divide, sqrt};

use super::{Layout, Rounding, magnitude};
use crate::{builder::Val, ir::*};

/// A finite number: `significand * 2^(exponent - 52)`.
#[derive(Clone, Copy)]
struct Parts<'b> {
    negative: Val<'b>,
    exponent: Val<'b>,
    significand: Val<'b>,
}

/// Far below any number's exponent.
const EXPONENT_OF_ZERO: i64 = -10_000;

fn fields(x: Val<'_>) -> Parts<'_> {
    let Layout {
        fraction_bits,
        bias,
    } = Layout::of(x.ty());
    let bits = magnitude(x).wide();
    let biased = (bits >> fraction_bits).low().max(1);
    Parts {
        negative: x.sign_bit(),
        exponent: biased + (52 - fraction_bits - bias),
        significand: bits - ((biased - 1).wide() << fraction_bits),
    }
}

/// The parts with bit 52 of the significand set, unless the number is zero.
fn unpack(x: Val<'_>) -> Parts<'_> {
    let parts = fields(x);
    let shift = parts.significand.leading_zeros() - 11;
    Parts {
        exponent: (parts.exponent - shift).unless(is_zero(x), EXPONENT_OF_ZERO),
        significand: parts.significand << shift.wide(),
        ..parts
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
    with_sign(ty, negative, size)
}

/// The float with this sign, and this `I64` as its other bits.
fn with_sign<'b>(ty: Type, negative: Val<'b>, size: Val<'b>) -> Val<'b> {
    (size | negative.wide() << (i64::from(ty.bits()) - 1))
        .resize(ty.as_int(), false)
        .float()
}

fn is_zero(x: Val<'_>) -> Val<'_> {
    magnitude(x).equals(0)
}

fn is_finite(x: Val<'_>) -> Val<'_> {
    magnitude(x).below(Layout::of(x.ty()).infinity())
}

fn is_nan(x: Val<'_>) -> Val<'_> {
    magnitude(x).above(Layout::of(x.ty()).infinity())
}

fn quiet_bit(ty: Type) -> i64 {
    1 << (Layout::of(ty).fraction_bits - 1)
}

/// `result`, unless the operand is a NaN, which passes through.
fn unless_nan<'b>(result: Val<'b>, operand: Val<'b>) -> Val<'b> {
    let quiet = operand.bits() | quiet_bit(operand.ty());
    result.unless(is_nan(operand), quiet.float())
}

/// Gives `ordinary()` if the operands are `usual`. Otherwise the result must be zero, infinite or
/// NaN, and `operation` finds which from `F32` stand-ins.
fn unless_special<'b, const N: usize>(
    usual: Val<'b>,
    operands: [Val<'b>; N],
    operation: impl Fn([Val<'b>; N]) -> Val<'b>,
    ordinary: impl Fn() -> Val<'b>,
) -> Val<'b> {
    let (b, ty) = (usual.builder, operands[0].ty());
    let stand_in = |x: Val<'b>| {
        let [one, infinity] = [1.0, f32::INFINITY].map(|size| b.i64(size.to_bits().into()));
        let size = is_finite(x).select(one, infinity).unless(is_zero(x), 0);
        with_sign(Type::F32, x.sign_bit(), size)
    };
    b.choose(usual, |usual| {
        if usual {
            return ordinary();
        }
        let single = operation(operands.map(stand_in));
        let invalid = is_nan(single);
        let size = b
            .i64(Layout::of(ty).infinity() as u64)
            .unless(is_zero(single), 0);
        let size = size.unless(invalid, size | quiet_bit(ty));
        let result = with_sign(ty, single.sign_bit() | invalid, size);
        operands.into_iter().rev().fold(result, unless_nan)
    })
}

/// Rounds to nearest.
pub fn add<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let ordinary = || {
        let swapped = magnitude(x).below(magnitude(y));
        let [large, small] = [x.unless(swapped, y), y.unless(swapped, x)].map(fields);
        let gap = (large.exponent - small.exponent).min(63).wide();
        let addend = small.significand << 9;
        let addend = addend >> gap | (addend << 1 << (gap ^ 63)).differs(0).wide();
        let opposite = large.negative ^ small.negative;
        let sum = (large.significand << 9) + addend.unless(opposite, -addend);
        let negative = large.negative & !(opposite & sum.equals(0));
        pack(x.ty(), negative, large.exponent + 1, sum, Rounding::Nearest)
    };
    let finite = is_finite(x) & is_finite(y);
    unless_special(finite, [x, y], |[x, y]| x + y, ordinary)
}

pub fn compare<'b>(op: Compare, x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let rank = |x: Val<'b>| magnitude(x).unless(x.sign_bit(), -magnitude(x));
    let on_ranks = match op {
        Compare::FLt => Compare::LtS,
        Compare::FLe => Compare::LeS,
        _ => Compare::Eq,
    };
    rank(x).compare(on_ranks, rank(y)) & !is_nan(x) & !is_nan(y)
}
