//! The scalar video instructions, on a word, a half or a byte.
//!
//! Since Volta NVIDIA's compiler emulates these, and departs from the manual wherever a comment here
//! says "NVIDIA". Programs were tested against that, so we follow it.

use super::*;

impl<'a> Lowerer<'a> {
    /// The first bit and the length of what a selector picks.
    fn video_part(&self, selector: Option<&str>) -> Result<(u32, u32)> {
        Ok(match selector.map(str::as_bytes) {
            None => (0, 32),
            Some(&[b'b', index @ b'0'..=b'3']) => (u32::from(index - b'0') * 8, 8),
            Some(&[b'h', index @ b'0'..=b'1']) => (u32::from(index - b'0') * 16, 16),
            _ => return self.invalid("a selector does not suit the instruction"),
        })
    }

    /// A source's selected part, as an `I64`.
    fn video_source(&mut self, operand: &Operand<'a>, signed: bool) -> Result<Val<'a>> {
        let (register, selector) = selected(operand);
        let (start, bits) = self.video_part(selector)?;
        let part = self.read(&register, Scalar::B32)? >> i64::from(start);
        Ok(part.extend_from(bits, signed).resize(Type::I64, signed))
    }

    pub(super) fn scalar_video(&mut self, video: &Video) -> Result<()> {
        let [to, x, y, rest @ ..] = &self.instruction().operands[..] else {
            return self.invalid("expected 3 or 4 operands");
        };
        let (x, y) = (
            self.video_source(x, video.signed[1])?,
            self.video_source(y, video.signed[2])?,
        );
        let (to, selector) = selected(to);
        let (start, bits) = self.video_part(selector)?;
        let shifts = matches!(video.name, "vshl" | "vshr");
        let value = match video.apply(x, y) {
            Some(exact) if video.saturates => limit(exact, bits, video.signed[0]),
            Some(exact) => exact,
            None if shifts => {
                let amount = self.take_limit()?(y.low()).wide();
                let op = if video.name == "vshl" {
                    Binary::Shl
                } else {
                    Binary::ShrS
                };
                let exact = x.binary(op, amount);
                // NVIDIA saturates a shift from 34 bits to 32, whatever part it goes to.
                if video.saturates {
                    clamp(exact.extend_from(34, true), 32, video.signed[0])
                } else {
                    exact
                }
            }
            None => return self.unsupported(),
        };
        let result = match (self.take_any(&["add", "min", "max"]), selector, rest) {
            (None, None, []) => value.low(),
            (None, Some(_), [rest]) => {
                // NVIDIA fills the upper half with the result's own upper half.
                let part = if bits == 16 {
                    value.low() >> i64::from(start)
                } else {
                    value.low()
                };
                merge(self.read(rest, Scalar::B32)?, part, start, bits)
            }
            (Some(second), None, [other]) => {
                // NVIDIA compares these results as sign-extended words.
                let wraps = matches!(video.name, "vadd" | "vsub") || shifts && video.saturates;
                let value = if wraps {
                    value.extend_from(32, true)
                } else {
                    value
                };
                let signed = video.signed[usize::from(video.name == "vset")];
                let op = match (second, signed) {
                    ("add", _) => Binary::Add,
                    ("min", true) => Binary::MinS,
                    ("min", false) => Binary::MinU,
                    (_, true) => Binary::MaxS,
                    (_, false) => Binary::MaxU,
                };
                value.binary(op, self.video_source(other, signed)?).low()
            }
            _ => return self.invalid("the operands do not suit the modifiers"),
        };
        self.write(&to, Scalar::B32, result)
    }

    /// `vmad`
    pub(super) fn video_product(&mut self, video: &Video) -> Result<()> {
        let [_, sources @ ..] = self.operands::<4>()?;
        let [(x, minus_x), (y, minus_y), (z, minus_z)] =
            sources.each_ref().map(|source| match source {
                Operand::Negated(inner) => (&**inner, true),
                _ => (source, false),
            });
        let [_, x_signed, y_signed] = video.signed;
        let signed = x_signed || y_signed || minus_x != minus_y || minus_z;
        // NVIDIA takes whole words as signed, whatever their types.
        let x = self
            .video_source(x, x_signed)?
            .low()
            .resize(Type::I64, true);
        let y = self
            .video_source(y, y_signed)?
            .low()
            .resize(Type::I64, true);
        let (product, z) = (x * y, self.video_source(z, true)?);
        let sum = if minus_x != minus_y {
            z - product
        } else if minus_z {
            product - z
        } else {
            product + z
        };
        let sum = sum + i64::from(self.flag("po"));
        let scale = self
            .take_with(|text| match text {
                "shr7" => Some(7),
                "shr15" => Some(15),
                _ => None,
            })
            .unwrap_or(0);
        let scaled = if signed {
            sum.shr_signed(scale)
        } else {
            sum >> scale
        };
        let result = if video.saturates {
            clamp(scaled, 32, signed)
        } else {
            scaled
        };
        self.result(Scalar::B32, result.low())
    }
}

/// Saturates as NVIDIA does: an unsigned word only from below, and a part as if never negative.
fn limit(exact: Val<'_>, bits: u32, signed: bool) -> Val<'_> {
    match (bits, signed) {
        (32, true) => clamp(exact, bits, signed),
        (32, false) => exact.max(0),
        _ => exact.binary(Binary::MinU, (1 << (bits - u32::from(signed))) - 1),
    }
}
