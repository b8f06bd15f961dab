//! How values may differ between the lanes of a warp.

use super::bits::*;
use crate::{
    ir::{dataflow::*, evaluate::evaluate, *},
    passes::uniformity::always_varies,
};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub enum Warp {
    /// Any warp of any block.
    Any,
    /// Any warp of a block whose width is a multiple of 32.
    Wide,
    /// The warp that starts at this thread of a block.
    At { block: [u32; 3], first: u32 },
}

impl Warp {
    fn special(self, special: Special) -> Bits {
        let bits = match (self, special) {
            (Warp::At { block, .. }, Special::BlockSize(axis)) => {
                Bits::exact(Table::Same(block[axis as usize].into()))
            }
            (Warp::At { block, first }, Special::ThreadId(axis)) => {
                let (inner, threads) = (&block[..axis as usize], block.iter().product::<u32>());
                Bits::exact(Table::new(|lane| {
                    // A lane that the block lacks stands in for one that it has.
                    let mut lane = lane as u32;
                    while first + lane >= threads {
                        lane -= 1 << lane.ilog2();
                    }
                    ((first + lane) / inner.iter().product::<u32>() % block[axis as usize]).into()
                }))
            }
            (Warp::Wide, Special::BlockSize(Axis::X)) => Bits::new(5, &Table::Same(0), 0),
            (Warp::Wide, Special::ThreadId(Axis::X)) => {
                Bits::new(5, &Table::new(|lane| lane as u64), 0)
            }
            (Warp::Any, Special::ThreadId(_)) => Bits::depending_on(ANY_LANE),
            _ => Bits::depending_on(0),
        };
        bits.index_if(true)
    }
}

/// A value has no fact until it is worked out, and never if it is undefined.
type Fact = Option<Bits>;

pub struct Analysis<'a> {
    function: &'a Function,
    facts: Facts<Fact>,
}

impl<'a> Analysis<'a> {
    pub fn of(function: &'a Function, warp: Warp) -> Self {
        let facts = solve(&flows(&function.body), |flow, facts| {
            let rules = Rules { function, facts };
            match *flow {
                Flow::Instruction(instruction) => Some(rules.instruction(instruction, warp)),
                Flow::Merge {
                    merged,
                    inputs,
                    control,
                } => rules.merge(merged, inputs, control),
            }
        });
        Analysis { function, facts }
    }

    fn bits(&self, value: Value) -> Bits {
        let (function, facts) = (self.function, &self.facts);
        Rules { function, facts }.bits(value)
    }

    pub fn causes(&self, value: Value) -> Causes {
        self.bits(value).causes()
    }

    /// The bits of the lane's number in which the lanes that a mask names may differ.
    pub fn span(&self, members: Value) -> Causes {
        let span = |mask: u64| {
            let lanes = (0..32).filter(|lane| mask >> lane & 1 != 0);
            lanes.fold(0, |span, lane| {
                span | lane ^ u64::from(mask.trailing_zeros())
            })
        };
        match self.bits(members) {
            masks if masks.is_exact() => masks.low.map(span).union() as Causes,
            _ => ANY_LANE,
        }
    }
}

struct Rules<'a> {
    function: &'a Function,
    facts: &'a Facts<Fact>,
}

impl Rules<'_> {
    fn fact(&self, value: Value) -> Fact {
        match self.function.constant(value) {
            Some(bits) => Some(Bits::exact(Table::Same(bits))),
            None => self.facts[value].clone(),
        }
    }

    fn bits(&self, value: Value) -> Bits {
        self.fact(value).unwrap_or_else(|| Bits::depending_on(0))
    }

    fn merge(&self, merged: Value, inputs: [Value; 2], control: Option<Value>) -> Fact {
        let [x, y] = inputs.map(|input| self.fact(input));
        let Some(control) = control.map(|control| self.bits(control)) else {
            // A loop's parameter only ever loses what is known of it, so that the search ends.
            let all = [x, y, self.fact(merged)].into_iter().flatten();
            return all.reduce(|x, y| x.either(&y));
        };
        let mut bits = match (x, y) {
            (Some(x), Some(y)) => match control.constant() {
                Some(holds) => return Some(if holds != 0 { x } else { y }),
                None if control.is_exact() && x.is_exact() && y.is_exact() => {
                    let pick = |lane| [&y, &x][control.low.at(lane) as usize].low.at(lane);
                    Bits::exact(Table::new(pick))
                }
                None => x.either(&y),
            },
            (x, y) => x.or(y)?,
        };
        if !bits.is_exact() {
            bits.high |= control.causes();
        }
        Some(bits)
    }

    fn instruction(&self, Instruction { op, args, results }: &Instruction, warp: Warp) -> Bits {
        let operands: SmallVec<[Bits; 4]> = args.iter().map(|&arg| self.bits(arg)).collect();
        let all = operands.iter().fold(0, |all, bits| all | bits.causes());
        Bits::depending_on(match *op {
            Op::Special(special) if op.is_pure() => return warp.special(special),
            Op::BarrierCount | Op::Ballot => 0,
            Op::Shuffle => operands[1].causes(),
            Op::Meet(collective) => after_meeting(collective, &operands, all),
            // Lanes that read one address together get one value.
            Op::Load(access) if access.space != Space::Local => all,
            _ if always_varies(*op) => ANY_LANE,
            _ => {
                let types = args.last().zip(results.first());
                let types = types.map(|(&from, &to)| [from, to].map(|it| self.function.ty(it)));
                match types.and_then(|types| arithmetic(*op, types, &operands)) {
                    Some(bits) => return bits,
                    None => all,
                }
            }
        })
    }
}

