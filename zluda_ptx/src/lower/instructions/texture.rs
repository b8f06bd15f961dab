//! Texture instructions, and the operands that they share with surface instructions.

mod query;
mod surface;

use super::*;
use crate::{
    builder::Vals,
    math::small_float::Format,
    texture::{self, Detail, Request, Texture},
};

#[derive(Clone, Copy)]
struct Geometry {
    dimensions: usize,
    is_layered: bool,
    is_cube: bool,
    is_multisampled: bool,
}

impl Geometry {
    fn parse(text: &str) -> Option<Self> {
        let shape = text.strip_prefix('a').unwrap_or(text);
        let dimensions = match shape {
            "1d" => 1,
            "2d" | "2dms" => 2,
            "3d" | "cube" if text != "a3d" => 3,
            _ => return None,
        };
        Some(Self {
            dimensions,
            is_layered: shape != text,
            is_cube: shape == "cube",
            is_multisampled: shape == "2dms",
        })
    }

    fn class(self, coordinates: Scalar) -> texture::Class {
        use texture::Class::*;
        match self.dimensions {
            1 if self.is_layered => Lines,
            1 if coordinates == Scalar::S32 => Buffer,
            1 | 2 => Plane,
            _ if self.is_cube => Cube,
            _ => Volume,
        }
    }
}

/// The contents of `[handle, {coordinates}]`.
struct Site<'a> {
    texture: Texture<'a>,
    layer: Val<'a>,
    sample: Val<'a>,
    coordinates: [Val<'a>; 3],
}

impl<'a> Lowerer<'a> {
    pub(super) fn texture(&mut self) -> Result<()> {
        match self.instruction().opcode {
            "tex" | "tld4" => self.fetch_texture(),
            "txq" | "suq" => self.query_texture(),
            "istypep" => self.is_reference(),
            _ => self.surface(),
        }
    }

    fn take_geometry(&mut self) -> Result<Geometry> {
        self.take_with(Geometry::parse)
            .map_or_else(|| self.invalid("no geometry is named"), Ok)
    }

