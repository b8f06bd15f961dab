//! The formats of elements.

use crate::{Error, Result, valid};
use cuda_types::{CUarray_format as F, CUresourceViewFormat};
use zluda_ptx::texture::{Feature, Feature::*, Features};

/// A format and a number of channels that go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub code: F,
    pub channels: u32,
    /// The bytes of an element.
    pub(super) size: u32,
    storage: Features,
}

impl Format {
    pub fn new(code: F, channels: u32) -> Result<Self> {
        valid(matches!(channels, 1 | 2 | 4))?;
        let unsigned = Features::default();
        // These come in threes, of one, two and four channels.
        let is_one_of = |first: F| code.0 == first.0 + channels.ilog2();
        let (bits, meaning) = match code {
            F::UNSIGNED_INT8 => (8, unsigned),
            F::UNSIGNED_INT16 => (16, unsigned),
            F::UNSIGNED_INT32 => (32, unsigned),
            F::SIGNED_INT8 => (8, Signed.into()),
            F::SIGNED_INT16 => (16, Signed.into()),
            F::SIGNED_INT32 => (32, Signed.into()),
            F::HALF => (16, Half.into()),
            F::FLOAT => (32, Single.into()),
            F::UNORM_INT_101010_2 if channels == 4 => (8, Packed | Fraction),
            _ if is_one_of(F::UNORM_INT8X1) => (8, Fraction.into()),
            _ if is_one_of(F::UNORM_INT16X1) => (16, Fraction.into()),
            _ if is_one_of(F::SNORM_INT8X1) => (8, Fraction | Signed),
            _ if is_one_of(F::SNORM_INT16X1) => (16, Fraction | Signed),
            _ => return Err(Error::INVALID_VALUE),
        };
        let size = bits / 8 * channels;
        let width = [Bits8, Bits16, Bits32][bits.ilog2() as usize - 3];
        let storage = (meaning | Feature::SIZES[size.ilog2() as usize])
            .with_if(!meaning.has(Packed), width)
            .with_if(channels > 1, Green)
            .with_if(channels > 2, BlueAndAlpha);
        Ok(Self {
            code,
            channels,
            size,
            storage,
        })
    }

    pub(super) fn of_view(view: CUresourceViewFormat) -> Result<Self> {
        const IN_THREES: [F; 8] = [
            F::UNSIGNED_INT8,
            F::SIGNED_INT8,
            F::UNSIGNED_INT16,
            F::SIGNED_INT16,
            F::UNSIGNED_INT32,
            F::SIGNED_INT32,
            F::HALF,
            F::FLOAT,
        ];
        let index = view.0.wrapping_sub(CUresourceViewFormat::UINT_1X8.0);
        let code = IN_THREES
            .get(index as usize / 3)
            .ok_or(Error::INVALID_VALUE)?;
        Self::new(*code, 1 << (index % 3))
    }

    /// Whether linear and pitched memory can have it, and not only arrays.
    pub(super) fn suits_plain_memory(self) -> bool {
        self.code.0 <= F::UNORM_INT_101010_2.0
    }

    /// Integers of 8 and 16 bits are read as fractions, unless asked for as they are.
    pub(super) fn features(self, as_integers: bool, srgb: bool) -> Features {
        let is_narrow_integer = self.storage.has(Bits8 | Bits16) && !self.storage.has(Half);
        let features = self
            .storage
            .with_if(is_narrow_integer && !as_integers, Fraction);
        let srgb = srgb && features.has(Fraction) && features.has(Bits8) && !features.has(Signed);
        // The last of two or four channels is alpha.
        features
            .with_if(srgb, SrgbRed)
            .with_if(srgb && self.channels == 4, SrgbGreenAndBlue)
    }
}
