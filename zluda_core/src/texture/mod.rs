//! Arrays, and the textures and surfaces over them. `zluda_ptx::texture` does the sampling.

mod array;
mod deferred;
mod describe;
mod format;
mod limits;
mod mipmap;
mod object;
mod reference;
mod resource;
mod sampling;
mod table;

pub use array::{Array, Shape};
pub use deferred::{Deferred, Remapping, TILE_SIZE};
pub use format::Format;
pub(crate) use limits::device_limit;
pub use limits::max_linear_width;
pub use mipmap::Mipmap;
pub use object::{Object, Role};
pub use reference::{Binding, Reference};
pub use resource::Resource;
pub use zluda_ptx::texture::ReferenceKind;

use crate::{
    Handle, Result,
    context::Context,
    module::{Function, Lowered, Module},
};
use parking_lot::Mutex;
use std::collections::HashMap;
use zluda_ptx::Hidden;

/// A context's texture and surface objects.
#[derive(Default)]
pub(crate) struct Textures {
    pub table: table::Table,
    /// By module and by variable.
    references: Mutex<HashMap<(usize, u32), Handle>>,
}

/// The kernel as it must be for the textures that its context has now.
pub(crate) fn lowered_for_launch(function: &Function) -> Result<&Lowered> {
    let lowered = function.lowered()?;
    if lowered.kernel.texture_classes().next().is_none() {
        return Ok(lowered);
    }
    for &(hidden, _) in &lowered.kernel.hidden {
        if let Hidden::Reference(variable) = hidden {
            reference_object(&function.module, variable)?;
        }
    }
    function.lowered_for(&function.module.context.textures.table.modes_for_launch())
}

/// The handle of the object that a module's reference stands for now; 0 if it is unbound.
pub(crate) fn reference_object(module: &Module, variable: u32) -> Result<u64> {
    let references = module.context.textures.references.lock();
    let handle = references.get(&(module.handle.0, variable)).copied();
    drop(references);
    handle.map_or(Ok(0), |handle| Reference::find_any(handle)?.object())
}

pub(crate) fn remove_references(module: &Module) {
    let mut references = module.context.textures.references.lock();
    let own: Vec<_> = references
        .extract_if(|key, _| key.0 == module.handle.0)
        .collect();
    drop(references);
    own.into_iter()
        .for_each(|(_, handle)| reference::remove(handle));
}

/// The memory of arrays goes with the context's.
pub(crate) fn remove_all(context: &Context) {
    array::remove_all(context);
    mipmap::remove_all(context);
    reference::remove_all(context);
}
