//! Mipmapped arrays, whose levels follow one another in one allocation.

use super::{Array, Shape, array::ARRAYS, limits::SIDE};
use crate::{
    Error, Handle, Result,
    context::Context,
    handles::{Kind, Table},
    memory, valid,
};
use std::sync::Arc;

static MIPMAPS: Table<Mipmap> = Table::new(Kind::Mipmap);

pub struct Mipmap {
    /// There is at least one.
    pub(super) levels: Vec<(Handle, Arc<Array>)>,
}

impl Mipmap {
    /// The number of levels is clamped to those that the shape can have.
    pub fn create(context: Arc<Context>, shape: Shape, levels: u32) -> Result<Handle> {
        let [width, height, depth] = shape.size;
        let longest = width
            .max(height)
            .max(if shape.is_volume() { depth } else { 0 });
        valid(longest <= SIDE)?;
        let shapes = (0..levels.clamp(1, longest.ilog2() + 1)).map(|level| shape.of_level(level));
        let (start, deferred) =
            shape.place(&context, shapes.clone().map(|shape| shape.bytes()).sum())?;
        let mut end = start;
        let levels = shapes.map(|shape| {
            let address = end;
            end += shape.bytes();
            ARRAYS.insert(|_| Array {
                shape,
                context: context.clone(),
                address,
                deferred: deferred.clone(),
                is_level: true,
            })
        });
        let levels = levels.collect::<Result<_>>();
        let inserted = levels.and_then(|levels| MIPMAPS.insert(|_| Self { levels }));
        Ok(inserted.inspect_err(|_| memory::free_segment(start))?.0)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        let mipmap = MIPMAPS.get(handle)?;
        mipmap.base().context.check().map(|()| mipmap)
    }

    pub(super) fn base(&self) -> &Array {
        &self.levels[0].1
    }

    pub fn level(&self, index: u32) -> Result<Handle> {
        let level = self.levels.get(index as usize);
        Ok(level.ok_or(Error::INVALID_VALUE)?.0)
    }

    /// Waits for the work that could be using the mipmap.
    pub fn destroy(handle: Handle) -> Result {
        Self::find(handle)?.base().context.synchronize()?;
        let mipmap = MIPMAPS.remove(handle, Error::CONTEXT_IS_DESTROYED)?;
        for &(level, _) in &mipmap.levels {
            ARRAYS.remove(level, Error::CONTEXT_IS_DESTROYED)?;
        }
        memory::free_segment(mipmap.base().address);
        Ok(())
    }
}

pub(super) fn remove_all(context: &Context) {
    let is_own = |mipmap: &Mipmap| mipmap.base().context.id == context.id;
    MIPMAPS.remove_where(Error::CONTEXT_IS_DESTROYED, is_own);
}
