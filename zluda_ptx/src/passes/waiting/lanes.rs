//! How values may differ between the lanes of a warp, in a block whose width is a multiple of 32.

use crate::{
    ir::{dataflow::*, *},
    passes::uniformity::always_varies,
};

/// What a value depends on: bits of the lane's number.
pub type Causes = u8;
pub const ANY_LANE: Causes = 31;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Lanes {
    /// Not worked out yet.
    #[default]
    Pending,
    /// The lane's number plus something that the lanes agree on, taken to be a multiple of 32.
    Count,
    Depend(Causes),
}

use Lanes::*;

const AGREE: Lanes = Depend(0);

impl Lanes {
    fn causes(self) -> Causes {
        match self {
            Pending => 0,
            Count => ANY_LANE,
            Depend(causes) => causes,
        }
    }
}

pub struct Analysis<'a> {
    function: &'a Function,
    facts: Facts<Lanes>,
}

impl<'a> Analysis<'a> {
    pub fn of(function: &'a Function) -> Self {
        let facts = solve(&flows(&function.body), |flow, facts| {
            Rules { function, facts }.apply(flow)
        });
        Analysis { function, facts }
    }

    pub fn causes(&self, value: Value) -> Causes {
        self.facts[value].causes()
    }

    /// The bits of the lane's number in which the lanes that a mask names may differ. Lanes that
    /// meet have the same mask, so one that depends on a bit is taken to name a tile.
    pub fn span(&self, members: Value) -> Causes {
        match (self.function.constant(members), self.causes(members)) {
            (Some(mask), _) => {
                let lanes = (0..32).filter(|lane| mask >> lane & 1 != 0);
                lanes.fold(0, |span, lane| span | lane ^ mask.trailing_zeros() as u8)
            }
            // That leaves no tile, so the lanes were grouped by their data.
            (_, ANY_LANE) => ANY_LANE,
            (_, causes) => !causes & ANY_LANE,
        }
    }
}

struct Rules<'a> {
    function: &'a Function,
    facts: &'a Facts<Lanes>,
}

impl Rules<'_> {
    fn of(&self, value: Value) -> Lanes {
        match self.function.constant(value) {
            Some(_) => AGREE,
            None => self.facts[value],
        }
    }

    fn apply(&self, flow: &Flow) -> Lanes {
        let all = flow
            .sources()
            .fold(0, |causes, source| causes | self.of(source).causes());
        let Instruction { op, args, .. } = match *flow {
            Flow::Instruction(instruction) => instruction,
            Flow::Merge {
                inputs, control, ..
            } => {
                let is_together = control.is_none_or(|it| self.of(it).causes() == 0);
                return match inputs.map(|input| self.of(input)) {
                    [Count, Count | Pending] | [Pending, Count] if is_together => Count,

                    _ => Depend(all),
                };
            }
        };
        match *op {
            Op::Special(Special::ThreadId(Axis::X)) => Count,
            Op::Special(Special::ThreadId(_)) | Op::BarrierCount | Op::Ballot => AGREE,
            Op::Shuffle => Depend(self.of(args[1]).causes()),
            Op::Meet(collective) => Depend(self.after_meeting(collective, args, all)),
            // Lanes that read one address together get one value.
            Op::Load(access) if access.space != Space::Local => Depend(all),
            _ if always_varies(*op) => Depend(all | ANY_LANE),
            _ => self.arithmetic(*op, args).unwrap_or(Depend(all)),
        }
    }

    fn after_meeting(&self, collective: Collective, args: &[Value], all: Causes) -> Causes {
        let causes = |index: usize| self.of(args[index]).causes();
        match collective {
            Collective::MatchAny { .. } => all,
            Collective::Shuffle(Direction::Idx) => {
                let segments = self
                    .function
                    .constant(args[3])
                    .map_or(ANY_LANE, |it| (it >> 8) as u8 & ANY_LANE);
                causes(2) | segments
            }
            Collective::Shuffle(_) => all | ANY_LANE,
            _ => causes(0),
        }
    }

    /// What is left of a count after an operation with something that the lanes agree on.
    fn arithmetic(&self, op: Op, args: &[Value]) -> Option<Lanes> {
        let index = args.iter().position(|&arg| self.of(arg) == Count)?;
        if let Op::Convert(Convert::ZeroExtend | Convert::SignExtend | Convert::Low) = op {
            return Some(Count);
        }
        let &[_, _] = args else { return None };
        let other = args[1 - index];
        if self.of(other).causes() != 0 {
            return None;
        }
        let constant = self.function.constant(other);
        let above = |bits: u32| Some(Depend(ANY_LANE << bits.min(5) & ANY_LANE));
        match (op, constant) {
            (Op::Binary(Binary::Add), Some(n)) if n % 32 != 0 => None,
            (Op::Binary(Binary::Add), _) => Some(Count),
            (Op::Binary(Binary::Or), None) => Some(Count),
            (Op::Binary(Binary::And), Some(n)) if n % 32 == 31 => Some(Count),
            (Op::Binary(Binary::And), Some(n)) => Some(Depend(n as u8 & ANY_LANE)),
            (Op::Binary(Binary::ShrS | Binary::ShrU), Some(n)) if index == 0 => above(n as u32),
            (Op::Binary(Binary::DivS | Binary::DivU), Some(n)) if index == 0 => {
                above(n.trailing_zeros())
            }
            (Op::Binary(Binary::RemS | Binary::RemU), Some(n)) if index == 0 && n % 32 == 0 => {
                Some(Count)
            }
            (Op::Compare(Compare::Eq | Compare::Ne), _) => None,
            (Op::Compare(compare), Some(n)) => {
                let is_inclusive = matches!(compare, Compare::LeS | Compare::LeU) == (index == 0);
                above(n.wrapping_add(is_inclusive.into()).trailing_zeros())
            }
            _ => None,
        }
    }
}
