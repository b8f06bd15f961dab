//! The greatest sizes of textures and surfaces, which are those of compute capability 8.0.

use super::Format;
use cuda_types::CUdevice_attribute as A;

pub(super) const WIDTH_1D: u32 = 131_072;
pub(super) const SIZE_2D: [u32; 2] = [131_072, 65_536];
pub(super) const SIZE_3D: u32 = 16_384;
/// A volume may instead be narrower and deeper.
pub(super) const SIZE_3D_DEEP: [u32; 3] = [8192, 8192, 32_768];
/// The width and height of layers, faces, mipmaps, 1D surfaces, and arrays for gathering.
pub(super) const SIDE: u32 = 32_768;
pub(super) const LAYERS: u32 = 2048;
pub(super) const FACES: u32 = 2046;
pub(super) const PITCHED_SIZE: [u32; 2] = [131_072, 65_000];
pub(super) const PITCH: u32 = 2_097_120;
pub(super) const PITCH_ALIGNMENT: u32 = 32;

/// The most elements of a texture over linear memory.
pub fn max_linear_width(format: Format) -> u64 {
    (1 << 32) / u64::from(format.size.max(4))
}

pub(crate) fn device_limit(attribute: A) -> Option<u32> {
    Some(match attribute {
        A::TEXTURE_PITCH_ALIGNMENT => PITCH_ALIGNMENT,
        A::MAXIMUM_TEXTURE1D_WIDTH => WIDTH_1D,
        A::MAXIMUM_TEXTURE2D_WIDTH | A::MAXIMUM_SURFACE2D_WIDTH => SIZE_2D[0],
        A::MAXIMUM_TEXTURE2D_HEIGHT | A::MAXIMUM_SURFACE2D_HEIGHT => SIZE_2D[1],
        A::MAXIMUM_TEXTURE3D_WIDTH
        | A::MAXIMUM_TEXTURE3D_HEIGHT
        | A::MAXIMUM_TEXTURE3D_DEPTH
        | A::MAXIMUM_SURFACE3D_WIDTH
        | A::MAXIMUM_SURFACE3D_HEIGHT
        | A::MAXIMUM_SURFACE3D_DEPTH => SIZE_3D,
        A::MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE => SIZE_3D_DEEP[0],
        A::MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE => SIZE_3D_DEEP[1],
        A::MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE => SIZE_3D_DEEP[2],
        A::MAXIMUM_TEXTURE1D_LAYERED_WIDTH
        | A::MAXIMUM_TEXTURE2D_LAYERED_WIDTH
        | A::MAXIMUM_TEXTURE2D_LAYERED_HEIGHT
        | A::MAXIMUM_TEXTURE2D_GATHER_WIDTH
        | A::MAXIMUM_TEXTURE2D_GATHER_HEIGHT
        | A::MAXIMUM_TEXTURECUBEMAP_WIDTH
        | A::MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH
        | A::MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH
        | A::MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH
        | A::MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT
        | A::MAXIMUM_SURFACE1D_WIDTH
        | A::MAXIMUM_SURFACE1D_LAYERED_WIDTH
        | A::MAXIMUM_SURFACE2D_LAYERED_WIDTH
        | A::MAXIMUM_SURFACE2D_LAYERED_HEIGHT
        | A::MAXIMUM_SURFACECUBEMAP_WIDTH
        | A::MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => SIDE,
        A::MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        | A::MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        | A::MAXIMUM_SURFACE1D_LAYERED_LAYERS
        | A::MAXIMUM_SURFACE2D_LAYERED_LAYERS => LAYERS,
        A::MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS | A::MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => {
            FACES
        }
        // That of the largest element.
        A::MAXIMUM_TEXTURE1D_LINEAR_WIDTH => 1 << 28,
        A::MAXIMUM_TEXTURE2D_LINEAR_WIDTH => PITCHED_SIZE[0],
        A::MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => PITCHED_SIZE[1],
        A::MAXIMUM_TEXTURE2D_LINEAR_PITCH => PITCH,
        _ => return None,
    })
}
