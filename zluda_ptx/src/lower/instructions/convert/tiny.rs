//! `cvt` to and from pairs of 8-, 6- and 4-bit floats.

use super::*;
use crate::math::tiny_float::{self, Tiny};

#[derive(Clone, Copy, PartialEq)]
pub enum Pair {
    Floats(Tiny),
    /// `ue8m0`
    Powers,
}

impl Pair {
    pub fn named(name: &str) -> Option<Pair> {
        match name.strip_suffix("x2")? {
            "ue8m0" => Some(Pair::Powers),
            name => name.parse().ok().map(Pair::Floats),
        }
    }

    /// The type that holds the pair, and where its upper number starts.
    fn container(self) -> (Scalar, i64) {
        match self {
            Pair::Floats(Tiny::E2m1) => (Scalar::B8, 4),
            _ => (Scalar::B16, 8),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn convert_to_tiny(&mut self, to: Pair) -> Result<()> {
        let (from, rounding) = (self.take_type()?, self.take());
        let (saturates, relu) = (self.flag("satfinite"), self.flag("relu"));
        self.no_modifiers_left()?;
        let [high, low] = match (from, Format::of(from)) {
            (Scalar::F32, _) => self.sources([from; 2])?,
            (Scalar::F16x2 | Scalar::Bf16x2, Some(format)) => {
                let halves = Format::halves(from, self.sources([from])?[0]);
                [halves[1], halves[0]].map(|half| format.widen(half))
            }
            _ => return self.unsupported(),
        };
        let numbers = [high, low].map(|x| if relu { math::relu(x) } else { x });
        let [high, low] = match (to, rounding) {
            (Pair::Floats(tiny), Some(Rounding::Nearest)) if saturates => {
                numbers.map(|x| tiny.narrow(x))
            }
            (Pair::Powers, Some(rounding @ (Rounding::Zero | Rounding::Up))) => {
                numbers.map(|x| tiny_float::to_power(x, rounding, saturates))
            }
            _ => return self.unsupported(),
        };
        let (container, shift) = to.container();
        self.result(container, high << shift | low)
    }

    pub(super) fn convert_from_tiny(&mut self, from: Pair) -> Result<()> {
        self.require_any(&["rn"])?;
        let (to, relu) = (self.take_type()?, self.flag("relu"));
        self.no_modifiers_left()?;
        let Some(format) = Format::of(to).filter(|_| to.bits() == 32) else {
            return self.unsupported();
        };
        let (container, shift) = from.container();
        let [pair] = self.sources([container])?;
        let [high, low] = [pair >> shift, pair].map(|bits| {
            let x = match from {
                Pair::Floats(tiny) => tiny.widen(bits),
                Pair::Powers => tiny_float::from_power(bits),
            };
            format.narrow_nearest(if relu { math::relu(x) } else { x })
        });
        self.result(to, high << 16 | low)
    }
}
