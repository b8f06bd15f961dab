//! The vector ALU: from an instruction's syntax to the one or two operations that it stands for.

mod approximate;
mod convert;
mod division;
mod float;
mod function;
mod integer;
mod operation;

pub use function::Value;
pub use operation::Workspace;

use super::{Action, lanes::Dpp, scalar};
use crate::{
    Model, Outcome,
    syntax::{Operand, Place, Syntax},
    unknown,
    wave::*,
};
use function::{Function, Kind};
use half::f16;
use operation::{Field, Modifiers, Operation, Origin, Rest, Source};

const LOW_HALF: Field = Field { first: 0, bits: 16 };
const HIGH_HALF: Field = Field {
    first: 16,
    bits: 16,
};

/// What `name`, a mnemonic without `v_`, computes for a lane, and whether its result is then clamped as a float.
fn function(name: &str, syntax: &mut Syntax) -> Option<(Function, bool)> {
    let clamp = syntax.flag("clamp");
    if let Some(function) = convert::function(name).or_else(|| float::function(name)) {
        // On other results the bit only asks for an exception.
        return Some((function, clamp && matches!(function.result, Kind::Float(_))));
    }
    let function = if clamp {
        integer::saturating(name)
    } else {
        integer::function(name)
    };
    Some((function?, false))
}

fn origin(place: Place, kind: Kind) -> Outcome<Origin> {
    let constant = |bits| Origin::Uniform(scalar::Source::Constant(bits));
    Ok(match (place, kind) {
        (_, Kind::Mask) => Origin::Mask(scalar::Source::new(place, 64, false)?),
        (Place::Vector { first, .. }, _) => Origin::Vector(first),
        (Place::Float(value), Kind::Float(16)) => constant(f16::from_f32(value as f32).encode()),
        (Place::Float(_), Kind::Packed) => return unknown("a float constant for a packed operand"),
        (Place::Literal(high), Kind::Float(64)) if high >> 32 == 0 => constant(high << 32),
        (Place::Literal(whole), Kind::Float(64)) => constant(whole),
        _ => Origin::Uniform(scalar::Source::new(
            place,
            kind.bits().into(),
            matches!(kind, Kind::Signed(_)),
        )?),
    })
}

fn source(operand: Operand, kind: Kind, field: Option<Field>) -> Outcome<Source> {
    let Operand {
        negated,
        absolute,
        sign_extended,
        ..
    } = operand;
    if kind == Kind::Packed && (negated || absolute) {
        return unknown("a sign modifier on a packed operand");
    }
    let field = field.or(operand.high_half.then_some(HIGH_HALF));
    let modifiers = Modifiers {
        field,
        sign_extended,
        widened: false,
        absolute,
        negated,
    };
    Ok(Source {
        origin: origin(operand.place, kind)?,
        kind,
        modifiers: (field.is_some() || negated || absolute).then_some(modifiers),
    })
}

/// An SDWA selector, unless it picks the whole word.
fn selector(syntax: &mut Syntax, name: &str) -> Option<Field> {
    let field = |first, bits| Some(Some(Field { first, bits }));
    let picked = syntax.setting(name, |value| match value.split_once('_') {
        Some(("BYTE", index)) => field(8 * index.parse::<u8>().ok()?, 8),
        Some(("WORD", index)) => field(16 * index.parse::<u8>().ok()?, 16),
        _ => (value == "DWORD").then_some(None),
    });
    picked.flatten()
}

/// The bits of its register that a result takes.
fn result_field(syntax: &mut Syntax, kind: Kind, high: bool) -> Option<(Field, Rest)> {
    let rest = syntax.setting("dst_unused", |value| match value {
        "UNUSED_PAD" => Some(Rest::Zeros),
        "UNUSED_SEXT" => Some(Rest::SignAbove),
        "UNUSED_PRESERVE" => Some(Rest::Kept),
        _ => None,
    });
    if let Some(rest) = rest {
        return Some((selector(syntax, "dst_sel")?, rest));
    }
    // CDNA's older instructions, which are those with several encodings, clear the high half.
    let older = syntax.encoding.is_some() || syntax.mnemonic.contains("legacy");
    match kind.bits() {
        16 if high => Some((HIGH_HALF, Rest::Kept)),
        16 if !(older && syntax.site.model == Model::Gfx942) => Some((LOW_HALF, Rest::Kept)),
        _ => None,
    }
}

/// An operation that has no operands yet.
fn bare(function: Function, clamped: bool) -> Operation {
    let single = function.result == Kind::Float(32) && !function.sources.contains(&Kind::Float(64));
    Operation {
        function,
        sources: Vec::new(),
        result: None,
        field: None,
        masks: [None; 2],
        factor: None,
        clamped,
        rounds_as: if single { 32 } else { 64 },
    }
}

