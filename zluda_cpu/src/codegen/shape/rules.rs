//! What integer arithmetic makes of patterns.
//!
//! In every case the first lane of the result is the plain operation on the operands' first
//! lanes, so the code generator needs no rules of its own.

use super::{Pattern, pattern::ones};
use zluda_ptx::ir::{Binary, Compare, Convert, Op, Unary};

/// `None` if the lanes of the result bear no known relation. The operands are not all constant.
pub fn apply(op: Op, args: &[&Pattern], bits: u32) -> Option<Pattern> {
    let pattern = match (op, args) {
        (Op::Unary(Unary::Not), [a]) => Some(difference(&Pattern::constant(bits, u64::MAX), a)),
        (Op::Binary(op), [a, b]) => binary(op, a, b),
        (Op::Compare(op), [a, b]) => comparison(op, a, b),
        (Op::Convert(op), [a]) => conversion(op, a),
        _ => None,
    };
    let is_uniform = args.iter().all(|arg| arg.is_uniform());
    pattern.or_else(|| is_uniform.then(|| Pattern::uniform(bits)))
}

fn binary(op: Binary, a: &Pattern, b: &Pattern) -> Option<Pattern> {
    let amount = b.number().filter(|&amount| amount < a.bits.into());
    let unsigned = a.is_non_negative() && b.is_non_negative();
    match op {
        Binary::Add => Some(lanewise(a, b, u64::wrapping_add).at_most(a.max.checked_add(b.max))),
        Binary::Sub => Some(difference(a, b)),
        Binary::Mul => product(a, b).or_else(|| product(b, a)),
        Binary::Shl => product(a, &Pattern::constant(a.bits, 1 << amount?)),
        Binary::And => conjunction(a, b).or_else(|| conjunction(b, a)),
        Binary::Or => Some(bitwise(a, b, |a, b| a | b)?.at_most(Some(cover(a.max | b.max)))),
        Binary::Xor => Some(bitwise(a, b, |a, b| a ^ b)?.at_most(Some(cover(a.max | b.max)))),
        Binary::ShrU => shift_right(a, amount? as u32, true),
        Binary::ShrS => shift_right(a, amount? as u32, a.is_non_negative()),
        Binary::DivU => quotient(a, b),
        Binary::RemU => remainder(a, b),
        Binary::DivS if unsigned => quotient(a, b),
        Binary::RemS if unsigned => remainder(a, b),
        _ => None,
    }
}

/// The least all-ones number that is no less.
fn cover(value: u64) -> u64 {
    ones(64 - value.leading_zeros())
}

fn lanewise(a: &Pattern, b: &Pattern, op: fn(u64, u64) -> u64) -> Pattern {
    let (known, lanes) = (a.known.min(b.known), a.lanes().max(b.lanes()));
    Pattern::new(a.bits, known, op(a.low, b.low), lanes, |at| {
        op(a.offset(at), b.offset(at))
    })
}

fn difference(a: &Pattern, b: &Pattern) -> Pattern {
    lanewise(a, b, u64::wrapping_sub)
}

fn product(a: &Pattern, b: &Pattern) -> Option<Pattern> {
    let factor = if a.is_uniform() && b.is_uniform() {
        0
    } else {
        b.number()?
    };
    let known = (a.known + b.zeros()).min(b.known + a.zeros());
    let offset = |at| a.offset(at).wrapping_mul(factor);
    let pattern = Pattern::new(a.bits, known, a.low.wrapping_mul(b.low), a.lanes(), offset);
    Some(pattern.at_most(a.max.checked_mul(b.max)))
}

/// How many low bits both know, if all their lanes agree above those.
fn common_window(a: &Pattern, b: &Pattern) -> Option<u32> {
    let known = a.known.min(b.known);
    (a.spread()?.max(b.spread()?) <= known).then_some(known)
}

fn bitwise(a: &Pattern, b: &Pattern, op: fn(u64, u64) -> u64) -> Option<Pattern> {
    let known = common_window(a, b)?;
    let lane = |at| op(a.low_of(at), b.low_of(at)) & ones(known);
    Some(Pattern::new(
        a.bits,
        known,
        lane(0),
        a.lanes().max(b.lanes()),
        lane,
    ))
}

