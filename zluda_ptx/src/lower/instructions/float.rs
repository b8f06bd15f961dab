//! Arithmetic on `.f32` and `.f64`.

use super::*;
use crate::math::{self, Rounding, rounded};

/// `min` or `max`, in any of their variants.
#[derive(Clone, Copy)]
pub struct Extreme {
    op: Binary,
    keeps_nan: bool,
    absolute: bool,
    xor_sign: bool,
}

impl Extreme {
    pub fn of<'a>(self, x: Val<'a>, y: Val<'a>) -> Val<'a> {
        let size = |value: Val<'a>| if self.absolute { value.abs() } else { value };
        let mut result = size(x).binary(self.op, size(y));
        if self.xor_sign {
            result = result.unless(!result.is_nan(), result.with_sign_of(x.bits() ^ y.bits()));
        }
        if self.keeps_nan {
            result.unless(x.is_nan() | y.is_nan(), math::canonical_nan(x.builder))
        } else {
            result
        }
    }
}

impl<'a> Lowerer<'a> {
    /// With `flushes`, an `F32` with subnormals made zero; any other value as it is.
    pub(super) fn flush_if(&mut self, flushes: bool, value: Val<'a>) -> Val<'a> {
        if !flushes || value.ty() != Type::F32 || self.flushed.contains(&value.value) {
            return value;
        }
        let flushed = math::flush(value);
        self.flushed.insert(flushed.value);
        flushed
    }

    /// Computes a result that is proportional to `operands`, and with `flushes` makes it zero if
    /// it is subnormal when rounded to full precision. That shows in twice the result.
    pub(super) fn scalable<const N: usize>(
        &mut self,
        flushes: bool,
        operands: [Val<'a>; N],
        compute: impl Fn([Val<'a>; N]) -> Val<'a>,
    ) -> Val<'a> {
        let result = compute(operands);
        if !flushes || result.ty() != Type::F32 {
            return result;
        }
        let tiny = compute(operands.map(|x| x + x))
            .abs()
            .below(math::power_of_two(-125));
        let flushed = result.unless(tiny, result * 0.0);
        self.flushed.insert(flushed.value);
        flushed
    }

    pub(super) fn float_sources<const N: usize>(
        &mut self,
        ty: Scalar,
        flushes: bool,
    ) -> Result<[Val<'a>; N]> {
        Ok(self
            .sources([ty; N])?
            .map(|value| self.flush_if(flushes, value)))
    }

    pub(super) fn take_extreme(&mut self, ty: Scalar) -> Extreme {
        let op = if self.instruction().opcode == "min" {
            Binary::FMin
        } else {
            Binary::FMax
        };
        let mut flag = |word| ty != Scalar::F64 && self.flag(word);
        Extreme {
            op,
            keeps_nan: flag("NaN"),
            absolute: flag("abs"),
            xor_sign: flag("xorsign"),
        }
    }

    pub(super) fn float(&mut self, ty: Scalar) -> Result<()> {
        let (opcode, flushes) = (self.instruction().opcode, self.flag("ftz"));
        if let Some(precision) = self.take_any(&["approx", "full"]) {
            return self.approximate(ty, flushes, precision == "full");
        }
        let rounding = self.take().unwrap_or(Rounding::Nearest);
        let result = match opcode {
            "add" | "sub" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                match self.fused_operands([x, y], |value| -value) {
                    Some([x, y, z]) => self.scalable(flushes, [x, z], |[x, z]| x.fma(y, z)),
                    None if opcode == "add" => self.flush_if(flushes, rounded::add(x, y, rounding)),
                    None => self.flush_if(flushes, rounded::subtract(x, y, rounding)),
                }
            }
            "mul" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                self.keep_factors([x, y]);
                self.scalable(flushes, [y], |[y]| rounded::multiply(x, y, rounding))
            }
            "div" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                self.scalable(flushes, [x], |[x]| rounded::divide(x, y, rounding))
            }
            "fma" | "mad" => {
                let [x, y, z] = self.float_sources(ty, flushes)?;
                self.scalable(flushes, [x, z], |[x, z]| rounded::fma(x, y, z, rounding))
            }
            "copysign" => {
                let [sign, size] = self.sources([ty; 2])?;
                size.with_sign_of(sign)
            }
            "min" | "max" if self.instruction().operands.len() == 4 => {
                let ([x, y, z], extreme) =
                    (self.float_sources(ty, flushes)?, self.take_extreme(ty));
                extreme.of(extreme.of(x, y), z)
            }
            "min" | "max" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                self.take_extreme(ty).of(x, y)
            }
            _ => {
                let [x] = self.float_sources(ty, flushes)?;
                match opcode {
                    "abs" => x.abs(),
                    "neg" => -x,
                    "sqrt" => rounded::sqrt(x, rounding),
                    "rcp" => self.scalable(flushes, [x.literal(1.0)], |[one]| {
                        rounded::divide(one, x, rounding)
                    }),
                    "testp" => return self.classify(x),
                    _ => return self.unsupported(),
                }
            }
        };

        let result = if self.flag("sat") {
            math::saturate(result)
        } else {
            result
        };
        self.result(ty, result)
    }

    fn classify(&mut self, x: Val<'a>) -> Result<()> {
        let subnormal = math::is_tiny(x) & (x.bits() << 1).differs(0);
        let holds = match self.require_any(&[
            "finite",
            "infinite",
            "number",
            "notanumber",
            "normal",
            "subnormal",
        ])? {
            "finite" => x.is_finite(),
            "infinite" => x.abs().equals(f64::INFINITY),
            "number" => !x.is_nan(),
            "notanumber" => x.is_nan(),
            "normal" => x.is_finite() & !subnormal,
            _ => subnormal,
        };
        self.result(Scalar::Pred, holds)
    }
}
