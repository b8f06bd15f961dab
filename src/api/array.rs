//! Arrays and mipmapped arrays.

use crate::abi::{In, Out};
use cuda_types::*;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    texture::{Array, Mipmap, Shape},
};

pub fn cuArrayCreate_v2(array: Out<CUarray>, given: In<CUDA_ARRAY_DESCRIPTOR>) -> Result {
    let context = Context::current()?;
    let given = given.get()?;
    let shape = Shape::new(CUDA_ARRAY3D_DESCRIPTOR {
        Width: given.Width,
        Height: given.Height,
        Depth: 0,
        Format: given.Format,
        NumChannels: given.NumChannels,
        Flags: 0,
    })?;
    array.set_with(|| Array::create(context, shape))
}

pub fn cuArray3DCreate_v2(array: Out<CUarray>, given: In<CUDA_ARRAY3D_DESCRIPTOR>) -> Result {
    let context = Context::current()?;
    array.set_with(|| Array::create(context, Shape::new(given.get()?)?))
}

pub fn cuArrayDestroy(array: Handle) -> Result {
    Array::destroy(array)
}

pub fn cuArrayGetDescriptor_v2(descriptor: Out<CUDA_ARRAY_DESCRIPTOR>, array: Handle) -> Result {
    let whole = Array::find(array)?.shape.descriptor();
    descriptor.set(CUDA_ARRAY_DESCRIPTOR {
        Width: whole.Width,
        Height: whole.Height,
        Format: whole.Format,
        NumChannels: whole.NumChannels,
    })
}

pub fn cuArray3DGetDescriptor_v2(
    descriptor: Out<CUDA_ARRAY3D_DESCRIPTOR>,
    array: Handle,
) -> Result {
    descriptor.set(Array::find(array)?.shape.descriptor())
}

pub fn cuMipmappedArrayCreate(
    mipmap: Out<CUmipmappedArray>,
    given: In<CUDA_ARRAY3D_DESCRIPTOR>,
    levels: c_uint,
) -> Result {
    let context = Context::current()?;
    mipmap.set_with(|| Mipmap::create(context, Shape::new(given.get()?)?, levels))
}

pub fn cuMipmappedArrayGetLevel(array: Out<CUarray>, mipmap: Handle, level: c_uint) -> Result {
    array.set(Mipmap::find(mipmap)?.level(level)?)
}

pub fn cuMipmappedArrayDestroy(mipmap: Handle) -> Result {
    Mipmap::destroy(mipmap)
}

// The rest are for planar, sparse and deferred arrays, and no array is any of those.

pub fn cuArrayGetPlane(_: Out<CUarray>, array: Handle, _: c_uint) -> Result {
    Array::find(array).and(Err(Error::INVALID_VALUE))
}

pub fn cuArrayGetSparseProperties(_: Out<CUDA_ARRAY_SPARSE_PROPERTIES>, array: Handle) -> Result {
    Array::find(array).and(Err(Error::INVALID_VALUE))
}

pub fn cuArrayGetMemoryRequirements(
    _: Out<CUDA_ARRAY_MEMORY_REQUIREMENTS>,
    array: Handle,
    _: CUdevice,
) -> Result {
    Array::find(array).and(Err(Error::INVALID_VALUE))
}

pub fn cuMipmappedArrayGetSparseProperties(
    _: Out<CUDA_ARRAY_SPARSE_PROPERTIES>,
    mipmap: Handle,
) -> Result {
    Mipmap::find(mipmap).and(Err(Error::INVALID_VALUE))
}

pub fn cuMipmappedArrayGetMemoryRequirements(
    _: Out<CUDA_ARRAY_MEMORY_REQUIREMENTS>,
    mipmap: Handle,
    _: CUdevice,
) -> Result {
    Mipmap::find(mipmap).and(Err(Error::INVALID_VALUE))
}
