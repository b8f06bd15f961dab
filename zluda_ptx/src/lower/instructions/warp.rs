//! Operations across the lanes of a warp.

use super::{super::call::split, *};
use crate::builder::Iteration;
use smallvec::smallvec;

impl<'a> Lowerer<'a> {
    pub(super) fn warp_operation(&mut self) -> Result<()> {
        let syntax::Instruction {
            opcode, operands, ..
        } = self.instruction();
        let mut operands = &operands[..];
        let mut members = self.b.i32(u32::MAX);
        if self.flag("sync")
            && let [rest @ .., mask] = operands
        {
            members = self.read(mask, Scalar::B32)?;
            self.gather_warp(members, false);
            (operands, members) = (rest, self.read(mask, Scalar::B32)?);
        }
        let ty = self.take_type()?;
        let active = self.b.pred(true).ballot() & members;
        match (*opcode, operands) {
            ("activemask", [_]) if ty == Scalar::B32 => self.result(ty, active),
            ("shfl", [_, value, lane, bounds]) if ty == Scalar::B32 => {
                self.shuffle([value, lane, bounds])
            }
            ("vote", [_, vote]) => {
                let vote = self.read(vote, Scalar::Pred)?;
                let (ayes, noes) = (vote.ballot() & members, (!vote).ballot() & members);
                match self.require_any(&["ballot", "any", "all", "uni"])? {
                    "ballot" => self.result(Scalar::B32, ayes),
                    "any" => self.result(Scalar::Pred, ayes.differs(0)),
                    "all" => self.result(Scalar::Pred, noes.equals(0)),
                    _ => self.result(Scalar::Pred, ayes.equals(0) | noes.equals(0)),
                }
            }
            ("match", [_, value]) if ty.is_integer() => {
                let words = split(self.read(value, ty)?);
                if self.require_any(&["any", "all"])? == "any" {
                    return self.result(
                        Scalar::B32,
                        words
                            .into_iter()
                            .fold(members, |lanes, word| lanes & lanes_with_equal(word)),
                    );
                }
                let differs = words.into_iter().fold(self.b.pred(false), |differs, word| {
                    differs | word.differs(word.shuffle(last_lane(active)))
                });
                let all = (differs.ballot() & members).equals(0);
                self.result_pair(Scalar::B32, all.select(active, 0), all)
            }
            ("redux", [_, value]) if ty.is_integer() && ty.bits() == 32 => {
                let op = match (
                    self.require_any(&["add", "min", "max", "and", "or", "xor"])?,
                    ty.is_signed(),
                ) {
                    ("min", signed) => {
                        if signed {
                            Binary::MinS
                        } else {
                            Binary::MinU
                        }
                    }
                    ("max", signed) => {
                        if signed {
                            Binary::MaxS
                        } else {
                            Binary::MaxU
                        }
                    }
                    (name, _) => name.parse().or_else(|_| self.unsupported())?,
                };
                let value = self.read(value, ty)?;
                self.result(ty, reduce(op, value, members, active))
            }
            _ => self.unsupported(),
        }
    }

    fn shuffle(&mut self, [value, offset, bounds]: [&Operand; 3]) -> Result<()> {
        let value = self.read(value, Scalar::B32)?;
        let (offset, bounds) = (
            self.read(offset, Scalar::B32)? & 31,
            self.read(bounds, Scalar::B32)?,
        );
        let (lane, segment) = (self.b.lane(), bounds >> 8 & 31);
        let first = lane & segment;
        let limit = first | bounds & 31 & !segment;
        let mode = self.require_any(&["up", "down", "bfly", "idx"])?;
        let source = match mode {
            "up" => lane - offset,
            "down" => lane + offset,
            "bfly" => lane ^ offset,
            _ => first | offset & !segment,
        };
        let in_range = match mode {
            "up" => source.at_least(limit),
            _ if limit.constant() == Some(31) => source.compare(Compare::LeU, limit),
            _ => source.at_most(limit),
        };
        self.result_pair(
            Scalar::B32,
            value.shuffle(in_range.select(source, lane)),
            in_range,
        )
    }
}

fn last_lane(lanes: Val<'_>) -> Val<'_> {
    (lanes.leading_zeros() ^ 31) & 31
}

/// The active lanes whose `I32` equals this lane's. Each round settles one distinct value.
pub fn lanes_with_equal(value: Val<'_>) -> Val<'_> {
    let b = value.builder;
    b.repeat(&[b.pred(true).ballot(), b.i32(0)], |carried| {
        let is_equal = value.equals(value.shuffle(last_lane(carried[0])));
        let equal = is_equal.ballot();
        let (left, found) = (carried[0] & !equal, is_equal.select(equal, carried[1]));
        Iteration {
            repeat: left.differs(0),
            next: smallvec![left, found],
            yields: smallvec![found],
        }
    })[0]
}

fn reduce<'a>(op: Binary, value: Val<'a>, members: Val<'a>, active: Val<'a>) -> Val<'a> {
    let b = value.builder;
    // Each lane folds in the total of the member before it, at distances that double.
    let earlier = active & ((b.i32(1) << b.lane()) - 1);
    let start = (value, earlier.differs(0).select(last_lane(earlier), 32));
    let general = || {
        let (total, _) = (0..5).fold(start, |(total, partner), _| {
            let (more, further) = (total.shuffle(partner & 31), partner.shuffle(partner & 31));
            (
                partner.below(32).select(total.binary(op, more), total),
                partner.below(32).select(further, 32),
            )
        });
        total.shuffle(last_lane(active))
    };
    if members.constant() != Some(u32::MAX.into()) {
        return general();
    }
    let butterfly = || {
        (0..5).fold(value, |total, step| {
            total.binary(op, total.shuffle(b.lane() ^ 1 << step))
        })
    };
    b.choose(active.equals(-1), |whole| {
        if whole { butterfly() } else { general() }
    })
}
