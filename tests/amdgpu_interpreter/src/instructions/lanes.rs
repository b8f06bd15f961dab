//! Instructions that move values between lanes, and DPP, which does so for any instruction's operand.

use super::{Action, scalar::Source};
use crate::{Outcome, syntax::Syntax, unknown, wave::*};

/// What a lane gets when its source is inactive or does not exist.
#[derive(Clone, Copy)]
struct Edges {
    read_inactive: bool,
    /// Otherwise the lane's result is not written.
    give_zero: bool,
}

const ZERO_IF_INACTIVE: Edges = Edges {
    read_inactive: false,
    give_zero: true,
};

/// Each active lane's value from the lane that `source` names, and the lanes that got one.
#[inline(always)]
fn gather(
    wave: &Wave,
    from: u16,
    edges: Edges,
    source: impl Fn(usize) -> Option<usize>,
) -> (Register, u64) {
    let (exec, from) = (wave.exec(), wave.vector(from));
    let (mut values, mut valid) = (Register([[0; 32]; 2]), exec);
    for lane in lanes_in(exec) {
        match source(lane).filter(|source| edges.read_inactive || exec >> source & 1 != 0) {
            Some(source) => values[lane] = from[source],
            None if edges.give_zero => {}
            None => valid &= !(1 << lane),
        }
    }
    (values, valid)
}

fn write(wave: &mut Wave, to: u16, (values, lanes): (Register, u64)) {
    let to = wave.vector_mut(to);
    lanes_in(lanes).for_each(|lane| to[lane] = values[lane]);
}

/// A fixed movement of an instruction's first source.
#[derive(Clone)]
pub struct Dpp {
    sources: [Option<u8>; 64],
    enabled: u64,
    edges: Edges,
}

/// Gives a lane's source, from the lane and the control's argument.
type Pattern = fn(usize, usize) -> Option<usize>;

fn pattern(syntax: &mut Syntax) -> Outcome<(Pattern, usize)> {
    if let Some(picks) = syntax.list("quad_perm", 2) {
        return Ok((|lane, picks| Some(quad(lane, picks)), picks as usize));
    }
    if syntax.flag("row_mirror") {
        return Ok((|lane, mask| Some(lane ^ mask), 15));
    }
    if syntax.flag("row_half_mirror") {
        return Ok((|lane, mask| Some(lane ^ mask), 7));
    }
    let patterns: [(&str, Pattern); 11] = [
        ("row_shl", |lane, n| {
            (lane % 16 + n < 16).then_some(lane + n)
        }),
        ("row_shr", |lane, n| (lane % 16 >= n).then(|| lane - n)),
        ("row_ror", |lane, n| {
            Some(lane & !15 | lane.wrapping_sub(n) & 15)
        }),
        ("row_share", |lane, n| Some(lane & !15 | n)),
        ("row_newbcast", |lane, n| Some(lane & !15 | n)),
        ("row_xmask", |lane, n| Some(lane ^ n)),
        ("row_bcast", |lane, n| (lane & !n).checked_sub(1)),
        ("wave_shl", |lane, _| (lane < 63).then_some(lane + 1)),
        ("wave_shr", |lane, _| lane.checked_sub(1)),
        ("wave_rol", |lane, _| Some((lane + 1) % 64)),
        ("wave_ror", |lane, _| Some((lane + 63) % 64)),
    ];
    let found = patterns
        .iter()
        .find_map(|(name, pattern)| Some((*pattern, syntax.number(name)? as usize)));
    found.map_or_else(|| unknown("this DPP control"), Ok)
}

fn quad(lane: usize, picks: usize) -> usize {
    lane & !3 | picks >> (lane % 4 * 2) & 3
}

impl Dpp {
    pub fn new(syntax: &mut Syntax) -> Outcome<Self> {
        let eights = syntax.list("dpp8", 3);
        let (pattern, argument): (Pattern, _) = match eights {
            Some(picks) => (
                |lane, picks| Some(lane & !7 | picks >> (lane % 8 * 3) & 7),
                picks as usize,
            ),
            None => pattern(syntax)?,
        };
        let [rows, banks] = ["row_mask", "bank_mask"].map(|name| syntax.number(name).unwrap_or(15));
        let enabled = (0..64).filter(|lane| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0);
        Ok(Dpp {
            sources: std::array::from_fn(|lane| pattern(lane, argument).map(|source| source as u8)),
            enabled: enabled.map(|lane| 1 << lane).sum(),
            edges: Edges {
                read_inactive: syntax.number("fi") == Some(1),
                give_zero: syntax.number("bound_ctrl").is_some() || eights.is_some(),
            },
        })
    }

