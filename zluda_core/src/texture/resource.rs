//! The memory behind a texture or a surface, and what a view makes of it.

use super::{Array, Format, Mipmap, Shape, limits};
use crate::{Error, Handle, Result, context::Context, device::PITCH_ALIGNMENT, unsupported, valid};
use cuda_types::{CUDA_RESOURCE_VIEW_DESC, CUarray_format};
use std::{ops::RangeInclusive, sync::Arc};

#[derive(Clone, Copy)]
pub enum Resource {
    Array(Handle),
    Mipmap(Handle),
    Linear {
        address: u64,
        format: Format,
        bytes: u64,
    },
    Pitched {
        address: u64,
        format: Format,
        size: [u64; 2],
        pitch: u64,
    },
}

/// Part or all of an array or a mipmap.
pub(super) struct Image {
    /// The first level that is seen, and those after it.
    pub levels: Vec<Arc<Array>>,
    pub format: Format,
    pub first_slice: u32,
    pub layers: u32,
}

impl Resource {
    /// The same plain memory in another format, or the same array.
    pub(super) fn read_as(mut self, other: Format) -> Self {
        if let Self::Linear { format, .. } | Self::Pitched { format, .. } = &mut self {
            *format = other;
        }
        self
    }

    /// `None` for plain memory, which is only checked. As with any pointer that a kernel is
    /// given, the program vouches for its bounds.
    pub(super) fn image(self, context: &Context) -> Result<Option<Image>> {
        let levels = match self {
            Self::Array(Handle::NULL) | Self::Mipmap(Handle::NULL) => {
                return Err(Error::INVALID_VALUE);
            }
            Self::Array(handle) => vec![Array::find(handle)?],
            Self::Mipmap(handle) => {
                let levels = &Mipmap::find(handle)?.levels;
                levels.iter().map(|level| level.1.clone()).collect()
            }
            Self::Linear {
                address,
                format,
                bytes,
            } => {
                valid(bytes / u64::from(format.size) <= limits::max_linear_width(format))?;
                return check_plain(address, format).map(|()| None);
            }
            Self::Pitched {
                address,
                format,
                size,
                pitch,
            } => {
                valid((0..2).all(|axis| size[axis] <= limits::PITCHED_SIZE[axis].into()))?;
                valid(pitch <= limits::PITCH.into())?;
                valid(pitch.is_multiple_of(limits::PITCH_ALIGNMENT.into()))?;
                return check_plain(address, format).map(|()| None);
            }
        };
        levels[0].check_owner(context)?;
        let shape = levels[0].shape;
        Ok(Some(Image {
            levels,
            format: shape.format,
            first_slice: 0,
            layers: layers_from(&shape, 0),
        }))
    }
}

fn check_plain(address: u64, format: Format) -> Result {
    let is_aligned = address.is_multiple_of(PITCH_ALIGNMENT.into());
    valid(address != 0 && is_aligned && format.suits_plain_memory())
}

fn layers_from(shape: &Shape, first_slice: u32) -> u32 {
    match (shape.is_layered(), shape.is_cube()) {
        (true, true) => (shape.size[2] - first_slice) / 6,
        (true, false) => shape.size[2] - first_slice,
        _ => 1,
    }
}

impl Image {
    pub fn shape(&self) -> Shape {
        self.levels[0].shape
    }

    /// In texels of the image's own format, with 0 for the dimensions that it lacks.
    pub fn size(&self) -> [u32; 3] {
        let [width, height, depth] = self.shape().size;
        let scale = self.format.side() / self.shape().format.side();
        [width * scale, height * scale, depth]
    }

    /// Levels and layers beyond the last are left out.
    pub fn view(mut self, view: &CUDA_RESOURCE_VIEW_DESC, is_mipmap: bool) -> Result<Self> {
        let (shape, format) = (self.shape(), Format::of_view(view.format)?);
        let is_plain =
            shape.format.code == CUarray_format::UNSIGNED_INT32 || !format.is_compressed();
        valid(is_plain && !shape.format.is_compressed() && format.size == shape.format.size)?;
        self.format = format;
        let size = self.size().map(|size| size as usize);
        valid([view.width, view.height, view.depth] == size)?;
        let levels = view.firstMipmapLevel..=view.lastMipmapLevel;
        let layers = view.firstLayer..=view.lastLayer;
        let is_allowed = |range: &RangeInclusive<u32>, has_many: bool| {
            !range.is_empty() && (has_many || *range.end() == 0)
        };
        valid(is_allowed(&levels, is_mipmap) && is_allowed(&layers, shape.is_layered()))?;
        valid(view.reserved == [0; _])?;

        self.levels
            .truncate((*levels.end() as usize).saturating_add(1));
        self.levels
            .drain(..(self.levels.len() - 1).min(*levels.start() as usize));
        if shape.is_layered() {
            // Of a cube map, the first layer counts faces, and the number of layers counts cubes.
            let last_start = shape.size[2] - if shape.is_cube() { 6 } else { 1 };
            self.first_slice = last_start.min(*layers.start());
            let wanted = (layers.end() - layers.start()).saturating_add(1);
            self.layers = layers_from(&shape, self.first_slice).min(wanted);
        }
        // Kernels halve a size in texels, where the mipmap has halved it in blocks.
        let halves_alike = |size: u32| {
            size.max(1).is_power_of_two() || size.trailing_zeros() as usize >= self.levels.len() - 1
        };
        if format.is_compressed() && !self.shape().size[..2].iter().copied().all(halves_alike) {
            return Err(unsupported(
                "a compressed view of levels whose sizes have been rounded",
            ));
        }
        Ok(self)
    }
}
