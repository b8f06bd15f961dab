//! Takes an instruction's text apart.
//!
//! A decoder takes the operands and modifiers that it understands, and anything left is an error,
//! so no part of an instruction is ever ignored by accident.

use crate::{Model, Outcome, PRIVATE_APERTURE, SHARED_APERTURE, unknown, wave::*};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Vector {
        first: u16,
        count: u8,
    },
    Scalar {
        first: u8,
        count: u8,
    },
    /// An inline constant, which has this value at every width.
    Integer(i64),
    /// An inline constant, in the float format of its operand.
    Float(f64),
    /// A word that follows the instruction.
    Literal(u64),
    /// `null` or `off`.
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub place: Place,
    pub negated: bool,
    pub absolute: bool,
    pub sign_extended: bool,
    /// Written `v0.h`.
    pub high_half: bool,
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Operand {
            place,
            negated: false,
            absolute: false,
            sign_extended: false,
            high_half: false,
        }
    }
}

/// Where an instruction is, and what runs it.
#[derive(Clone, Copy)]
pub struct Site {
    pub model: Model,
    pub registers: Allocation,
    /// The address of the instruction after it.
    pub next: u64,
    /// The low half of its first word, for fields that the text spells out in names.
    pub immediate: u16,
}

pub struct Syntax<'a> {
    /// Without the suffix that names an encoding.
    pub mnemonic: &'a str,
    pub encoding: Option<&'a str>,
    pub site: Site,
    /// In reverse order.
    operands: Vec<Operand>,
    modifiers: Vec<&'a str>,
}

/// Splits at the commas and spaces outside brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separator = move |letter| {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        depth == 0 && matches!(letter, ' ' | ',')
    };
    text.split(separator).filter(|word| !word.is_empty())
}

fn number(text: &str) -> Option<i64> {
    match text.split_once("0x") {
        None => text.parse().ok(),
        Some(("", digits)) => Some(u64::from_str_radix(digits, 16).ok()? as i64),
        Some(("-", digits)) => Some(-i64::from_str_radix(digits, 16).ok()?),
        Some(_) => None,
    }
}

fn within<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

fn register(text: &str, registers: Allocation) -> Option<Place> {
    let (file, range) = text.split_at_checked(1)?;
    let bounds = within(range, "[", "]").and_then(|range| range.split_once(':'));
    let (first, last) = bounds.unwrap_or((range, range));
    let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
    let count = last - first + 1;
    let first = match file {
        "s" => return Some(Place::Scalar { first, count }),
        "v" => first.into(),
        "a" => registers.first_accumulator + u16::from(first),
        _ => return None,
    };
    (first + u16::from(count) <= registers.count).then_some(Place::Vector { first, count })
}

fn place(text: &str, registers: Allocation) -> Option<Place> {
    let scalar = |first, count| Place::Scalar { first, count };
    Some(match text {
        "vcc" => scalar(VCC, 2),
        "vcc_lo" => scalar(VCC, 1),
        "vcc_hi" => scalar(VCC + 1, 1),
        "exec" => scalar(EXEC, 2),
        "exec_lo" => scalar(EXEC, 1),
        "exec_hi" => scalar(EXEC + 1, 1),
        "m0" => scalar(M0, 1),
        "src_scc" => scalar(SCC, 1),
        "null" | "off" => Place::Nothing,
        "src_shared_base" => Place::Integer(i64::from(SHARED_APERTURE) << 32),
        "src_private_base" => Place::Integer(i64::from(PRIVATE_APERTURE) << 32),
        _ if text.starts_with("0x") => Place::Literal(number(text)? as u64),
        _ if text.starts_with("lit(") => Place::Literal(number(within(text, "lit(", ")")?)? as u64),
        _ if text.contains('.') => Place::Float(text.parse().ok()?),
        _ => return register(text, registers).or_else(|| number(text).map(Place::Integer)),
    })
}

