//! Turns any NaN that `F32` arithmetic gives into NVIDIA's, but only where its bits can be seen.

use super::rewrite::*;
use crate::ir::dataflow::*;
use crate::{
    Target,
    builder::*,
    ir::{evaluate::CANONICAL_NAN, *},
    math,
};
use rustc_hash::{FxHashMap, FxHashSet};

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
    /// The floats' bits that only pass between lanes.
    in_transit: FxHashSet<Value>,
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
    let mut flows = flows(&function.body);
    let in_transit = see_through_shuffles(&function, &mut flows);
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
            | Op::Matrix(_)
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
    rewrite(
        &function,
        &Canonicalize {
            nans,
            seen,
            in_transit,
        },
    )
}

/// Where a float's bits are only shuffled and made floats again, those count as copies of it.
/// Gives the casts to bits.
fn see_through_shuffles(function: &Function, flows: &mut Vec<Flow>) -> FxHashSet<Value> {
    let mut users = FxHashMap::<Value, Vec<&Statement>>::default();
    walk(&function.body, &mut |statement| {
        (statement.operands()).for_each(|it| users.entry(it).or_default().push(statement))
    });
    let only_given_to = |op: Op, value: Value| -> Option<Vec<Value>> {
        let result = |user: &&Statement| match user {
            Statement::Instruction(it) if it.op == op && !it.args[1..].contains(&value) => {
                Some(it.results[0])
            }
            _ => None,
        };
        users.get(&value)?.iter().map(result).collect()
    };
    let cast = Op::Convert(Convert::Bitcast);
    let (mut in_transit, mut originals) = (FxHashSet::default(), FxHashMap::default());
    flows.retain_mut(|flow| {
        let Flow::Instruction(Instruction { op, args, results }) = *flow else {
            return true;
        };
        if *op != cast {
            return true;
        }
        if let Some(&original) = originals.get(&results[0]) {
            *flow = Flow::Merge {
                merged: results[0],
                inputs: [original; 2],
                control: None,
            };
            return true;
        }
        let copies = only_given_to(Op::Shuffle, results[0]).and_then(|shuffled| {
            let casts = shuffled.into_iter().map(|it| only_given_to(cast, it));
            casts.collect::<Option<Vec<_>>>()
        });
        let Some(copies) = copies else { return true };
        originals.extend(copies.concat().into_iter().map(|copy| (copy, args[0])));
        !in_transit.insert(results[0])
    });
    in_transit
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
        let is_in_transit = old.results.iter().any(|it| self.in_transit.contains(it));
        (shows_bits(old.op) && !is_in_transit)
            .then(|| b.emit(old.op, &exact.collect::<Vals>(), types))
    }

    fn enter_merge<'b>(&self, merged: Value, input: Value, val: Val<'b>) -> Val<'b> {
        if self.seen[merged] && self.nans[merged] == Nan::Exact {
            self.exact(input, val)
        } else {
            val
        }
    }
}