    /// Moves one register into another, and gives the lanes whose results are to be written.
    pub fn apply(&self, wave: &mut Wave, from: u16, to: u16) -> u64 {
        let (values, valid) = gather(wave, from, self.edges, |lane| {
            self.sources[lane].map(usize::from)
        });
        *wave.vector_mut(to) = values;
        valid & self.enabled
    }
}

/// `other_row` is 16 to read the neighbouring row, or 0.
fn permute_rows(syntax: &mut Syntax, other_row: usize) -> Outcome<Action> {
    let (to, from) = (syntax.vector()?, syntax.vector()?);
    let (low, high) = (Source::next(syntax, 32)?, Source::next(syntax, 32)?);
    let options = syntax.list("op_sel", 1).unwrap_or(0);
    let edges = Edges {
        read_inactive: options & 1 != 0,
        give_zero: options & 2 != 0,
    };
    Ok(Action::simple(move |wave| {
        let picks = (low.read(wave) | high.read(wave) << 32) as usize;
        let source = |lane: usize| Some((lane & !15 ^ other_row) | picks >> (lane % 16 * 4) & 15);
        write(wave, to, gather(wave, from, edges, source));
    }))
}

fn swizzle(syntax: &mut Syntax) -> Outcome<Action> {
    let (to, from) = (syntax.vector()?, syntax.vector()?);
    let code = usize::from(syntax.immediate("offset"));
    let source: fn(usize, usize) -> usize = match code {
        ..0x8000 => |lane, code| lane & 32 | ((lane & code | code >> 5) ^ code >> 10) & 31,
        0x8000..0xc000 => quad,
        _ => return unknown("the rotating and FFT swizzles"),
    };
    Ok(Action::simple(move |wave| {
        write(
            wave,
            to,
            gather(wave, from, ZERO_IF_INACTIVE, |lane| {
                Some(source(lane, code))
            }),
        )
    }))
}

/// Each lane names another by a byte address, to read from it (`backward`) or to send to it.
fn permute(syntax: &mut Syntax, backward: bool) -> Outcome<Action> {
    let (to, addresses, from) = (syntax.vector()?, syntax.vector()?, syntax.vector()?);
    let offset = syntax.number("offset").unwrap_or(0) as usize;
    Ok(Action::simple(move |wave| {
        let other =
            |lane: usize| ((wave.vector(addresses)[lane] as usize + offset) / 4) & (wave.lanes - 1);
        let moved = if backward {
            gather(wave, from, ZERO_IF_INACTIVE, |lane| Some(other(lane)))
        } else {
            let mut values = Register([[0; 32]; 2]);
            lanes_in(wave.exec()).for_each(|lane| values[other(lane)] = wave.vector(from)[lane]);
            (values, wave.exec())
        };
        write(wave, to, moved);
    }))
}

pub fn decode(syntax: &mut Syntax) -> Outcome<Option<Action>> {
    let pick = |wave: &Wave, lane: Source| lane.read(wave) as usize & (wave.lanes - 1);
    Ok(Some(match syntax.mnemonic {
        "v_readfirstlane_b32" => {
            let ((to, _), from) = (syntax.scalar_result()?, syntax.vector()?);
            Action::simple(move |wave| {
                let lane = lanes_in(wave.exec()).next().unwrap_or(0);
                wave.set_scalar(to, false, wave.vector(from)[lane].into());
            })
        }
        "v_readlane_b32" => {
            let ((to, _), from) = (syntax.scalar_result()?, syntax.vector()?);
            let lane = Source::next(syntax, 32)?;
            Action::simple(move |wave| {
                wave.set_scalar(to, false, wave.vector(from)[pick(wave, lane)].into())
            })
        }
        "v_writelane_b32" => {
            let (to, value) = (syntax.vector()?, Source::next(syntax, 32)?);
            let lane = Source::next(syntax, 32)?;
            Action::simple(move |wave| {
                let lane = pick(wave, lane);
                wave.vector_mut(to)[lane] = value.read(wave) as u32;
            })
        }
        "v_permlane16_b32" => permute_rows(syntax, 0)?,
        "v_permlanex16_b32" => permute_rows(syntax, 16)?,
        "ds_swizzle_b32" => swizzle(syntax)?,
        "ds_bpermute_b32" => permute(syntax, true)?,
        "ds_permute_b32" => permute(syntax, false)?,
        _ => return Ok(None),
    }))
}
