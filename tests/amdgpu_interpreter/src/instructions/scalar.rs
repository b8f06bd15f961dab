//! The scalar ALU.
//!
//! Operands are widened to 64 bits as the mnemonic's type says, and results are cut to the width
//! of their register, so one rule serves every width.

use super::Action;
use crate::{
    Outcome,
    syntax::{Place, Syntax},
    unknown,
    wave::*,
};

/// An operand that is the same for all lanes.
#[derive(Clone, Copy)]
pub enum Source {
    Register { first: u8, pair: bool },
    Constant(u64),
}

impl Source {
    /// A constant is taken as an integer of `bits` bits.
    pub fn new(place: Place, bits: u32, signed: bool) -> Outcome<Self> {
        let constant = match place {
            Place::Scalar { first, count } => {
                return Ok(Source::Register {
                    first,
                    pair: count == 2,
                });
            }
            Place::Vector { .. } => return unknown("a vector register here"),
            Place::Nothing => 0,
            Place::Integer(value) => value as u64,
            Place::Float(value) if bits == 64 => value.to_bits(),
            Place::Float(value) => (value as f32).to_bits().into(),
            Place::Literal(value) if signed => sign_extend(value, 32),
            Place::Literal(value) => value & ones(32),
        };
        Ok(Source::Constant(constant & ones(bits.max(32))))
    }

    pub fn next(syntax: &mut Syntax, bits: u32) -> Outcome<Self> {
        Source::new(syntax.place()?, bits, false)
    }

    #[inline(always)]
    pub fn read(self, wave: &Wave) -> u64 {
        match self {
            Source::Register { first, pair } => wave.scalar(first, pair),
            Source::Constant(value) => value,
        }
    }
}

#[derive(Clone, Copy)]
struct Type {
    bits: u32,
    signed: bool,
}

impl Type {
    fn named(name: &str) -> Option<Self> {
        let bits = name.strip_prefix(['b', 'u', 'i'])?.parse().ok()?;
        let signed = name.starts_with('i');
        Some(Type { bits, signed })
    }

    #[inline(always)]
    fn widen(self, value: u64) -> u64 {
        if self.signed {
            sign_extend(value, self.bits)
        } else {
            value
        }
    }

    /// A bit's position, as shifts take it.
    #[inline(always)]
    fn position(self, value: u64) -> u32 {
        value as u32 & (self.bits - 1)
    }

    /// With the carry if unsigned, and the overflow if signed.
    #[inline(always)]
    fn checked(self, exact: u64) -> (u64, bool) {
        (exact, self.widen(exact & ones(32)) != exact)
    }
}

#[derive(Clone, Copy)]
struct Inputs {
    a: u64,
    b: u64,
    scc: bool,
    of: Type,
}

/// How a result comes about, and what becomes of SCC.
#[derive(Clone, Copy)]
enum Rule {
    KeepsScc(fn(Inputs) -> u64),
    TestsResult(fn(Inputs) -> u64),
    SetsScc(fn(Inputs) -> (u64, bool)),
    /// Has no result but SCC.
    Compares(fn(Inputs) -> bool),
}

/// Searches give -1 when they find nothing.
fn found(position: u32, bits: u32) -> u64 {
    if position < bits {
        position.into()
    } else {
        u64::MAX
    }
}

fn leading_zeros(value: u64, bits: u32) -> u64 {
    found((value << (64 - bits)).leading_zeros(), bits)
}

fn extract(Inputs { a, b, of, .. }: Inputs) -> u64 {
    let width = (b >> 16) as u32 & 127;
    match of.signed {
        true => sign_extend((a as i64 >> of.position(b)) as u64, width),
        false => a >> of.position(b) & ones(width),
    }
}

fn choose(first: bool, i: Inputs) -> (u64, bool) {
    (if first { i.a } else { i.b }, first)
}

fn logic(stem: &str) -> Option<fn(Inputs) -> u64> {
    Some(match stem {
        "and" => |i| i.a & i.b,
        "or" => |i| i.a | i.b,
        "xor" => |i| i.a ^ i.b,
        "nand" => |i| !(i.a & i.b),
        "nor" => |i| !(i.a | i.b),
        "xnor" => |i| !(i.a ^ i.b),
        "and_not0" | "andn1" => |i| !i.a & i.b,
        "or_not0" | "orn1" => |i| !i.a | i.b,
        "and_not1" | "andn2" => |i| i.a & !i.b,
        "or_not1" | "orn2" => |i| i.a | !i.b,
        _ => return None,
    })
}

