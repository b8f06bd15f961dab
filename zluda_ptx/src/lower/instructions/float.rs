//! Arithmetic on `.f32` and `.f64`.

use super::*;
use crate::{
    builder::Vals,
    math::{self, Rounding, rounded, small_float::Format},
};

/// `min` or `max`, in any of their variants.
#[derive(Clone, Copy)]
pub struct Extreme {
    op: Binary,
    keeps_nan: bool,
    absolute: bool,
    xor_sign: bool,
}

impl Extreme {
    /// The highest bit of `signs` is the exclusive or of the operands' signs, even of a NaN's.
    pub fn of<'a>(self, x: Val<'a>, y: Val<'a>, signs: Val<'a>) -> Val<'a> {
        let size = |value: Val<'a>| if self.absolute { value.abs() } else { value };
        let mut result = size(x).binary(self.op, size(y));
        if self.xor_sign {
            result = result.unless(!result.is_nan(), result.with_sign_of(signs));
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
        if self.flushes && rounded::addend_dominates(x, y, z) {
            return rounded::dominated_fma([x, y, z], self.rounding, true);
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

    /// The operands of a sum or an `fma`. On `f32`, all but the last may name a 16-bit type.
    fn mixed_sources<const N: usize>(&mut self, ty: Scalar, flushes: bool) -> Result<[Val<'a>; N]> {
        let small = |name: &str| {
            name.parse()
                .ok()
                .filter(|small: &Scalar| ty == Scalar::F32 && small.bits() == 16)
        };
        let Some((small, format)) =
            self.take_with(|name| Some((small(name)?, Format::of(small(name)?)?)))
        else {
            return self.float_sources(ty, flushes);
        };
        let types = std::array::from_fn(|index| if index + 1 < N { small } else { ty });
        Ok(self.sources(types)?.map(|x| {
            if x.ty().is_float() {
                x
            } else {
                format.widen(x)
            }
        }))
    }

    /// Arithmetic on `.f32x2`.
    pub(super) fn float_pair(&mut self) -> Result<()> {
        let (opcode, flushes) = (self.instruction().opcode, self.flag("ftz"));
        let mode = Mode {
            rounding: self.take().unwrap_or(Rounding::Nearest),
            flushes,
        };
        self.no_modifiers_left()?;
        let pairs: Vals = match opcode {
            "add" | "sub" | "mul" => self.sources([Scalar::B64; 2])?[..].into(),
            "fma" => self.sources([Scalar::B64; 3])?[..].into(),
            _ => return self.unsupported(),
        };
        let [low, high] = [Val::low, Val::high].map(|half| {
            let x: Vals = pairs
                .iter()
                .map(|&pair| half(pair).float().flush_if(flushes))
                .collect();
            match opcode {
                "mul" => mode.product(x[0], x[1]),
                "fma" => mode.fma(x[0], x[1], x[2]),
                _ => mode.sum(x[0], x[1], opcode == "sub"),
            }
        });
        self.result(Scalar::B64, low.bits().pack(high.bits()))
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
                let [x, y] = self.mixed_sources(ty, flushes)?;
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
                let [x, y, z] = self.mixed_sources(ty, flushes)?;
                mode.fma(x, y, z)
            }
            "copysign" => {
                let [sign, size] = self.sources([ty; 2])?;
                size.with_sign_of(sign)
            }
            "min" | "max" => {
                let operands: Vals = match self.instruction().operands.len() {
                    4 => self.sources([ty; 3])?[..].into(),
                    _ => self.sources([ty; 2])?[..].into(),
                };
                let (extreme, signs) = (
                    self.take_extreme(ty),
                    operands[0].bits() ^ operands[1].bits(),
                );
                let pick = |x, y: &Val<'a>| extreme.of(x, y.flush_if(flushes), signs);
                operands[1..]
                    .iter()
                    .fold(operands[0].flush_if(flushes), pick)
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
