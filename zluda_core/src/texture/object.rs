//! Texture and surface objects. A handle is a small number, as NVIDIA's are.

use super::{Format, ReferenceKind, Resource, describe::Layout, sampling};
use crate::{Error, Result, context::Context, valid};
use cuda_types::{CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC};
use std::sync::Arc;
use zluda_ptx::texture::{Class, Descriptor};

/// What the program made an object from.
#[derive(Clone, Copy)]
pub struct Object {
    pub resource: Resource,
    pub role: Role,
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "an object is kept in a box")]
pub enum Role {
    Texture(CUDA_TEXTURE_DESC, Option<CUDA_RESOURCE_VIEW_DESC>),
    Surface,
}

impl Object {
    pub fn create(self, context: &Arc<Context>) -> Result<u64> {
        let described = self.describe(
            context,
            |layout| match &self.role {
                Role::Texture(settings, _) => sampling::check(settings, layout.class),
                Role::Surface => valid(matches!(self.resource, Resource::Array(_))),
            },
            None,
        )?;
        context
            .textures
            .table
            .insert(context, Some(self), described)
    }

    /// Makes the object that a reference stands for, which the program cannot destroy. An array
    /// is read in the reference's format, if that has the same size.
    pub(super) fn create_for(
        self,
        context: &Arc<Context>,
        kind: ReferenceKind,
        format: Format,
    ) -> Result<u64> {
        let mut described = self.describe(context, |_| Ok(()), Some(format))?;
        if let Some((_, descriptor)) = &mut described {
            descriptor.reference = kind as u32;
        }
        context.textures.table.insert(context, None, described)
    }

    /// `None` if the object has no texels.
    fn describe(
        &self,
        context: &Context,
        check: impl FnOnce(&Layout) -> Result,
        format: Option<Format>,
    ) -> Result<Option<(Class, Descriptor)>> {
        let mut image = self.resource.image(context)?;
        if let Role::Texture(_, Some(view)) = &self.role {
            let is_mipmap = matches!(self.resource, Resource::Mipmap(_));
            image = image.map(|image| image.view(view, is_mipmap)).transpose()?;
        }
        if let (Some(image), Some(format)) = (&mut image, format)
            && image.format.size == format.size
        {
            image.format = format;
        }
        let Some(layout) = Layout::new(self.resource, image.as_ref()) else {
            return valid(matches!(self.role, Role::Texture(..))).map(|()| None);
        };
        check(&layout)?;
        Ok(Some(match &self.role {
            Role::Texture(settings, _) => layout.texture(settings),
            Role::Surface => layout.surface(&image.ok_or(Error::INVALID_VALUE)?),
        }))
    }

    pub fn find(context: &Context, handle: u64) -> Result<Self> {
        context
            .textures
            .table
            .object(handle)
            .ok_or(Error::INVALID_VALUE)
    }

    /// Work that has been queued can still use the object. A handle that names none is ignored.
    pub fn destroy(context: &Context, handle: u64) {
        context.textures.table.remove(context, handle, true);
    }
}
