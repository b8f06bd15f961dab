//! Turns any NaN that `F32` arithmetic gives into NVIDIA's, but only where its bits can be seen.

use super::rewrite::*;
use crate::ir::dataflow::*;
use crate::{
    Target,
    builder::*,
    ir::{evaluate::CANONICAL_NAN, *},
    math,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Nan {
    /// It is none, or the canonical one.
    #[default]
    Harmless,
    /// If it is a NaN, it stands for the canonical one.
    Computed,
    /// Its bits are to be kept.
    Exact,
}

struct Canonicalize {
    nans: Facts<Nan>,
    /// The values whose bits are seen.
    seen: Facts<bool>,
}

fn shows_bits(op: Op) -> bool {
    matches!(
        op,
        Op::Store(_) | Op::Convert(Convert::Bitcast | Convert::FloatResize)
    )
}

pub fn canonicalize(function: Function, target: &Target) -> Function {
    if target.canonical_nans {
        return function;
    }
    let flows = flows(&function.body);
    let is_odd_nan =
        |bits: u64| f32::from_bits(bits as u32).is_nan() && bits != CANONICAL_NAN.into();
    let nans = solve(&flows, |flow, nans| match flow {
        _ if flow
            .results()
            .first()
            .is_none_or(|&result| function.ty(result) != Type::F32) =>
        {
            Nan::Harmless
        }
        Flow::Merge { inputs, .. } => {
            let [x, y] = inputs.map(|input| {
                if function.constant(input).is_some_and(is_odd_nan) {
                    Nan::Exact
                } else {
                    nans[input]
                }
            });
            x.max(y)
        }
        Flow::Instruction(instruction) => match instruction.op {
            Op::Convert(Convert::SignedToFloat | Convert::UnsignedToFloat) => Nan::Harmless,
            Op::Convert(Convert::HalfToFloat)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Fma
            | Op::FlushedFma => Nan::Computed,
            _ => Nan::Exact,
        },
    });
    let mut seen = Facts::new();
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for flow in flows.iter().rev() {
            let shown = match flow {
                Flow::Instruction(instruction) if shows_bits(instruction.op) => {
                    &instruction.args[..]
                }
                Flow::Merge { merged, inputs, .. }
                    if seen[*merged] && nans[*merged] == Nan::Exact =>
                {
                    inputs
                }
                _ => continue,
            };
            shown
                .iter()
                .for_each(|&value| grew |= !std::mem::replace(&mut seen[value], true));
        }
    }
    rewrite(&function, &Canonicalize { nans, seen })
}

impl Canonicalize {
    fn exact<'b>(&self, old: Value, val: Val<'b>) -> Val<'b> {
        if self.nans[old] == Nan::Computed {
            val.unless(val.is_nan(), math::canonical_nan(val.builder))
        } else {
            val
        }
    }
}

impl Pass for Canonicalize {
    fn instruction<'b>(
        &self,
        b: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        types: &[Type],
    ) -> Option<Vals<'b>> {
        let exact = old
            .args
            .iter()
            .zip(args)
            .map(|(&old, &val)| self.exact(old, val));
        shows_bits(old.op).then(|| b.emit(old.op, &exact.collect::<Vals>(), types))
    }

    fn enter_merge<'b>(&self, merged: Value, input: Value, val: Val<'b>) -> Val<'b> {
        if self.seen[merged] && self.nans[merged] == Nan::Exact {
            self.exact(input, val)
        } else {
            val
        }
    }
}
