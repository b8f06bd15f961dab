//! What lanes do once they have met, in terms of ballots and shuffles.

use crate::{builder::*, ir::*};
use smallvec::smallvec;

impl Collective {
    /// The results, given `I32` operands. Active lanes that are not `alive` count as exited.
    pub(crate) fn apply<'a>(
        self,
        alive: Val<'a>,
        members: Val<'a>,
        operands: &[Val<'a>],
    ) -> (Val<'a>, Val<'a>) {
        let b = members.builder;
        let among_members = |holds: Val<'a>| (holds & alive).ballot() & members;
        let present = || among_members(b.pred(true));
        match self {
            Collective::Converge => (members, alive),
            Collective::Barrier => {
                b.effect(Op::WarpBarrier, &[]);
                (members, alive)
            }
            Collective::Shuffle(direction) => {
                shuffle(direction, operands[0], operands[1] & 31, operands[2])
            }
            Collective::Vote(vote) => {
                let (ayes, noes) = (
                    among_members(operands[0].differs(0)),
                    among_members(operands[0].equals(0)),
                );
                let outcome = match vote {
                    Vote::Ballot | Vote::Any => ayes.differs(0),
                    Vote::All => noes.equals(0),
                    Vote::Uni => ayes.equals(0) | noes.equals(0),
                };
                (ayes, outcome)
            }
            Collective::MatchAny { words } => (
                operands[..words.into()]
                    .iter()
                    .fold(present(), |lanes, &word| lanes & lanes_with_equal(word)),
                alive,
            ),
            Collective::MatchAll { words } => {
                let present = present();
                let differs = |differs, &word: &Val<'a>| {
                    differs | word.differs(word.shuffle(last_lane(present)))
                };
                let all =
                    among_members(operands[..words.into()].iter().fold(b.pred(false), differs))
                        .equals(0);
                (all.select(present, 0), all)
            }
            Collective::Reduce(op) => (reduce(op, operands[0], members, present()), alive),
        }
    }
}

fn shuffle<'a>(
    direction: Direction,
    value: Val<'a>,
    offset: Val<'a>,
    bounds: Val<'a>,
) -> (Val<'a>, Val<'a>) {
    let (lane, segment) = (value.builder.lane(), bounds >> 8 & 31);
    let first = lane & segment;
    let limit = first | bounds & 31 & !segment;
    let source = match direction {
        Direction::Up => lane - offset,
        Direction::Down => lane + offset,
        Direction::Bfly => lane ^ offset,
        Direction::Idx => first | offset & !segment,
    };
    let in_range = if direction == Direction::Up {
        source.at_least(limit)
    } else {
        source.compare(Compare::LeU, limit)
    };
    (value.shuffle(in_range.select(source, lane)), in_range)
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
