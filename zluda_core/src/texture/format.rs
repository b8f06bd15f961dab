//! The formats of elements.

use crate::{Error, Result, valid};
use cuda_types::{CUarray_format as F, CUresourceViewFormat};
use zluda_ptx::texture::{Feature, Feature::*, Features};

/// A format and a number of channels that go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub code: F,
    pub channels: u32,
    /// The bytes of an element, which is a texel or a compressed block.
    pub(super) size: u32,
    storage: Features,
}

impl Format {
    pub fn new(code: F, channels: u32) -> Result<Self> {
        if let Some((wanted, size, storage)) = compressed(code) {
            valid(channels == wanted)?;
            let storage = storage.with_if(channels < 4, Opaque);
            return Ok(Self::with(code, channels, size, storage));
        }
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
        let storage = meaning.with_if(!meaning.has(Packed), width);
        Ok(Self::with(code, channels, size, storage))
    }

    fn with(code: F, channels: u32, size: u32, storage: Features) -> Self {
        let storage = (storage | Feature::SIZES[size.ilog2() as usize])
            .with_if(channels > 1, Green)
            .with_if(channels > 2, BlueAndAlpha);
        Self {
            code,
            channels,
            size,
            storage,
        }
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
        const COMPRESSED: [F; 10] = [
            F::BC1_UNORM,
            F::BC2_UNORM,
            F::BC3_UNORM,
            F::BC4_UNORM,
            F::BC4_SNORM,
            F::BC5_UNORM,
            F::BC5_SNORM,
            F::BC6H_UF16,
            F::BC6H_SF16,
            F::BC7_UNORM,
        ];
        let index = view.0.wrapping_sub(CUresourceViewFormat::UNSIGNED_BC1.0);
        if let Some(&code) = COMPRESSED.get(index as usize)
            && let Some((channels, size, storage)) = compressed(code)
        {
            // Unlike an array of the format, a view has no alpha of 1 in place of a missing one.
            return Ok(Self::with(code, channels, size, storage));
        }
        let index = view.0.wrapping_sub(CUresourceViewFormat::UINT_1X8.0);
        let code = IN_THREES
            .get(index as usize / 3)
            .ok_or(Error::INVALID_VALUE)?;
        Self::new(*code, 1 << (index % 3))
    }

    pub(super) fn is_compressed(self) -> bool {
        self.storage.has(Features::COMPRESSED)
    }

    /// The width and the height of an element, in texels.
    pub(super) fn side(self) -> u32 {
        if self.is_compressed() { 4 } else { 1 }
    }

    pub(super) fn needs_srgb(self) -> bool {
        matches!(
            self.code,
            F::BC1_UNORM_SRGB | F::BC2_UNORM_SRGB | F::BC3_UNORM_SRGB | F::BC7_UNORM_SRGB
        )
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

/// The channels of a compressed format, the bytes of a block, and what it is decoded to.
fn compressed(code: F) -> Option<(u32, u32, Features)> {
    let (bytes, words) = (Bits8 | Fraction, Bits16 | Fraction);
    Some(match code {
        F::BC1_UNORM | F::BC1_UNORM_SRGB => (4, 8, bytes | Bc1),
        F::BC2_UNORM | F::BC2_UNORM_SRGB => (4, 16, bytes | Bc2),
        F::BC3_UNORM | F::BC3_UNORM_SRGB => (4, 16, bytes | Bc3),
        F::BC4_UNORM => (1, 8, words | Bc4),
        F::BC4_SNORM => (1, 8, words | Bc4 | Signed),
        F::BC5_UNORM => (2, 16, words | Bc5),
        F::BC5_SNORM => (2, 16, words | Bc5 | Signed),
        F::BC6H_UF16 => (3, 16, Bits16 | Half | Bc6),
        F::BC6H_SF16 => (3, 16, Bits16 | Half | Bc6 | Signed),
        F::BC7_UNORM | F::BC7_UNORM_SRGB => (4, 16, bytes | Bc7),
        _ => return None,
    })
}