fn operand(mut text: &str, registers: Allocation) -> Option<Operand> {
    let signed_number =
        (text.strip_prefix('-')).is_some_and(|rest| rest.starts_with(char::is_numeric));
    let mut strip = |open, close| within(text, open, close).map(|rest| text = rest).is_some();
    let negated = !signed_number && (strip("-", "") || strip("neg(", ")"));
    let absolute = strip("|", "|");
    let sign_extended = strip("sext(", ")");
    let high_half = !strip("", ".l") && strip("", ".h");
    Some(Operand {
        place: place(text, registers)?,
        negated,
        absolute,
        sign_extended,
        high_half,
    })
}

impl<'a> Syntax<'a> {
    pub fn new(text: &'a str, site: Site) -> Self {
        let mut words = words(text);
        let (mut mnemonic, mut encoding) = (words.next().unwrap_or_default(), None);
        while let Some((stem, suffix @ ("e32" | "e64" | "dpp" | "sdwa"))) =
            mnemonic.rsplit_once('_')
        {
            (mnemonic, encoding) = (stem, encoding.or(Some(suffix)));
        }
        let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
        for word in words {
            match operand(word, site.registers) {
                Some(operand) => operands.insert(0, operand),
                None => modifiers.push(word),
            }
        }
        Syntax {
            mnemonic,
            encoding,
            site,
            operands,
            modifiers,
        }
    }

    pub fn operands_left(&self) -> usize {
        self.operands.len()
    }

    pub fn operand(&mut self) -> Outcome<Operand> {
        let missing = || unknown("a special register, or one that the descriptor does not ask for");
        self.operands.pop().map_or_else(missing, Ok)
    }

    /// The next operand, which has no modifiers.
    pub fn place(&mut self) -> Outcome<Place> {
        let operand = self.operand()?;
        if operand.negated || operand.absolute || operand.sign_extended || operand.high_half {
            return unknown("a modifier on this operand");
        }
        Ok(operand.place)
    }

    pub fn vector(&mut self) -> Outcome<u16> {
        self.place()?.vector()
    }

    /// The first register of a scalar result, and whether it is a pair.
    pub fn scalar_result(&mut self) -> Outcome<(u8, bool)> {
        match self.place()? {
            Place::Scalar { first, count } => Ok((first, count == 2)),
            Place::Nothing => Ok((DISCARD, false)),
            _ => unknown("this result operand"),
        }
    }

    fn take<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, value) = modifiers.find_map(|(index, word)| Some((index, read(word)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.take(|word| (word == name).then_some(())).is_some()
    }

    /// A modifier `name:VALUE` whose value `read` understands.
    pub fn setting<T>(&mut self, name: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        self.take(|word| read(word.strip_prefix(name)?.strip_prefix(':')?))
    }

    pub fn number(&mut self, name: &str) -> Option<i64> {
        self.setting(name, number)
    }

    /// A list such as `op_sel:[0,1]`, packed from the lowest bit up with `bits` for each item.
    pub fn list(&mut self, name: &str, bits: u32) -> Option<u64> {
        self.setting(name, |list| {
            let mut items = within(list, "[", "]")?.rsplit(',');
            items.try_fold(0, |packed, item| {
                Some(packed << bits | item.parse::<u64>().ok()?)
            })
        })
    }

    /// `Site::immediate`, in place of the word that spells it out and starts with `prefix`.
    pub fn immediate(&mut self, prefix: &str) -> u16 {
        self.take(|word| word.starts_with(prefix).then_some(()));
        self.site.immediate
    }

    /// For instructions whose operands change nothing here.
    pub fn ignore_rest(&mut self) {
        self.operands.clear();
        self.modifiers.clear();
    }

    pub fn finish(&self) -> Outcome {
        match (self.modifiers.first(), self.operands.len()) {
            (None, 0) => Ok(()),
            (None, _) => unknown("so many operands"),
            (Some(word), _) => unknown(*word),
        }
    }
}

impl Place {
    pub fn vector(self) -> Outcome<u16> {
        match self {
            Place::Vector { first, .. } => Ok(first),
            _ => unknown("anything but a vector register here"),
        }
    }
}
