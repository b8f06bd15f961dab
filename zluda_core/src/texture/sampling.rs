//! How a texture is sampled: the program's settings, as features of its descriptor.

use super::Format;
use crate::{Result, valid};
use cuda_types::{CUDA_TEXTURE_DESC, CUaddress_mode, CUfilter_mode};
use zluda_ptx::texture::{Class, Descriptor, Feature, Feature::*, Features, border_colour};

const READ_AS_INTEGER: u32 = 0x01;
const NORMALIZED_COORDINATES: u32 = 0x02;
const SRGB: u32 = 0x10;
const FULL_TRILINEAR: u32 = 0x20;
const SEAMLESS: u32 = 0x40;
/// Two of these have no name and no effect.
pub(super) const FLAGS_WITHOUT_SEAMLESS: u32 = 0x3f;

const MAX_ANISOTROPY: u32 = 16;

/// Unnormalized coordinates, clamped, and no filter.
pub(super) const DEFAULT: CUDA_TEXTURE_DESC = CUDA_TEXTURE_DESC {
    addressMode: [CUaddress_mode::CLAMP; 3],
    filterMode: CUfilter_mode::POINT,
    flags: 0,
    maxAnisotropy: 0,
    mipmapFilterMode: CUfilter_mode::POINT,
    mipmapLevelBias: 0.0,
    minMipmapLevelClamp: 0.0,
    maxMipmapLevelClamp: 0.0,
    borderColor: [0.0; 4],
    reserved: [0; _],
};

pub(super) fn check(settings: &CUDA_TEXTURE_DESC, class: Class, format: Format) -> Result {
    let axes = if class == Class::Volume { 3 } else { 2 };
    let modes = &settings.addressMode[..axes];
    let filters = [settings.filterMode, settings.mipmapFilterMode];
    let flags = FLAGS_WITHOUT_SEAMLESS | if class == Class::Cube { SEAMLESS } else { 0 };
    valid(modes.iter().all(|mode| mode.0 <= CUaddress_mode::BORDER.0))?;
    valid(
        filters
            .iter()
            .all(|filter| filter.0 <= CUfilter_mode::LINEAR.0),
    )?;
    valid(settings.flags & SRGB != 0 || !format.needs_srgb())?;
    valid(settings.flags & !flags == 0 && settings.reserved == [0; _])
}

/// Completes a descriptor. Settings that can have no effect set no feature, and so cost no code.
pub(super) fn apply(
    descriptor: &mut Descriptor,
    settings: &CUDA_TEXTURE_DESC,
    (class, format, is_mipmap): (Class, Format, bool),
) {
    let has = |flag: u32| settings.flags & flag != 0;
    let meaning = format.features(has(READ_AS_INTEGER), has(SRGB));
    descriptor.features = descriptor.features | meaning;
    if class == Class::Buffer {
        return;
    }
    let is_linear = settings.filterMode == CUfilter_mode::LINEAR;
    let blends_levels = is_mipmap && settings.mipmapFilterMode == CUfilter_mode::LINEAR;
    // Without the flag a mipmap's coordinates are normalized all the same, but do not repeat.
    let may_repeat = has(NORMALIZED_COORDINATES) || class == Class::Cube;
    let is_normalized = may_repeat || is_mipmap;
    let is_seamless = has(SEAMLESS) && class == Class::Cube;
    let is_anisotropic = settings.maxAnisotropy > 1
        && (is_linear || blends_levels)
        && meaning.has(Fraction | Half | Single);
    let axes = match class {
        _ if is_seamless => 0,
        Class::Lines => 1,
        Class::Volume => 3,
        _ => 2,
    };
    let mut features = descriptor.features;
    for (axis, &mode) in settings.addressMode[..axes].iter().enumerate() {
        let repeats = may_repeat && (axis != 1 || descriptor.size[axis] > 1);
        features = features
            .with_if(repeats && mode == CUaddress_mode::WRAP, Feature::WRAP[axis])
            .with_if(
                repeats && mode == CUaddress_mode::MIRROR,
                Feature::MIRROR[axis],
            )
            .with_if(mode == CUaddress_mode::BORDER, Feature::BORDER[axis]);
    }
    descriptor.features = features
        .with_if(descriptor.size[1] > 1 || features.has(BorderY), TwoRows)
        .with_if(is_normalized, Normalized)
        .with_if(is_seamless, Seamless)
        .with_if(is_anisotropic, Anisotropic)
        .with_if(is_linear, Linear)
        .with_if(descriptor.last_level > 0, Mipmapped)
        .with_if(blends_levels, LinearBetweenLevels);
    if features.has(Features::from(BorderX) | BorderY | BorderZ) {
        descriptor.border = border_colour(meaning, settings.borderColor);
    }

    let in_256ths = |levels: f32| (levels.clamp(-1024.0, 1024.0) * 256.0) as i32;
    let limit = |levels| (in_256ths(levels).max(0) as u32).min(descriptor.last_level << 8);
    descriptor.least_level = limit(settings.minMipmapLevelClamp);
    descriptor.greatest_level = limit(settings.maxMipmapLevelClamp);
    descriptor.level_bias = in_256ths(settings.mipmapLevelBias);
    let anisotropy = settings.maxAnisotropy.min(MAX_ANISOTROPY) & !1;
    descriptor.anisotropy = if is_linear { anisotropy.max(1) } else { 1 };
    (descriptor.level_slope, descriptor.level_start) = match anisotropy {
        _ if !blends_levels || has(FULL_TRILINEAR) => (8, 0),
        0 => (8, 0),
        2 => (12, 504),
        4 | 6 => (14, 756),
        _ => (16, 1024),
    };
}
