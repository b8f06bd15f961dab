//! Textures and surfaces, in software, with the arithmetic of NVIDIA's texture units.
//!
//! A handle indexes a table of [`Descriptor`]s in device memory. Code is generated only for the
//! [`Features`] that [`Modes`] allows, and tests at run time only those that textures differ in.

mod anisotropy;
mod axis;
mod compressed;
mod cube;
mod descriptor;
mod encode;
mod features;
mod filter;
mod level;
mod sample;
mod srgb;
pub(crate) mod surface;
mod texel;
mod view;

pub use descriptor::{Descriptor, Header, MAX_LEVELS, ReferenceKind};
pub use encode::border_colour;
pub use features::{Class, Feature, Features, Modes};

pub(crate) use level::Detail;
pub(crate) use sample::Request;
pub(crate) use view::{Texture, field};