    /// The object behind a handle, which is asked for on behalf of a class.
    fn object(&mut self, handle: &Operand, class: texture::Class) -> Result<Texture<'a>> {
        let handle = self.read(handle, Scalar::B64)?;
        Ok(Texture::any(self.hidden(Hidden::Textures(class)), handle))
    }

    /// The first elements of a vector, which may have more.
    fn leading(&self, vector: &Operand<'a>, count: usize) -> Result<Vec<Operand<'a>>> {
        match vector {
            Operand::Vector(elements) if elements.len() > count => Ok(elements[..count].to_vec()),
            _ => self.elements(vector, count),
        }
    }

    /// Up to three values, then zeros.
    fn triple(&mut self, elements: &[Operand], ty: Scalar) -> Result<[Val<'a>; 3]> {
        let mut values = [self.b.constant(ty.ir(), 0); 3];
        for (value, element) in values.iter_mut().zip(elements) {
            *value = self.read(element, ty)?;
        }
        Ok(values)
    }

    fn vector(&mut self, vector: &Operand<'a>, count: usize, ty: Scalar) -> Result<[Val<'a>; 3]> {
        self.triple(&self.leading(vector, count)?, ty)
    }

    fn site(
        &mut self,
        operand: &Operand<'a>,
        geometry: Geometry,
        class: texture::Class,
        ty: Scalar,
    ) -> Result<Site<'a>> {
        let (handle, vector) = match operand {
            Operand::Address(parts) if let [handle, vector] = &parts[..] => (handle, vector),
            // Samplers of their own exist only in OpenCL; CUDA has no way to set one.
            Operand::Address(parts) if parts.len() == 3 => return self.unsupported(),
            _ => return self.invalid("expected a handle and coordinates"),
        };
        let layers = usize::from(geometry.is_layered);
        let indices = layers + usize::from(geometry.is_multisampled);
        let elements = self.leading(vector, indices + geometry.dimensions)?;
        Ok(Site {
            texture: self
                .object(handle, class)?
                .of_class(class, self.texture_modes),
            layer: self.triple(&elements[..layers], Scalar::U32)?[0],
            sample: self.triple(&elements[layers..indices], Scalar::U32)?[0],
            coordinates: self.triple(&elements[indices..], ty)?,
        })
    }

    fn fetch_texture(&mut self) -> Result<()> {
        let gathered = match self.instruction().opcode {
            "tld4" => "rgba".find(self.require_any(&["r", "g", "b", "a"])?),
            _ => None,
        };
        let mipmap = self.take_any(&["base", "level", "grad"]);
        let geometry = self.take_geometry()?;
        let dimensions = geometry.dimensions;
        let count = self.take_vector_length();
        let (result, ty) = (self.take_type()?, self.take_type()?);
        let types_fit = match ty {
            Scalar::F32 => !geometry.is_multisampled,
            Scalar::S32 => !geometry.is_cube && gathered.is_none(),
            _ => false,
        };
        let is_flat = dimensions == 2 || geometry.is_cube;
        let wanted = if result == Scalar::F16x2 { 2 } else { 4 };
        if !types_fit || count != wanted || gathered.is_some() && !is_flat {
            return self.invalid("the types do not suit the geometry");
        }
        let [destination, site, rest @ ..] = &self.instruction().operands[..] else {
            return self.invalid("too few operands");
        };
        let class = geometry.class(ty);
        let site = self.site(site, geometry, class, ty)?;
        let (detail, rest) = match (mipmap, rest) {
            (None | Some("base"), _) => (Detail::Base, rest),
            (Some("level"), [level, rest @ ..]) => (Detail::Level(self.read(level, ty)?), rest),
            (Some("grad"), [first, second, rest @ ..]) => {
                let first = self.vector(first, dimensions, Scalar::F32)?;
                let second = self.vector(second, dimensions, Scalar::F32)?;
                (Detail::Gradients([first, second]), rest)
            }
            _ => return self.invalid("too few operands"),
        };
        // A value to compare depths with may follow. It has no effect, as on NVIDIA's hardware,
        // since CUDA makes no depth textures.
        let offsets = match rest.first() {
            Some(vector @ Operand::Vector(_)) if !geometry.is_cube => {
                let bits = if gathered.is_some() { 6 } else { 4 };
                let offsets = self.vector(vector, dimensions, Scalar::S32)?;
                Some(offsets.map(|offset| offset.extend_from(bits, true)))
            }
            _ => None,
        };
        let request = Request {
            class,
            dimensions,
            coordinates: site.coordinates,
            layer: site.layer,
            offsets,
            detail,
        };
        let channels = match (gathered, ty, detail) {
            (Some(channel), ..) => site.texture.gather(&request, channel),
            (_, Scalar::F32, _) => site.texture.sample(&request),
            (.., Detail::Level(level)) => site.texture.fetch(&request, level),
            // There is no sample but the first, as there is no level but the first.
            _ if geometry.is_multisampled => {
                let level = site.sample.equals(0).select(self.b.i32(0), -1);
                site.texture.fetch(&request, level)
            }
            _ => site.texture.fetch(&request, self.b.i32(0)),
        };
        self.write_channels(destination, result, channels)
    }

    /// The type says how wide the results are, and converts nothing else.
    fn write_channels(&mut self, to: &Operand<'a>, ty: Scalar, channels: Vals<'a>) -> Result<()> {
        let halves = || {
            let narrow = |channel: &Val<'a>| Format::Half.narrow_nearest(channel.float());
            channels.iter().map(narrow).collect::<Vals>()
        };
        let values = match ty {
            Scalar::F16 => halves(),
            Scalar::F16x2 => halves()
                .chunks(2)
                .map(|pair| pair[0] | pair[1] << 16)
                .collect(),
            Scalar::U32 | Scalar::S32 | Scalar::F32 => channels.clone(),
            _ => return self.invalid("a texture cannot give this type"),
        };
        let vector = match to {
            Operand::Pair(pair) => {
                // No texture is sparse, so every texel is resident.
                self.write(&pair[1], Scalar::Pred, self.b.pred(true))?;
                &pair[0]
            }
            _ => to,
        };
        let elements = self.elements(vector, values.len())?;
        let mut pairs = elements.iter().zip(values);
        pairs.try_for_each(|(element, value)| self.write(element, ty, value.cast(ty.ir())))
    }
}