fn conjunction(a: &Pattern, mask: &Pattern) -> Option<Pattern> {
    let lane = |at| a.low_of(at) & mask.low_of(at);
    let lanes = a.lanes().max(mask.lanes());
    if mask.is_constant() && mask.max <= ones(a.known) {
        return Some(Pattern::new(a.bits, a.bits, lane(0), lanes, lane));
    }
    let known = common_window(a, mask)?;
    // Above the window, either operand's known zeros are the result's.
    let zeros_above = |of: &Pattern| (of.low & !ones(known)).trailing_zeros().min(of.known);
    let known = zeros_above(a).max(zeros_above(mask));
    Some(Pattern::new(a.bits, known, lane(0), lanes, lane).at_most(Some(a.max.min(mask.max))))
}

fn shift_right(a: &Pattern, amount: u32, fills_with_zeros: bool) -> Option<Pattern> {
    let max = fills_with_zeros.then_some(a.max >> amount);
    if max == Some(0) {
        return Some(Pattern::constant(a.bits, 0));
    }
    a.spread()?;
    let (known, lane) = (a.known.saturating_sub(amount), |at| a.low_of(at) >> amount);
    Some(Pattern::new(a.bits, known, lane(0), a.lanes(), lane).at_most(max))
}

/// Whether no multiple of `divisor` lies between two lanes.
fn is_within_one_multiple(a: &Pattern, divisor: &Pattern) -> bool {
    divisor.is_uniform() && a.spread().is_some_and(|spread| spread <= divisor.zeros())
}

fn quotient(a: &Pattern, b: &Pattern) -> Option<Pattern> {
    match b.number() {
        Some(divisor) if divisor.is_power_of_two() => shift_right(a, divisor.ilog2(), true),
        divisor => is_within_one_multiple(a, b)
            .then(|| Pattern::uniform(a.bits).at_most(a.max.checked_div(divisor.unwrap_or(1)))),
    }
}

fn remainder(a: &Pattern, b: &Pattern) -> Option<Pattern> {
    match b.number() {
        Some(divisor) if divisor.is_power_of_two() => {
            conjunction(a, &Pattern::constant(a.bits, divisor - 1))
        }
        _ => is_within_one_multiple(a, b).then(|| {
            a.loosened(b.zeros())
                .at_most(Some(a.max.min(b.max.wrapping_sub(1))))
        }),
    }
}

/// Uniform if the lanes differ only in bits that cannot change the answer.
fn comparison(op: Compare, a: &Pattern, b: &Pattern) -> Option<Pattern> {
    let holds: fn(&u64, &u64) -> bool = match op {
        Compare::Eq | Compare::Ne if a.is_parallel_to(b) => return Some(Pattern::uniform(1)),
        Compare::Eq | Compare::Ne => u64::eq,
        Compare::LtS | Compare::LtU => u64::lt,
        Compare::LeS | Compare::LeU => u64::le,
        Compare::FEq | Compare::FLt | Compare::FLe => return None,
    };
    let window = ones(common_window(a, b)?);
    let lane = |at| holds(&(a.low_of(at) & window), &(b.low_of(at) & window));
    let agree = (1..a.lanes().max(b.lanes())).all(|at| lane(at) == lane(0));
    agree.then(|| Pattern::uniform(1))
}

fn conversion(op: Convert, a: &Pattern) -> Option<Pattern> {
    match op {
        Convert::ZeroExtend | Convert::SignExtend => {
            // Otherwise the lanes may lie on both sides of the point where 32 bits wrap.
            if !a.is_non_negative() {
                a.spread()?;
            }
            let offset = |at| a.signed_offset(at) as u64;
            let max = (op == Convert::ZeroExtend || a.is_non_negative()).then_some(a.max);
            Some(Pattern::new(64, a.known, a.low, a.lanes(), offset).at_most(max))
        }
        Convert::Low => {
            let low = Pattern::new(32, a.known, a.low, a.lanes(), |at| a.offset(at));
            Some(low.at_most(Some(a.max)))
        }
        Convert::High => conversion(Convert::Low, &shift_right(a, 32, true)?),
        _ => None,
    }
}
