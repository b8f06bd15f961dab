//! What a texture is like, and what code may assume of the textures that it will meet.

use serde::{Deserialize, Serialize};
use std::ops::BitOr;
use strum::EnumCount;

/// An instruction reaches only resources of its own class, and reads zeros from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, Hash, Serialize, Deserialize)]
#[repr(u32)]
pub enum Class {
    /// Linear memory.
    Buffer,
    /// 1D, 2D and layered 2D arrays, and pitched memory.
    Plane,
    /// Layered 1D arrays.
    Lines,
    Volume,
    Cube,
    Surface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    // The bytes of a texel.
    Size1,
    Size2,
    Size4,
    Size8,
    Size16,
    // How channels are stored.
    Bits8,
    Bits16,
    Bits32,
    /// Three of ten bits and one of two.
    Packed,
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6,
    Bc7,
    Green,
    BlueAndAlpha,
    /// Alpha is missing, and reads as 1 where it would be 0.
    Opaque,
    // What channels mean. With none of these they are unsigned integers.
    Signed,
    /// An integer stands for a number up to 1.
    Fraction,
    Half,
    Single,
    SrgbRed,
    SrgbGreenAndBlue,
    /// The resource has 2 GiB or more.
    Huge,
    // How it is sampled. An axis with no address mode clamps.
    Normalized,
    Linear,
    Mipmapped,
    LinearBetweenLevels,
    Seamless,
    Anisotropic,
    /// A 1D fetch, which is a 2D one along the top edge, can meet two different rows.
    TwoRows,
    WrapX,
    WrapY,
    WrapZ,
    MirrorX,
    MirrorY,
    MirrorZ,
    BorderX,
    BorderY,
    BorderZ,
}

impl Feature {
    pub const WRAP: [Self; 3] = [Self::WrapX, Self::WrapY, Self::WrapZ];
    pub const MIRROR: [Self; 3] = [Self::MirrorX, Self::MirrorY, Self::MirrorZ];
    pub const BORDER: [Self; 3] = [Self::BorderX, Self::BorderY, Self::BorderZ];
    /// By the logarithm of the size.
    pub const SIZES: [Self; 5] = [
        Self::Size1,
        Self::Size2,
        Self::Size4,
        Self::Size8,
        Self::Size16,
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Features(pub(super) u64);

impl Features {
    pub const COMPRESSED: Self = Self((2 << Feature::Bc7 as u32) - (1 << Feature::Bc1 as u32));

    pub fn has(self, any: impl Into<Self>) -> bool {
        self.0 & any.into().0 != 0
    }

    pub fn with_if(self, condition: bool, more: impl Into<Self>) -> Self {
        if condition { self | more } else { self }
    }
}

impl From<Feature> for Features {
    fn from(feature: Feature) -> Self {
        Self(1 << feature as u32)
    }
}

impl<T: Into<Features>> BitOr<T> for Features {
    type Output = Features;
    fn bitor(self, other: T) -> Features {
        Features(self.0 | other.into().0)
    }
}

impl BitOr for Feature {
    type Output = Features;
    fn bitor(self, other: Self) -> Features {
        Features::from(self) | other
    }
}

/// The features that all textures of a class have, and those that any has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Known {
    pub all: Features,
    pub any: Features,
}

impl Known {
    pub const NOTHING: Self = Self {
        all: Features(0),
        any: Features(u64::MAX),
    };

    /// Any features but those that are rare and take much code.
    const USUAL: Self = Self {
        all: Features(0),
        any: Features(
            !(Features::COMPRESSED.0
                | 1 << Feature::Anisotropic as u32
                | 1 << Feature::Huge as u32),
        ),
    };

    pub fn exactly(features: Features) -> Self {
        Self {
            all: features,
            any: features,
        }
    }
}

/// The textures that a kernel is compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modes([Option<Known>; Class::COUNT]);

impl Modes {
    pub const NONE: Self = Self([None; Class::COUNT]);
    pub const USUAL: Self = Self([Some(Known::USUAL); Class::COUNT]);

    pub fn allow(&mut self, class: Class, features: Features) {
        let known = self.0[class as usize].get_or_insert(Known::exactly(features));
        known.all.0 &= features.0;
        known.any.0 |= features.0;
        if class == Class::Surface {
            // Next to no surface access depends on the format, so it is not worth a new kernel.
            known.all = Features::default();
            known.any.0 |= !Features::from(Feature::Huge).0;
        }
    }

    pub fn allow_the_usual(&mut self, class: Class) {
        self.allow(class, Known::USUAL.all);
        self.allow(class, Known::USUAL.any);
    }

    pub fn has_any(&self, class: Class) -> bool {
        self.0[class as usize].is_some()
    }

    pub fn agree_on(&self, other: &Self, class: Class) -> bool {
        self.0[class as usize] == other.0[class as usize]
    }

    pub(super) fn of(&self, class: Class) -> Known {
        self.0[class as usize].unwrap_or_default()
    }
}
