//! The `.approx` and `.full` instructions. The primitives need not keep subnormals, so without
//! `.ftz` operands are scaled into the normal range.

use super::{float::Mode, *};
use crate::math::{self, Rounding, power_of_two};

impl<'a> Lowerer<'a> {
    pub(super) fn approximate(
        &mut self,
        ty: Scalar,
        flushes: bool,
        full_range: bool,
    ) -> Result<()> {
        let opcode = self.instruction().opcode;
        let result = match (opcode, ty) {
            ("div", Scalar::F32) => {
                let [x, y] = self.float_sources(ty, flushes)?;
                Some(quotient(x, y, flushes, full_range))
            }
            // Whether its operand is zero or subnormal, the result is 1.
            ("ex2" | "cos", Scalar::F32) => approximation(opcode, self.sources([ty])?[0], flushes),
            (_, Scalar::F32) => {
                approximation(opcode, self.float_sources::<1>(ty, flushes)?[0], flushes)
            }
            ("rcp" | "rsqrt", _) if flushes => {
                Some(coarse_double(self.sources([ty])?[0], opcode == "rsqrt"))
            }
            ("rsqrt", _) => Some(inverse_root(self.sources([ty])?[0])),
            _ => None,
        };
        let Some(result) = result else {
            return self.unsupported();
        };
        let result = result.flush_if(flushes && matches!(opcode, "div" | "rcp" | "ex2"));
        self.result(ty, result)
    }
}

/// An approximate function of an `F32`.
pub fn approximation<'a>(opcode: &str, x: Val<'a>, flushes: bool) -> Option<Val<'a>> {
    let scales = x.builder.pred(!flushes);
    let tiny = scales & math::is_tiny(x);
    let scaled = || x.unless(tiny, x * power_of_two(24));
    let adjusted = |op, adjust: fn(Val<'a>) -> Val<'a>| {
        let result = scaled().unary(op);
        result.unless(tiny, adjust(result))
    };
    Some(match opcode {
        "rcp" if flushes => x.unary(Unary::ApproxRcp),
        "rcp" => quotient(x.literal(1.0), x, false, true),
        "sqrt" => adjusted(Unary::ApproxSqrt, |root| root * power_of_two(-12)),
        "rsqrt" => adjusted(Unary::ApproxRsqrt, |root| root * power_of_two(12)),
        "lg2" => adjusted(Unary::ApproxLog2, |logarithm| logarithm - 24.0),
        "ex2" => {
            let underflows = scales & x.below(-126.0);
            let power = x.unless(underflows, x * 0.5).unary(Unary::ApproxExp2);
            power.unless(underflows, power * power)
        }
        "sin" => x.unary(Unary::ApproxSin),
        "cos" => x.unary(Unary::ApproxCos),
        "tanh" => {
            let growth = (x.abs() * (2.0 * std::f64::consts::LOG2_E)).unary(Unary::ApproxExp2);
            let large = (growth + 1.0)
                .unary(Unary::ApproxRcp)
                .fma(-2.0, 1.0)
                .with_sign_of(x);
            // Near zero that formula cancels.
            x.abs()
                .at_least(0.0625)
                .select(large, x * (x * x).fma(-1.0 / 3.0, 1.0))
        }
        _ => return None,
    })
}

fn quotient<'a>(x: Val<'a>, y: Val<'a>, flushes: bool, full_range: bool) -> Val<'a> {
    let b = x.builder;
    let huge = y.abs().above(power_of_two(126));
    let (shrinks, grows) = (
        b.pred(full_range) & huge,
        b.pred(!flushes) & math::is_tiny(y),
    );
    let mode = Mode {
        rounding: Rounding::Nearest,
        flushes,
    };
    let factor = shrinks.select(y.literal(0.25), power_of_two(24));
    let scale = |value: Val<'a>| value.unless(shrinks | grows, mode.product(value, factor));
    let inverse = scale(y).unary(Unary::ApproxRcp);
    // With `flushes`, the product drops a subnormal inverse by itself.
    let inverse = inverse.unless(
        b.pred(!full_range && !flushes) & huge,
        y.literal(0.0).with_sign_of(y),
    );
    mode.product(scale(x), inverse)
}

fn inverse_root(x: Val<'_>) -> Val<'_> {
    let root = x.unary(Unary::Sqrt);
    let inverse = x.literal(1.0) / root;
    // Taking back both roundings leaves hardly more than the last one.
    let error = (-root).fma(inverse, 1.0) + (root.fma(root, -x) * inverse) * (inverse * 0.5);
    (x.above(power_of_two(-900)) & x.is_finite()).select(error.fma(inverse, inverse), inverse)
}

/// `rcp` or `rsqrt` of the upper half of an `F64`, which fits an `F32` but for its exponent.
fn coarse_double(x: Val<'_>, root: bool) -> Val<'_> {
    const INFINITY: i64 = 0x7ff0_0000;
    let word = x.bits().high();
    let (sign, magnitude) = (word & !0x7fff_ffff, word & 0x7fff_ffff);
    let exponent = (magnitude >> 20) - 1023;
    let (kept, removed) = if root {
        (exponent & 1, exponent.shr_signed(1))
    } else {
        (word.literal(0), exponent)
    };
    let reduced = ((kept + 127) << 23 | (word & 0xf_ffff) << 3).float();
    let inverse = reduced.unary(if root {
        Unary::ApproxRsqrt
    } else {
        Unary::ApproxRcp
    });
    let result = (inverse.bits() >> 3) + ((word.literal(1023 - 127) - removed) << 20);
    let result = result.unless(result.below(1 << 20) | magnitude.equals(INFINITY), 0);
    let is_zero = magnitude.below(1 << 20);
    let invalid = magnitude.above(INFINITY) | x.builder.pred(root) & word.below(0) & !is_zero;
    word.literal(0)
        .pack((result.unless(is_zero, INFINITY) | sign).unless(invalid, 0x7fff_ffff))
        .float()
}
