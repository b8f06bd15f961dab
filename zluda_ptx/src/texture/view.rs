//! A descriptor as generated code sees it.

use super::{Class, Descriptor, Features, Header, Modes, features::Known};
use crate::{
    builder::{Builder, Val, Vals},
    ir::*,
};
use std::mem::offset_of;

/// Loads a 32-bit field of a texture's descriptor, or one element of it.
macro_rules! field {
    ($texture:expr, $name:ident $([$index:expr])?) => {
        $texture.word(
            std::mem::offset_of!($crate::texture::Descriptor, $name) $(+ 4 * $index)?
        )
    };
}
pub(crate) use field;

#[derive(Clone, Copy)]
pub struct Texture<'b> {
    pub(super) b: &'b Builder,
    table: Val<'b>,
    descriptor: Val<'b>,
    known: Known,
}

pub(super) fn read<'b>(address: Val<'b>, ty: Type) -> Val<'b> {
    address.load(Space::Global, Sharing::ReadOnly, ty)
}

impl<'b> Texture<'b> {
    /// An object of any class. One beyond the table is at address 0, so that using it faults.
    pub fn any(table: Val<'b>, handle: Val<'b>) -> Self {
        let index = handle.low();
        let capacity = read(table + offset_of!(Header, capacity) as i64, Type::I32);
        let descriptor = null(table) + index.wide() * Descriptor::SIZE as i64;
        Self {
            b: table.builder,
            table,
            descriptor: index.below_unsigned(capacity).select(descriptor, 0),
            known: Known::NOTHING,
        }
    }

    /// The object if it has the class, and else the null one. An object that was made after the
    /// kernel was launched may be outside the modes, and then faults.
    pub fn of_class(self, class: Class, modes: &Modes) -> Self {
        let known = modes.of(class);
        let features = read(
            self.descriptor + offset_of!(Descriptor, features) as i64,
            Type::I64,
        );
        let fixed = known.all.0 | !known.any.0;
        let is_expected = (features & fixed as i64).equals(known.all.0 as i64);
        let descriptor = field!(self, class)
            .equals(class as i64)
            .select(is_expected.select(self.descriptor, 0), null(self.table));
        Self {
            descriptor,
            known,
            ..self
        }
    }

    /// One that has only features, for working out constants.
    pub(super) fn imagined(b: &'b Builder, features: Features) -> Self {
        Self {
            b,
            table: b.i64(0),
            descriptor: b.i64(0),
            known: Known::exactly(features),
        }
    }

    /// The same texture, for code that runs only if it has or lacks some features.
    fn given(mut self, features: Features, has_any: bool) -> Self {
        let possible = features.0 & self.known.any.0;
        if !has_any {
            self.known.any.0 &= !possible;
        } else if possible.is_power_of_two() {
            self.known.all.0 |= possible;
        }
        self
    }

    pub fn word(self, offset: usize) -> Val<'b> {
        read(self.descriptor + offset as i64, Type::I32)
    }

    pub(super) fn level_address(self, level: Val<'b>) -> Val<'b> {
        let levels = self.descriptor + offset_of!(Descriptor, levels) as i64;
        read(levels + level.wide() * 8, Type::I64)
    }

    /// An element of a table in the header.
    pub(super) fn header_word(self, offset: usize, index: Val<'b>) -> Val<'b> {
        read(self.table + offset as i64 + index.wide() * 4, Type::I32)
    }

    pub(super) fn srgb_entry(self, code: Val<'b>) -> Val<'b> {
        self.header_word(offset_of!(Header, srgb), code)
    }

    pub(super) fn may_have(self, features: impl Into<Features>) -> bool {
        self.known.any.has(features)
    }

    /// Whether it has any of the features.
    pub fn has(self, features: impl Into<Features>) -> Val<'b> {
        let features = features.into();
        if self.known.all.has(features) {
            return self.b.pred(true);
        }
        let possible = features.0 & self.known.any.0;
        let half = |index: usize| match (possible >> (32 * index)) as u32 {
            0 => self.b.i32(0),
            mask => field!(self, features[index]) & i64::from(mask),
        };
        (half(0) | half(1)).differs(0)
    }

    /// One of two constants, by whether it has any of the features.
    pub(super) fn either(self, features: impl Into<Features>, with: u32, without: u32) -> Val<'b> {
        self.has(features)
            .select(self.b.i32(with), self.b.i32(without))
    }

    /// Runs one of two pieces of code, by whether it has any of the features.
    pub(super) fn branch(
        self,
        features: impl Into<Features>,
        mut arm: impl FnMut(Self, bool) -> Vals<'b>,
    ) -> Vals<'b> {
        let features = features.into();
        self.b.branch(self.has(features), |has| {
            arm(self.given(features, has), has)
        })
    }

    /// Runs the code for the one case, by index, that has any of its features.
    pub(super) fn cases(
        self,
        cases: &[Features],
        arm: &mut dyn FnMut(Self, usize) -> Vals<'b>,
    ) -> Vals<'b> {
        let mut possible = (0..cases.len()).filter(|&index| self.may_have(cases[index]));
        let first = possible.next().unwrap_or(0);
        if possible.next().is_none() || self.known.all.has(cases[first]) {
            return arm(self.given(cases[first], true), first);
        }
        self.branch(cases[first], |this, has| match has {
            true => arm(this, first),
            false => this.cases(cases, arm),
        })
    }
}

fn null(table: Val<'_>) -> Val<'_> {
    table + Descriptor::offset(0) as i64
}
