//! Texture and surface objects. A handle is a small number, as NVIDIA's are.

use super::{
    Deferred, Format, ReferenceKind, Resource, describe::Layout, resource::Image, sampling,
};
use crate::{Error, Result, context::Context, unsupported, valid};
use cuda_types::{CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC};
use std::sync::Arc;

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
        let layout = Layout::new(self.resource, self.image(context)?);
        match (&self.role, &layout) {
            (Role::Texture(settings, _), Some(layout)) => {
                sampling::check(settings, layout.class, layout.format)?
            }
            (Role::Texture(..), None) => {}
            (Role::Surface, _) => valid(matches!(self.resource, Resource::Array(_)))?,
        }
        let described = layout.map(|layout| layout.describe(&self.role));
        context
            .textures
            .table
            .insert(context, Some(self), described)
    }

    /// Makes the object that a reference stands for, which the program cannot destroy. An array
    /// is read in the reference's format, if that has elements of the same size.
    pub(super) fn create_for(
        self,
        context: &Arc<Context>,
        kind: ReferenceKind,
        format: Format,
    ) -> Result<u64> {
        if Deferred::behind(self.resource)?.is_some() {
            return Err(unsupported(
                "binding a reference to an array that is mapped later",
            ));
        }
        let mut image = self.image(context)?;
        if let Some(image) = &mut image
            && (image.format.size, image.format.side()) == (format.size, format.side())
        {
            image.format = format;
        }
        let described = Layout::new(self.resource, image).map(|layout| {
            let (class, mut descriptor) = layout.describe(&self.role);
            descriptor.reference = kind as u32;
            (class, descriptor)
        });
        context.textures.table.insert(context, None, described)
    }

    fn image(&self, context: &Context) -> Result<Option<Image>> {
        let is_mipmap = matches!(self.resource, Resource::Mipmap(_));
        match (self.resource.image(context)?, &self.role) {
            (Some(image), Role::Texture(_, Some(view))) => image.view(view, is_mipmap).map(Some),
            (image, _) => Ok(image),
        }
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
