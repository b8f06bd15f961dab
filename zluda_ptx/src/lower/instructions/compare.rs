//! Comparisons and selections.

use super::{integer::packed_part, *};
use crate::{builder::Vals, math::small_float::Format};

const RELATIONS: [&str; 18] = [
    "eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu",
    "geu", "num", "nan",
];

/// Whether `x` stands in one of PTX's relations to `y`.
pub fn relate<'a>(relation: &str, x: Val<'a>, y: Val<'a>, signed: bool) -> Option<Val<'a>> {
    let is_float = x.ty().is_float();
    let (less, less_or_equal) = match (is_float, signed) {
        (true, _) => (Compare::FLt, Compare::FLe),
        (_, true) => (Compare::LtS, Compare::LeS),
        _ => (Compare::LtU, Compare::LeU),
    };
    let not = |opposite| Some(!relate(opposite, x, y, signed)?);
    Some(match (relation, is_float) {
        ("eq", _) => x.equals(y),
        ("ne", false) => x.compare(Compare::Ne, y),
        ("ne", true) => x.below(y) | y.below(x),
        ("lt", _) | ("lo", false) => x.compare(less, y),
        ("le", _) | ("ls", false) => x.compare(less_or_equal, y),
        ("gt", _) | ("hi", false) => y.compare(less, x),
        ("ge", _) | ("hs", false) => y.compare(less_or_equal, x),
        ("num", true) => x.equals(x) & y.equals(y),
        ("nan", true) => not("num")?,
        ("equ", true) => not("ne")?,
        ("neu", true) => not("eq")?,
        ("ltu", true) => not("ge")?,
        ("leu", true) => not("gt")?,
        ("gtu", true) => not("le")?,
        ("geu", true) => not("lt")?,
        _ => return None,
    })
}

impl<'a> Lowerer<'a> {
    pub(super) fn set(&mut self) -> Result<()> {
        let (relation, flushes) = (self.require_any(&RELATIONS)?, self.flag("ftz"));
        if let Some(part) = self.take_with(packed_part) {
            let words = self.sources([Scalar::B32; 2])?;
            let holds =
                |x, y| Some(relate(relation, x, y, part.is_signed())?.resize(Type::I32, true));
            return self.each_part(part, words, holds);
        }
        let to = if self.instruction().opcode == "set" {
            self.take_type()?
        } else {
            Scalar::Pred
        };
        let ty = self.take_type()?;
        let (x, y, combiner, other) = match self
            .take_any(&["and", "or", "xor"])
            .and_then(|name| name.parse().ok())
        {
            Some(op) => self
                .sources([ty, ty, Scalar::Pred])
                .map(|[x, y, other]| (x, y, op, other))?,
            None => self
                .sources([ty; 2])
                .map(|[x, y]| (x, y, Binary::And, self.b.pred(true)))?,
        };
        let numbers = |value: Val<'a>| -> Vals<'a> {
            match Format::of(ty) {
                Some(format) => Format::halves(ty, value)
                    .into_iter()
                    .map(|half| format.widen(format.flush_if(flushes, half)))
                    .collect(),
                None => [value.flush_if(flushes)][..].into(),
            }
        };
        let pairs = numbers(x).into_iter().zip(numbers(y));
        let holds: Option<Vals> = pairs
            .map(|(x, y)| relate(relation, x, y, ty.is_signed()).filter(|_| ty != Scalar::Pred))
            .collect();
        let Some(holds) = holds else {
            return self.invalid("the comparison does not suit the type");
        };
        let combine = |holds: Val<'a>| holds.binary(combiner, other);
        if to == Scalar::Pred {
            return self.result_pair(
                to,
                combine(holds[0]),
                combine(holds.get(1).copied().unwrap_or(!holds[0])),
            );
        }
        let width = to.bits() / holds.len() as u32;
        let truth = match Format::of(to) {
            Some(format) => format.one(),
            None if to == Scalar::F32 => 1f32.to_bits(),
            None if width <= 32 => u32::MAX >> (32 - width),
            None => return self.invalid("the result's type is too wide"),
        };
        let field =
            |(index, &holds)| combine(holds).select(self.b.i32(truth << (width * index)), 0);
        self.result(
            to,
            (0..)
                .zip(&holds)
                .map(field)
                .fold(self.b.i32(0), |all, field| all | field),
        )
    }

    pub(super) fn select(&mut self) -> Result<()> {
        let ty = self.take_type()?;
        let is_selp = self.instruction().opcode == "selp";
        let condition_ty = if is_selp {
            Scalar::Pred
        } else {
            self.take_type()?
        };
        let [x, y, condition] = self.sources([ty, ty, condition_ty])?;
        let condition = match condition_ty {
            Scalar::Pred => condition,
            Scalar::S32 => condition.at_least(0),
            Scalar::F32 => {
                let flushes = self.flag("ftz");
                condition.flush_if(flushes).at_least(0.0)
            }
            _ => return self.invalid("expected `.s32` or `.f32`"),
        };
        self.result(ty, condition.select(x, y))
    }
}