fn rule(stem: &str, of: Type) -> Option<Rule> {
    use Rule::*;
    Some(match stem {
        "mov" | "movk" | "sext_i32" => KeepsScc(|i| i.a),
        "cselect" => KeepsScc(|i| if i.scc { i.a } else { i.b }),
        "cmov" | "cmovk" => KeepsScc(|i| if i.scc { i.b } else { i.a }),

        "add" | "addk" => SetsScc(|i| i.of.checked(i.a.wrapping_add(i.b))),
        "sub" => SetsScc(|i| i.of.checked(i.a.wrapping_sub(i.b))),
        "addc" => SetsScc(|i| i.of.checked(i.a + i.b + u64::from(i.scc))),
        "subb" => SetsScc(|i| i.of.checked(i.a.wrapping_sub(i.b + u64::from(i.scc)))),
        "lshl1_add" => SetsScc(|i| i.of.checked((i.a << 1) + i.b)),
        "lshl2_add" => SetsScc(|i| i.of.checked((i.a << 2) + i.b)),
        "lshl3_add" => SetsScc(|i| i.of.checked((i.a << 3) + i.b)),
        "lshl4_add" => SetsScc(|i| i.of.checked((i.a << 4) + i.b)),
        "mul" | "mulk" => KeepsScc(|i| i.a.wrapping_mul(i.b)),
        "mul_hi" => KeepsScc(|i| i.a.wrapping_mul(i.b) >> 32),
        "min" => SetsScc(|i| choose((i.a as i64) < i.b as i64, i)),
        "max" => SetsScc(|i| choose(i.a as i64 >= i.b as i64, i)),
        "abs" => TestsResult(|i| (i.a as i64).unsigned_abs()),
        "absdiff" => TestsResult(|i| (i.a.wrapping_sub(i.b) as i32).unsigned_abs().into()),

        "not" => TestsResult(|i| !i.a),
        "lshl" => TestsResult(|i| i.a << i.of.position(i.b)),
        "lshr" => TestsResult(|i| i.a >> i.of.position(i.b)),
        "ashr" => TestsResult(|i| (i.a as i64 >> i.of.position(i.b)) as u64),
        "bfe" => TestsResult(extract),
        "bfm" => KeepsScc(|i| ones(i.of.position(i.a)) << i.of.position(i.b)),
        "brev" => KeepsScc(|i| i.a.reverse_bits() >> (64 - i.of.bits)),
        "bitset0" => KeepsScc(|i| i.a & !(1 << i.of.position(i.b))),
        "bitset1" => KeepsScc(|i| i.a | 1 << i.of.position(i.b)),
        "bcnt0_i32" => TestsResult(|i| (i.of.bits - i.a.count_ones()).into()),
        "bcnt1_i32" => TestsResult(|i| i.a.count_ones().into()),
        "ctz_i32" | "ff1_i32" => KeepsScc(|i| found(i.a.trailing_zeros(), i.of.bits)),
        "clz_i32" | "flbit_i32" if !of.signed => KeepsScc(|i| leading_zeros(i.a, i.of.bits)),
        "cls" | "cls_i32" | "flbit" | "flbit_i32" => {
            KeepsScc(|i| leading_zeros(i.a ^ (i.a as i64 >> 63) as u64, i.of.bits))
        }
        "pack_ll_b32" => KeepsScc(|i| i.a & 0xffff | i.b << 16),
        "pack_lh_b32" => KeepsScc(|i| i.a & 0xffff | i.b & !0xffff),
        "pack_hl_b32" => KeepsScc(|i| i.a >> 16 | i.b << 16),
        "pack_hh_b32" => KeepsScc(|i| i.a >> 16 | i.b & !0xffff),

        // Only equality comes in 64 bits, so a signed comparison serves both types.
        "cmp_eq" | "cmpk_eq" => Compares(|i| i.a == i.b),
        "cmp_lg" | "cmpk_lg" => Compares(|i| i.a != i.b),
        "cmp_lt" | "cmpk_lt" => Compares(|i| (i.a as i64) < i.b as i64),
        "cmp_le" | "cmpk_le" => Compares(|i| i.a as i64 <= i.b as i64),
        "cmp_gt" | "cmpk_gt" => Compares(|i| i.a as i64 > i.b as i64),
        "cmp_ge" | "cmpk_ge" => Compares(|i| i.a as i64 >= i.b as i64),
        "bitcmp0" => Compares(|i| i.a >> i.of.position(i.b) & 1 == 0),
        "bitcmp1" => Compares(|i| i.a >> i.of.position(i.b) & 1 == 1),
        _ => TestsResult(logic(stem)?),
    })
}

