//! The types of a matrix's elements.

use crate::{
    builder::{Val, Vals},
    math::{small_float::Format, tiny_float::Tiny},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Bit,
    Integer { bits: u32, signed: bool },
    Tiny(Tiny),
    Small(Format),
    Tf32,
    F32,
    F64,
}

impl Element {
    pub const F16: Element = Element::Small(Format::Half);
    pub const S32: Element = Element::Integer {
        bits: 32,
        signed: true,
    };

    pub fn named(name: &str) -> Option<Element> {
        Some(match name {
            "b1" => Element::Bit,
            "u4" | "s4" | "u8" | "s8" | "s32" => Element::Integer {
                bits: name[1..].parse().ok()?,
                signed: name.starts_with('s'),
            },
            "e4m3" | "e5m2" => Element::Tiny(name.parse().ok()?),
            "f16" => Element::F16,
            "bf16" => Element::Small(Format::Brain),
            "tf32" => Element::Tf32,
            "f32" => Element::F32,
            "f64" => Element::F64,
            _ => return None,
        })
    }

    pub fn bits(self) -> u32 {
        match self {
            Element::Bit => 1,
            Element::Integer { bits, .. } => bits,
            Element::Tiny(_) => 8,
            Element::Small(_) => 16,
            Element::Tf32 | Element::F32 => 32,
            Element::F64 => 64,
        }
    }

    pub fn per_register(self) -> u32 {
        32u32.div_ceil(self.bits())
    }

    /// What is cheaper to do to a register before it is handed to other lanes.
    pub(super) fn prepare(self, register: Val<'_>) -> Val<'_> {
        if self == Element::Tf32 {
            register & !0x1fff
        } else {
            register
        }
    }

    /// Sums in `f16` are kept in `F32` meanwhile, and rounded once.
    pub fn unpack_sums<'b>(self, registers: &[Val<'b>]) -> Vals<'b> {
        let each = |&register| (0..self.per_register()).map(move |index| self.get(register, index));
        registers.iter().flat_map(each).collect()
    }

    pub fn pack_sums<'b>(self, sums: &[Val<'b>]) -> Vals<'b> {
        let narrow = |sum| Format::Half.narrow_nearest(sum);
        let pack = |pair: &[Val<'b>]| narrow(pair[1]) << 16 | narrow(pair[0]);
        match self {
            Element::F16 => sums.chunks(2).map(pack).collect(),
            _ => sums.into(),
        }
    }

    /// One of a register's elements, as an `I32`, `F32` or `F64`.
    pub fn get(self, register: Val<'_>, index: u32) -> Val<'_> {
        let shifted = || register >> i64::from(index * self.bits());
        match self {
            Element::Bit => shifted() & 1,
            Element::Integer { bits, signed: true } => {
                (register << i64::from(32 - (index + 1) * bits)).shr_signed(i64::from(32 - bits))
            }
            Element::Integer { bits, .. } => shifted().extend_from(bits, false),
            Element::Tiny(tiny) => tiny.widen(shifted()),
            Element::Small(Format::Brain) if index == 1 => (register & !0xffff).float(),
            Element::Small(format) => format.widen(shifted() & 0xffff),
            Element::Tf32 | Element::F32 | Element::F64 => register.float(),
        }
    }
}
