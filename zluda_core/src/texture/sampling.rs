//! How a texture is sampled: the program's settings, as features of its descriptor.

use super::Format;
use crate::{Result, valid};
use cuda_types::{CUDA_TEXTURE_DESC, CUaddress_mode, CUfilter_mode};
use zluda_ptx::texture::{Class, Descriptor, Feature, Feature::*, Features, border_colour};

const READ_AS_INTEGER: u32 = 0x01;
const NORMALIZED_COORDINATES: u32 = 0x02;
const SRGB: u32 = 0x10;
const SEAMLESS: u32 = 0x40;
/// The others have no effect. One turns off a shortcut that CUDA's fetches never take.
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

pub(super) fn check(settings: &CUDA_TEXTURE_DESC, class: Class) -> Result {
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
    let filters = |mode| mode == CUfilter_mode::LINEAR && meaning.has(Fraction | Half | Single);
    let is_normalized = has(NORMALIZED_COORDINATES) || is_mipmap || class == Class::Cube;
    let is_seamless = has(SEAMLESS) && class == Class::Cube;
    let axes = match class {
        _ if is_seamless => 0,
        Class::Lines => 1,
        Class::Volume => 3,
        _ => 2,
    };
    let mut features = descriptor.features;
    for (axis, &mode) in settings.addressMode[..axes].iter().enumerate() {
        let repeats = has(NORMALIZED_COORDINATES) && (axis == 0 || descriptor.size[axis] > 1);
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
        .with_if(filters(settings.filterMode), Linear)
        .with_if(descriptor.last_level > 0, Mipmapped)
        .with_if(
            is_mipmap && filters(settings.mipmapFilterMode),
            LinearBetweenLevels,
        );
    if features.has(Features::from(BorderX) | BorderY | BorderZ) {
        descriptor.border = border_colour(meaning, settings.borderColor);
    }

    let in_256ths = |levels: f32| (levels.clamp(-1024.0, 1024.0) * 256.0) as i32;
    let limit = |levels| (in_256ths(levels).max(0) as u32).min(descriptor.last_level << 8);
    descriptor.least_level = limit(settings.minMipmapLevelClamp);
    descriptor.greatest_level = limit(settings.maxMipmapLevelClamp);
    descriptor.level_bias = in_256ths(settings.mipmapLevelBias);
    descriptor.anisotropy = settings.maxAnisotropy.clamp(1, MAX_ANISOTROPY);
}