/// Combines a mask with EXEC, and gives EXEC as it was before or is after.
fn change_exec(
    syntax: &mut Syntax,
    combine: fn(Inputs) -> u64,
    of: Type,
    before: bool,
) -> Outcome<Action> {
    let ((result, pair), mask) = (syntax.scalar_result()?, Source::next(syntax, of.bits)?);
    Ok(Action::simple(move |wave| {
        let (a, b, scc) = (mask.read(wave), wave.scalar(EXEC, of.bits == 64), false);
        let exec = combine(Inputs { a, b, scc, of }) & ones(of.bits);
        wave.set_scalar(EXEC, of.bits == 64, exec);
        wave.set_scalar(result, pair, if before { b } else { exec });
        wave.set_scc(exec != 0);
    }))
}

/// A move in which M0 is added to the number of one register.
fn move_relative(syntax: &mut Syntax, from_relative: bool) -> Outcome<Action> {
    let ((result, pair), source) = (syntax.scalar_result()?, Source::next(syntax, 32)?);
    Ok(Action::simple(move |wave| {
        // The manuals make a source out of range read s0, and drop such a result.
        let offset = |first: u8| {
            let index = u64::from(first) + wave.scalar(M0, false);
            (index < VCC.into()).then_some(index as u8)
        };
        let (result, value) = match source {
            Source::Register { first, .. } if from_relative => {
                (result, wave.scalar(offset(first).unwrap_or(0), pair))
            }
            _ => (offset(result).unwrap_or(DISCARD), source.read(wave)),
        };
        wave.set_scalar(result, pair, value);
    }))
}

fn compute(syntax: &mut Syntax, stem: &str, rule: Rule, of: Type) -> Outcome<Action> {
    let (result, pair) = match rule {
        Rule::Compares(_) => (DISCARD, false),
        _ => syntax.scalar_result()?,
    };
    let mut sources = Vec::new();
    if matches!(
        stem,
        "cmov" | "cmovk" | "addk" | "mulk" | "bitset0" | "bitset1"
    ) {
        sources.push(Source::Register {
            first: result,
            pair,
        });
    }
    let short_constant = stem.ends_with('k') || stem.starts_with("cmpk");
    while syntax.operands_left() > 0 {
        sources.push(match Source::new(syntax.place()?, of.bits, of.signed)? {
            Source::Constant(value) if short_constant && of.signed => {
                Source::Constant(sign_extend(value, 16))
            }
            source => source,
        });
    }
    let [a, b] = match sources[..] {
        [a] => [a, Source::Constant(0)],
        [a, b] => [a, b],
        _ => return unknown("these operands"),
    };
    let result_bits = ones(if pair { 64 } else { of.bits.max(32) });
    Ok(Action::simple(move |wave| {
        let (a, b, scc) = (of.widen(a.read(wave)), of.widen(b.read(wave)), wave.scc());
        let inputs = Inputs { a, b, scc, of };
        let (value, scc) = match rule {
            Rule::KeepsScc(compute) => (compute(inputs), scc),
            Rule::TestsResult(compute) => {
                let value = compute(inputs);
                (value, value & result_bits != 0)
            }
            Rule::SetsScc(compute) => compute(inputs),
            Rule::Compares(compare) => (0, compare(inputs)),
        };
        wave.set_scalar(result, pair, value);
        wave.set_scc(scc);
    }))
}

pub fn decode(syntax: &mut Syntax) -> Outcome<Option<Action>> {
    let name = syntax
        .mnemonic
        .strip_prefix("s_")
        .and_then(|name| name.rsplit_once('_'));
    let Some((stem, Some(of))) = name.map(|(stem, of)| (stem, Type::named(of))) else {
        return Ok(None);
    };
    let action = match stem.rsplit_once('_') {
        Some((stem, kind @ ("saveexec" | "wrexec"))) => {
            logic(stem).map(|combine| change_exec(syntax, combine, of, kind == "saveexec"))
        }
        _ if matches!(stem, "movrels" | "movreld") => {
            Some(move_relative(syntax, stem == "movrels"))
        }
        _ => rule(stem, of).map(|rule| compute(syntax, stem, rule, of)),
    };
    action.transpose()
}