fn ordinary(name: &str, syntax: &mut Syntax) -> Outcome<Operation> {
    let Some((function, clamped)) = function(name, syntax) else {
        return unknown(syntax.mnemonic);
    };
    let mut operation = bare(function, clamped);
    let result = (function.result != Kind::Nothing)
        .then(|| syntax.operand())
        .transpose()?;
    let sets_exec = name.starts_with("cmpx");
    if function.flag && !(sets_exec && syntax.site.model == Model::Gfx1100) {
        operation.masks[0] = Some(syntax.scalar_result()?.0);
    }
    operation.masks[1] = sets_exec.then_some(EXEC);

    let mut high_halves = syntax.list("op_sel", 1).unwrap_or(0);
    for (position, &kind) in function.sources.iter().enumerate() {
        let (operand, high) = match (kind, result) {
            (Kind::LaneIndex, _) => {
                let (origin, modifiers) = (Origin::LaneIndex, None);
                operation.sources.push(Source {
                    origin,
                    kind,
                    modifiers,
                });
                continue;
            }
            (Kind::Mask, _) if syntax.operands_left() == 0 => {
                let count = syntax.site.model.lanes() as u8 / 32;
                (Place::Scalar { first: VCC, count }.into(), false)
            }
            (Kind::Mask, _) => (syntax.operand()?, false),
            (_, Some(result)) if function.accumulates && position + 1 == function.sources.len() => {
                // The list has a place for this source, which repeats the result's.
                high_halves >>= 1;
                (result, high_halves & 1 != 0)
            }
            _ => {
                let high = high_halves & 1 != 0;
                high_halves >>= 1;
                (syntax.operand()?, high)
            }
        };
        if high && kind.bits() != 16 {
            return unknown("op_sel on a whole word");
        }
        let field = ["src0_sel", "src1_sel"]
            .get(position)
            .and_then(|name| selector(syntax, name));
        operation
            .sources
            .push(source(operand, kind, field.or(high.then_some(HIGH_HALF)))?);
    }

    if let Some(result) = result {
        if high_halves != 0 && function.result.bits() != 16 {
            return unknown("op_sel on a whole word");
        }
        operation.result = Some(result.place.vector()?);
        operation.field = result_field(
            syntax,
            function.result,
            result.high_half || high_halves != 0,
        );
    }
    if let Kind::Float(_) = function.result {
        let factor = syntax.number("mul").map(|factor| factor as f32);
        operation.factor = factor.or(syntax.number("div").map(|divisor| 1.0 / divisor as f32));
    }
    Ok(operation)
}

/// One of the two elements of a packed operand.
fn element(mut operand: Operand, kind: Kind, high: bool) -> Outcome<Source> {
    if kind.bits() == 16 {
        return source(operand, kind, high.then_some(HIGH_HALF));
    }
    operand.place = match operand.place {
        Place::Vector { first, .. } => Place::Vector {
            first: first + u16::from(high),
            count: 1,
        },
        Place::Scalar { first, .. } => Place::Scalar {
            first: first + u8::from(high),
            count: 1,
        },
        Place::Integer(0) => Place::Integer(0),
        _ if high => return unknown("the high word of a constant"),
        constant => constant,
    };
    source(operand, kind, None)
}

/// `name` is what is done to each element.
fn packed(name: &str, syntax: &mut Syntax) -> Outcome<Vec<Operation>> {
    let Some((function, clamped)) = function(name, syntax) else {
        return unknown(syntax.mnemonic);
    };
    let result = syntax.operand()?;
    let mut operands = Vec::new();
    while syntax.operands_left() > 0 {
        operands.push(syntax.operand()?);
    }
    operands.extend(function.accumulates.then_some(result));
    let mut picks = [
        syntax.list("op_sel", 1).unwrap_or(0),
        syntax.list("op_sel_hi", 1).unwrap_or(7),
    ];
    let negations = ["neg_lo", "neg_hi"].map(|name| syntax.list(name, 1).unwrap_or(0));
    if negations != [0, 0] && !matches!(function.result, Kind::Float(_)) {
        return unknown("negation of packed integers");
    }
    // A packed move takes one word from each source, and `op_sel` picks both.
    let moves = name == "mov_b32";
    if moves {
        picks[1] = picks[0] >> 1;
    }
    let half = |index: usize| {
        let mut operation = bare(function, clamped);
        let operands = &operands[if moves { index } else { 0 }..];
        for (position, (&kind, &operand)) in function.sources.iter().zip(operands).enumerate() {
            let negated = negations[index] >> position & 1 != 0;
            let high = picks[index] >> position & 1 != 0;
            operation
                .sources
                .push(element(Operand { negated, ..operand }, kind, high)?);
        }
        let halves = function.result.bits() == 16;
        operation.result = Some(result.place.vector()? + if halves { 0 } else { index as u16 });
        operation.field = halves.then_some(([LOW_HALF, HIGH_HALF][index], Rest::Kept));
        Ok(operation)
    };
    [0, 1].map(half).into_iter().collect()
}

