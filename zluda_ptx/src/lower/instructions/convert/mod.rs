//! `cvt`.

mod tiny;

use super::{
    integer::{clamp, saturate},
    *,
};
use crate::math::{
    self, Rounding, rounded,
    small_float::{Format, drop_bits},
};

/// The modifiers of a conversion.
struct Conversion {
    to: Scalar,
    from: Scalar,
    rounding: Rounding,
    /// Rounding to a whole number.
    integral: Option<Unary>,
    flushes: bool,
    saturates: bool,
    relu: bool,
    /// `.satfinite`
    stays_finite: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn convert(&mut self) -> Result<()> {
        if self.flag("pack") {
            return self.convert_and_pack();
        }
        let is_type =
            |name: &&str| name.parse::<Scalar>().is_ok() || tiny::Pair::named(name).is_some();
        let first_type = self.modifiers.iter().copied().find(is_type);
        match (
            self.take_with(tiny::Pair::named),
            first_type.and_then(tiny::Pair::named),
        ) {
            (_, Some(to)) => return self.convert_to_tiny(to),
            (Some(from), _) => return self.convert_from_tiny(from),
            _ => {}
        }
        // A type that we do not know leaves the other one alone.
        if self
            .modifiers
            .iter()
            .filter(|text| text.parse::<Scalar>().is_ok())
            .count()
            < 2
        {
            return self.unsupported();
        }
        let conversion = Conversion {
            to: self.take_type()?,
            from: self.take_type()?,
            rounding: self.take().unwrap_or(Rounding::Nearest),
            integral: self.take_with(|text| match text {
                "rni" => Some(Unary::RoundEven),
                "rzi" => Some(Unary::Trunc),
                "rmi" => Some(Unary::Floor),
                "rpi" => Some(Unary::Ceil),
                _ => None,
            }),
            flushes: self.flag("ftz"),
            saturates: self.flag("sat"),
            relu: self.flag("relu"),
            stays_finite: self.flag("satfinite"),
        };
        let Conversion { to, from, .. } = conversion;
        let ties_away = to == Scalar::Tf32 && self.flag("rna");
        self.no_modifiers_left()?;
        let result = match (to, from) {
            (Scalar::Pred, _)
            | (_, Scalar::Pred | Scalar::F16x2 | Scalar::Bf16x2 | Scalar::Tf32) => {
                return self.unsupported();
            }
            _ if to.is_integer() && from.is_integer() => {
                conversion.between_integers(self.sources([from])?[0])
            }
            _ if to.is_integer() => {
                let [x] = self.sources([from])?;
                conversion.to_integer(self.float_operand(&conversion, x))
            }
            (Scalar::Tf32, Scalar::F32) => conversion.to_tf32(self.sources([from])?[0], ties_away),
            (Scalar::Tf32, _) => return self.unsupported(),
            (Scalar::F16x2 | Scalar::Bf16x2, _) => {
                let [high, low] = self.sources([from; 2])?;
                self.convert_to_float(&conversion, high) << 16
                    | self.convert_to_float(&conversion, low)
            }
            _ => {
                let [x] = self.sources([from])?;
                self.convert_to_float(&conversion, x)
            }
        };
        self.result(to, result)
    }