fn after_meeting(collective: Collective, operands: &[Bits], all: Causes) -> Causes {
    match collective {
        Collective::MatchAny { .. } => all,
        Collective::Shuffle(Direction::Idx) => {
            let segments = operands[3].constant().map(|bounds| (bounds >> 8) as Causes);
            operands[2].causes() | segments.unwrap_or(ANY_LANE) & ANY_LANE
        }
        Collective::Shuffle(_) => ANY_LANE,
        _ => operands[0].causes(),
    }
}

/// Gives nothing where the result simply depends on all of each operand.
fn arithmetic(op: Op, [from, to]: [Type; 2], operands: &[Bits]) -> Option<Bits> {
    if from.is_float() || to.is_float() {
        return None;
    }
    let apply = |args: &[u64]| evaluate(op, from, to, args).unwrap_or(0);
    if op.is_pure() && operands.iter().all(Bits::is_exact) {
        return Some(Bits::exact(match operands {
            [x] => x.low.map(|x| apply(&[x])),
            [x, y] => x.low.zip(&y.low, |x, y| apply(&[x, y])),
            _ => return None,
        }));
    }
    let bits = match (op, operands) {
        (Op::Convert(Convert::ZeroExtend | Convert::SignExtend | Convert::Low), [x]) => x.clone(),
        (Op::Binary(op), [x, y]) => binary(op, to, x, y, |x, y| apply(&[x, y]))?,
        (Op::Compare(Compare::LtS), [x, y]) if x.is_index && y.constant() == Some(0) => {
            Bits::exact(Table::Same(0))
        }
        // Where the high bits are equal, the low ones decide.
        (Op::Compare(_), [x, y]) => {
            let (x, y) = (x.forget_above(y.known), y.forget_above(x.known));
            let ties = x.low.zip(&y.low, |x, y| apply(&[x, y]));
            Bits::depending_on(x.high | y.high | ties.causes())
        }
        _ => return None,
    };
    Some(match bits.is_exact() {
        true => bits,
        false => bits.forget_above(to.bits() - 1),
    })
}

fn binary(
    op: Binary,
    ty: Type,
    x: &Bits,
    y: &Bits,
    apply: impl Fn(u64, u64) -> u64,
) -> Option<Bits> {
    use Binary::*;
    let masked = |value: &Bits, mask: &Bits| {
        let fits = mask.is_exact() && mask.low.union() >> value.known == 0;
        fits.then(|| Bits::exact(value.low.zip(&mask.low, |x, y| x & y)))
    };
    let amount = y.constant().filter(|&amount| amount < ty.bits().into());
    let bits = match (op, amount) {
        (And, _) if !x.is_exact() && masked(x, y).is_some() => return masked(x, y),
        (Add | Or | Xor, _) => x.combine(y, apply),
        (And, _) => return Some(x.combine(y, apply).index_if(x.is_index || y.is_index)),
        (Sub, _) => return Some(x.combine(y, apply)),
        (Mul, _) => x.times(y),
        (Shl, Some(amount)) => x.times(&Bits::exact(Table::Same(1 << amount))),
        (ShrS | ShrU, Some(amount)) if x.is_index && amount + 1 == ty.bits().into() => {
            Bits::exact(Table::Same(0))
        }
        (ShrS | ShrU, Some(amount)) => x.shifted_right(amount as u32),
        (DivU | DivS | RemU | RemS, _) if x.is_index || matches!(op, DivU | RemU) => {
            let zeros = y
                .constant()
                .filter(|&divisor| divisor != 0)?
                .trailing_zeros();
            match op {
                DivU | DivS => Bits::depending_on(x.shifted_right(zeros).causes()),
                _ => x.forget_above(zeros),
            }
        }
        _ => return None,
    };
    Some(bits.index_if(x.is_index && y.is_index))
}