/// A fused multiply-add in single precision, of singles and halves.
fn mixed(function: Function, field: Option<Field>, syntax: &mut Syntax) -> Outcome<Operation> {
    let mut operation = bare(function, syntax.flag("clamp"));
    operation.result = Some(syntax.operand()?.place.vector()?);
    operation.field = field.map(|field| (field, Rest::Kept));
    let [high, halves] = ["op_sel", "op_sel_hi"].map(|name| syntax.list(name, 1).unwrap_or(0));
    for position in 0..3 {
        let widened = halves >> position & 1 != 0;
        let field = widened.then_some([LOW_HALF, HIGH_HALF][high as usize >> position & 1]);
        let mut source = source(
            syntax.operand()?,
            Kind::Float(if widened { 16 } else { 32 }),
            field,
        )?;
        source.kind = Kind::Float(32);
        source
            .modifiers
            .iter_mut()
            .for_each(|modifiers| modifiers.widened = widened);
        operation.sources.push(source);
    }
    Ok(operation)
}

/// Two moves, in opposite directions.
fn swap(name: &str, syntax: &mut Syntax) -> Outcome<Vec<Operation>> {
    let operands = [syntax.operand()?, syntax.operand()?];
    let function = integer::function(name).expect("moves are in the table");
    let one_way = |to: usize| {
        let mut operation = bare(function, false);
        operation
            .sources
            .push(source(operands[1 - to], function.result, None)?);
        operation.result = Some(operands[to].place.vector()?);
        operation.field = result_field(syntax, function.result, operands[to].high_half);
        Ok(operation)
    };
    [0, 1].map(one_way).into_iter().collect()
}

fn run(
    operations: &[Operation],
    active: u64,
    wave: &mut Wave,
    workspace: &mut Workspace,
) -> Outcome {
    // SAFETY: `Gpu::new` has checked the processor.
    unsafe { operation::run(operations, active, wave, workspace) }
}

fn plain(operations: Vec<Operation>, registers: Allocation) -> Action {
    Action::step(move |wave, machine| {
        if wave.indexing {
            let m0 = wave.scalar(M0, false);
            let offset = |operation: &Operation| operation.offset(m0 >> 12, m0 & 0xff, registers);
            let operations: Vec<_> = operations.iter().map(offset).collect();
            return run(&operations, wave.exec(), wave, &mut machine.workspace);
        }
        run(&operations, wave.exec(), wave, &mut machine.workspace)
    })
}

/// A move in which M0 is added to the registers that `which` names.
fn relative(which: u64, syntax: &mut Syntax) -> Outcome<Action> {
    let (operation, registers) = (ordinary("mov_b32", syntax)?, syntax.site.registers);
    Ok(Action::step(move |wave, machine| {
        let operation = operation.offset(which, wave.scalar(M0, false), registers);
        run(&[operation], wave.exec(), wave, &mut machine.workspace)
    }))
}

fn with_dpp(mut operations: Vec<Operation>, syntax: &mut Syntax) -> Outcome<Action> {
    let (dpp, spare) = (Dpp::new(syntax)?, syntax.site.registers.spare());
    let [Operation { sources, .. }] = &mut operations[..] else {
        return unknown("DPP on this instruction");
    };
    let Origin::Vector(from) = std::mem::replace(&mut sources[0].origin, Origin::Vector(spare))
    else {
        return unknown("DPP on a scalar");
    };
    let wide = sources[0].kind.bits() == 64;
    Ok(Action::step(move |wave, machine| {
        let active = dpp.apply(wave, from, spare);
        if wide {
            dpp.apply(wave, from + 1, spare + 1);
        }
        run(&operations, active, wave, &mut machine.workspace)
    }))
}

pub fn decode(syntax: &mut Syntax) -> Outcome<Option<Action>> {
    let Some(name) = syntax.mnemonic.strip_prefix("v_") else {
        return Ok(None);
    };
    let operations = match name {
        "movrels_b32" => return relative(1, syntax).map(Some),
        "movreld_b32" => return relative(8, syntax).map(Some),
        "swap_b32" => swap("mov_b32", syntax)?,
        "swap_b16" => swap("mov_b16", syntax)?,
        "fma_mix_f32" => vec![mixed(float::fma::<f32>(), None, syntax)?],
        "fma_mixlo_f16" => vec![mixed(float::fma_to_half(), Some(LOW_HALF), syntax)?],
        "fma_mixhi_f16" => vec![mixed(float::fma_to_half(), Some(HIGH_HALF), syntax)?],
        "dot4_i32_iu8" | "dot8_i32_iu4" => {
            let signed = syntax.list("neg_lo", 1).unwrap_or(0);
            vec![ordinary(&format!("{name}_{signed}"), syntax)?]
        }
        _ if let Some(name) = name.strip_prefix("pk_") => packed(name, syntax)?,
        _ => vec![ordinary(name, syntax)?],
    };
    match syntax.encoding {
        Some("dpp") => with_dpp(operations, syntax).map(Some),
        _ => Ok(Some(plain(operations, syntax.site.registers))),
    }
}

pub fn decode_pair<'a>(first: &mut Syntax<'a>, second: &mut Syntax<'a>) -> Outcome<Action> {
    let registers = first.site.registers;
    let decode =
        |syntax: &mut Syntax| ordinary(syntax.mnemonic.trim_start_matches("v_dual_"), syntax);
    Ok(plain(vec![decode(first)?, decode(second)?], registers))
}
