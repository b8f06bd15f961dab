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

/// How an instruction rounds and flushes. Its operands have been flushed already.
#[derive(Clone, Copy)]
pub struct Mode {
    pub rounding: Rounding,
    pub flushes: bool,
}

impl Mode {
    fn has_primitive(self) -> bool {
        self.flushes && self.rounding == Rounding::Nearest
    }

    /// Computes a result that is proportional to `operands`.
    fn apply<'a, const N: usize>(
        self,
        operands: [Val<'a>; N],
        compute: impl Fn([Val<'a>; N]) -> Val<'a>,
    ) -> Val<'a> {
        if self.flushes {
            math::flush_rounded(operands, compute)
        } else {
            compute(operands)
        }
    }

    fn sum<'a>(self, x: Val<'a>, y: Val<'a>, subtracts: bool) -> Val<'a> {
        match (self.has_primitive(), subtracts) {
            (true, _) => x.flushed_fma(1.0, if subtracts { -y } else { y }),
            (false, false) => rounded::add(x, y, self.rounding).flush_if(self.flushes),
            (false, true) => rounded::subtract(x, y, self.rounding).flush_if(self.flushes),
        }
    }

    pub fn product<'a>(self, x: Val<'a>, y: Val<'a>) -> Val<'a> {
        if self.has_primitive() {
            return x.flushed_fma(y, -0.0);
        }
        self.apply([y], |[y]| rounded::multiply(x, y, self.rounding))
    }

    fn quotient<'a>(self, x: Val<'a>, y: Val<'a>) -> Val<'a> {
        self.apply([x], |[x]| rounded::divide(x, y, self.rounding))
    }

    fn fma<'a>(self, x: Val<'a>, y: Val<'a>, z: Val<'a>) -> Val<'a> {
        if self.has_primitive() {
            return x.flushed_fma(y, z);
        }
        self.apply([y, z], |[y, z]| rounded::fma(x, y, z, self.rounding))
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn float_sources<const N: usize>(
        &mut self,
        ty: Scalar,
        flushes: bool,
    ) -> Result<[Val<'a>; N]> {
        Ok(self.sources([ty; N])?.map(|value| value.flush_if(flushes)))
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
        let mode = Mode {
            rounding,
            flushes: flushes && ty == Scalar::F32,
        };
        let result = match opcode {
            "add" | "sub" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                match self.fused_operands([x, y], |value| -value) {
                    Some([x, y, z]) => mode.fma(x, y, z),
                    None => mode.sum(x, y, opcode == "sub"),
                }
            }
            "mul" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                self.keep_factors([x, y]);
                mode.product(x, y)
            }
            "div" => {
                let [x, y] = self.float_sources(ty, flushes)?;
                mode.quotient(x, y)
            }
            "fma" | "mad" => {
                let [x, y, z] = self.float_sources(ty, flushes)?;
                mode.fma(x, y, z)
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
                    "rcp" => mode.quotient(x.literal(1.0), x),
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