    /// A floating-point operand as an `F32` or `F64`.
    fn float_operand(&mut self, conversion: &Conversion, x: Val<'a>) -> Val<'a> {
        let Conversion {
            to, from, flushes, ..
        } = *conversion;
        match Format::of(from) {
            Some(Format::Half) if to == Scalar::F64 => {
                // A NaN keeps its bits on the way to a double.
                let nan = ((x & 0x8000) << 16 | x << 13 | 0x7f80_0000).float();
                Format::Half
                    .widen(x)
                    .unless((x & 0x7fff).above(0x7c00), nan)
            }
            Some(Format::Half) => Format::Half.widen(x),
            Some(format) => format.widen(x).flush_if(flushes),
            // NVIDIA ignores `.ftz` on the way to `f16`.
            None => x.flush_if(flushes && Format::of(to) != Some(Format::Half)),
        }
    }

    fn convert_to_float(&mut self, conversion: &Conversion, x: Val<'a>) -> Val<'a> {
        let &Conversion {
            to,
            from,
            rounding,
            integral,
            flushes,
            saturates,
            relu,
            stays_finite,
        } = conversion;
        let format = Format::of(to);
        // A small format is reached through `F32`, whose last bit notes what was dropped.
        let (ty, first_rounding) = if format.is_some() {
            (Type::F32, Rounding::Odd)
        } else {
            (to.ir(), rounding)
        };
        let mut value = if from.is_integer() {
            rounded::from_integer(x, from.is_signed(), ty, first_rounding)
        } else {
            let x = self.float_operand(conversion, x);
            rounded::resize(integral.map_or(x, |op| x.unary(op)), ty, first_rounding)
        };
        if flushes && (to, from) == (Scalar::F32, Scalar::F64) {
            value = math::flush_rounded([x], |[x]| rounded::resize(x, ty, rounding));
            value = value.unless(x.is_nan(), x.resize_float(ty));
        }
        if saturates {
            value = math::saturate(value);
        } else if relu {
            value = math::relu(value);
        }
        let Some(format) = format else { return value };
        let narrow = format.narrow(value, rounding);
        if stays_finite {
            return format.limit_to_finite(narrow);
        }
        if from != Scalar::F64 {
            return narrow;
        }
        // Only a double's NaN keeps its sign and leading bits.
        let bits = x.bits().high();
        let nan = match format {
            Format::Half => bits >> 10 & 0x3ff | 0x7e00,
            Format::Brain => bits >> 13 & 0x7f | 0x7fc0,
        };
        narrow.unless(value.is_nan(), bits >> 16 & 0x8000 | nan)
    }

    /// `cvt.pack`: two saturated integers, shifted into a third operand.
    fn convert_and_pack(&mut self) -> Result<()> {
        self.require_any(&["sat"])?;
        let narrow = self.require_any(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
        self.require_any(&["s32"])?;
        let bits: u32 = narrow[1..].parse().unwrap_or(16);
        let field = |x: Val<'a>| clamp(x, bits, narrow.starts_with('s')).extend_from(bits, false);
        let [high, low, rest] = match self.flag("b32") {
            true if bits < 16 => self
                .sources([Scalar::B32; 3])
                .map(|[high, low, rest]| [high, low, rest << i64::from(2 * bits)])?,
            _ => self
                .sources([Scalar::B32; 2])
                .map(|[high, low]| [high, low, high.literal(0)])?,
        };
        self.result(
            Scalar::B32,
            rest | field(high) << i64::from(bits) | field(low),
        )
    }
}

impl Conversion {
    fn to_tf32<'a>(&self, x: Val<'a>, ties_away: bool) -> Val<'a> {
        const UNIT: i64 = 0x2000;
        let x = if self.relu { math::relu(x) } else { x };
        let bits = x.bits();
        let rounded = match self.rounding {
            _ if ties_away => x.is_finite().select(bits + UNIT / 2, bits),
            Rounding::Nearest => (drop_bits(bits, 13) << 13).unless(x.is_nan(), 0x7fff_ffff),
            _ => bits.unless(x.is_nan(), 0x7fff_ffff),
        } & -UNIT;
        // With ties away, NVIDIA takes the unit off a NaN too.
        let overflows = match ties_away {
            true => !rounded.float().is_finite(),
            false => rounded.float().abs().equals(f64::INFINITY),
        };
        rounded.unless(
            x.builder.pred(self.stays_finite) & overflows,
            rounded - UNIT,
        )
    }

    fn between_integers<'a>(&self, x: Val<'a>) -> Val<'a> {
        let Conversion {
            to,
            from,
            saturates,
            ..
        } = *self;
        if !saturates || to == from {
            return x.resize(to.ir(), from.is_signed());
        }
        let wide = x.resize(Type::I64, from.is_signed());
        let wide = if from.is_signed() {
            wide
        } else {
            wide.binary(Binary::MinU, i64::MAX)
        };
        match (to.bits(), to.is_signed()) {
            (64, true) => wide,
            (64, false) => wide.max(0),
            _ => saturate(wide, to),
        }
    }

    fn to_integer<'a>(&self, x: Val<'a>) -> Val<'a> {
        let Conversion {
            to, from, integral, ..
        } = *self;
        let whole = integral
            .filter(|&op| op != Unary::Trunc)
            .map_or(x, |op| x.unary(op));
        let mut result = whole.convert(
            if to.is_signed() {
                Convert::FloatToSigned
            } else {
                Convert::FloatToUnsigned
            },
            to.ir(),
        );
        if to.bits() < 32 {
            result = saturate(result.resize(Type::I64, to.is_signed()), to);
        }
        // Where either type has 64 bits, NaN gives the top bit alone instead of zero.
        if to.bits() == 64 || from.bits() == 64 {
            result.unless(x.is_nan(), 1 << (to.bits() - 1))
        } else {
            result
        }
    }
}
