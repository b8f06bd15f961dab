//! Makes the descriptor that kernels read.

use super::{Format, Resource, Role, resource::Image, sampling};

use zluda_ptx::texture::{Class, Descriptor, Feature};

/// From here on, offsets need more than 32 bits.
const HUGE_BYTES: u64 = 1 << 31;

/// A descriptor before it is told how to sample.
pub(super) struct Layout {
    descriptor: Descriptor,
    pub class: Class,
    pub format: Format,
    is_mipmap: bool,
    /// An array's, with 0 for the dimensions that it lacks.
    size: [u32; 3],
}

impl Layout {
    /// The image is what [`Resource::image`] gave, or a view of that. Pitched memory with no
    /// texels has no layout.
    pub fn new(resource: Resource, image: Option<Image>) -> Option<Self> {
        let (class, format, mut descriptor) = match (resource, &image) {
            (_, Some(image)) => of_image(image),
            (
                Resource::Linear {
                    address,
                    format,
                    bytes,
                },
                _,
            ) => {
                let width = (bytes / u64::from(format.size)) as u32;
                (Class::Buffer, format, of_plain(address, [width, 0], width))
            }
            (
                Resource::Pitched {
                    address,
                    format,
                    size,
                    pitch,
                },
                _,
            ) if !size.contains(&0) => {
                let pitch = pitch as u32 / format.size;
                (
                    Class::Plane,
                    format,
                    of_plain(address, size.map(|size| size as u32), pitch),
                )
            }
            _ => return None,
        };
        let [_, rows, slices] = descriptor.size.map(u64::from);
        let is_huge =
            u64::from(descriptor.pitch) * u64::from(format.size) * rows * slices >= HUGE_BYTES;
        descriptor.features = descriptor
            .features
            .with_if(is_huge && class != Class::Buffer, Feature::Huge);
        descriptor.texel_size = format.size;
        descriptor.reported_format = [format.code.0, format.channels];
        Some(Self {
            descriptor,
            class,
            format,
            is_mipmap: matches!(resource, Resource::Mipmap(_)),
            size: image.map_or([0; 3], |image| image.size()),
        })
    }

    pub fn describe(mut self, role: &Role) -> (Class, Descriptor) {
        let Role::Texture(settings, _) = role else {
            return self.surface();
        };
        let facts = (self.class, self.format, self.is_mipmap);
        sampling::apply(&mut self.descriptor, settings, facts);
        (self.class, self.descriptor)
    }

    fn surface(self) -> (Class, Descriptor) {
        let [width, height, depth] = self.size;
        let descriptor = Descriptor {
            features: self.descriptor.features | self.format.features(true, false),
            dimensions: 1 + u32::from(height > 0) + u32::from(self.class == Class::Volume),
            reported_size: match self.class {
                Class::Lines => [width, depth, 0],
                _ => [width, height, depth],
            },
            ..self.descriptor
        };
        (Class::Surface, descriptor)
    }
}

fn of_plain(address: u64, [width, height]: [u32; 2], pitch: u32) -> Descriptor {
    Descriptor {
        levels: [address; _],
        size: [width, height.max(1), 1],
        pitch,
        pitch_alignment: 1,
        reported_size: [width, height, 0],
        ..Descriptor::default()
    }
}

fn of_image(image: &Image) -> (Class, Format, Descriptor) {
    let shape = image.shape();
    let [width, height, depth] = image.size();
    let layers = if shape.is_layered() { image.layers } else { 0 };
    let (class, reported_size) = match height {
        _ if shape.is_cube() => (Class::Cube, [width, height, layers]),
        _ if shape.is_volume() => (Class::Volume, [width, height, depth]),
        0 if shape.is_layered() => (Class::Lines, [width, layers, 0]),
        _ => (Class::Plane, [width, height.max(1), layers]),
    };
    let mut descriptor = Descriptor {
        size: image.size().map(|size| size.max(1)),
        pitch: shape.pitch(),
        pitch_alignment: shape.pitch_alignment(),
        last_layer: image.layers - 1,
        last_level: image.levels.len() as u32 - 1,
        reported_size,
        ..Descriptor::default()
    };
    for (address, level) in descriptor.levels.iter_mut().zip(&image.levels) {
        *address = level.start() + u64::from(image.first_slice) * level.shape.slice_bytes();
    }
    (class, image.format, descriptor)
}
