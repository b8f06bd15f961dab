//! Texture and surface references, which came before objects.

use crate::abi::{Array, In, Out, Text};
use cuda_types::*;
use std::sync::Arc;
use zluda_core::{
    Error, Handle, Result,
    context::Context,
    module::{Function, Module},
    texture::{Binding, Format, Reference, ReferenceKind, Resource},
    valid,
};

pub use cuTexRefSetAddress2D_v3 as cuTexRefSetAddress2D_v2;

fn texture(handle: Handle) -> Result<Arc<Reference>> {
    Reference::find(handle, ReferenceKind::Texture)
}

fn settings(handle: Handle) -> Result<CUDA_TEXTURE_DESC> {
    Ok(texture(handle)?.binding().settings)
}

fn set(handle: Handle, change: impl FnOnce(&mut CUDA_TEXTURE_DESC)) -> Result {
    texture(handle)?.change(|binding| {
        change(&mut binding.settings);
        Ok(())
    })
}

pub fn cuModuleGetTexRef(reference: Out<CUtexref>, module: Handle, name: Text) -> Result {
    let module = Module::find(module)?;
    reference.set_with(|| Reference::named(&module, name.get()?, ReferenceKind::Texture))
}

pub fn cuModuleGetSurfRef(reference: Out<CUsurfref>, module: Handle, name: Text) -> Result {
    let module = Module::find(module)?;
    reference.set_with(|| Reference::named(&module, name.get()?, ReferenceKind::Surface))
}

pub fn cuTexRefCreate(reference: Out<CUtexref>) -> Result {
    let context = Context::current()?;
    reference.set_with(|| Reference::create(context))
}

pub fn cuTexRefDestroy(reference: Handle) -> Result {
    Reference::destroy(reference)
}

/// A kernel has all of its module's references without being told.
pub fn cuParamSetTexRef(function: Handle, _: c_int, reference: Handle) -> Result {
    Function::find(function)?;
    texture(reference).map(drop)
}

pub fn cuTexRefSetArray(reference: Handle, array: Handle, flags: c_uint) -> Result {
    texture(reference)?.bind(Resource::Array(array), flags)
}

pub fn cuTexRefSetMipmappedArray(reference: Handle, mipmap: Handle, flags: c_uint) -> Result {
    texture(reference)?.bind(Resource::Mipmap(mipmap), flags)
}

pub fn cuSurfRefSetArray(reference: Handle, array: Handle, flags: c_uint) -> Result {
    Reference::find(reference, ReferenceKind::Surface)?.bind(Resource::Array(array), flags)
}

pub fn cuTexRefSetAddress_v2(
    offset: Out<usize>,
    reference: Handle,
    address: u64,
    bytes: u64,
) -> Result {
    let skipped = texture(reference)?.bind_linear(address, bytes, !offset.is_null())?;
    offset.set_if_wanted(skipped as usize);
    Ok(())
}

pub fn cuTexRefSetAddress2D_v3(
    reference: Handle,
    given: In<CUDA_ARRAY_DESCRIPTOR>,
    address: u64,
    pitch: u64,
) -> Result {
    let (reference, given) = (texture(reference)?, given.get()?);
    let resource = Resource::Pitched {
        address,
        format: Format::new(given.Format, given.NumChannels)?,
        size: [given.Width as u64, given.Height as u64],
        pitch,
    };
    reference.bind(resource, 0)
}

pub fn cuTexRefGetAddress_v2(start: Out<u64>, reference: Handle) -> Result {
    match texture(reference)?.binding().resource {
        Some(Resource::Linear { address, .. } | Resource::Pitched { address, .. }) => {
            start.set(address)
        }
        _ => Err(Error::INVALID_VALUE),
    }
}

fn bound_array(binding: Binding) -> Result<Handle> {
    match binding.resource {
        Some(Resource::Array(array)) => Ok(array),
        _ => Err(Error::INVALID_VALUE),
    }
}

pub fn cuTexRefGetArray(array: Out<CUarray>, reference: Handle) -> Result {
    array.set(bound_array(texture(reference)?.binding())?)
}

pub fn cuSurfRefGetArray(array: Out<CUarray>, reference: Handle) -> Result {
    let reference = Reference::find(reference, ReferenceKind::Surface)?;
    array.set(bound_array(reference.binding())?)
}

pub fn cuTexRefGetMipmappedArray(mipmap: Out<CUmipmappedArray>, reference: Handle) -> Result {
    match texture(reference)?.binding().resource {
        Some(Resource::Mipmap(bound)) => mipmap.set(bound),
        _ => Err(Error::INVALID_VALUE),
    }
}

pub fn cuTexRefSetFormat(reference: Handle, format: CUarray_format, channels: c_int) -> Result {
    texture(reference)?.change(|binding| {
        binding.format = Format::new(format, channels as u32)?;
        Ok(())
    })
}

pub fn cuTexRefGetFormat(
    code: Out<CUarray_format>,
    channels: Out<c_int>,
    reference: Handle,
) -> Result {
    let format = texture(reference)?.binding().format;
    code.set_if_wanted(format.code);
    channels.set_if_wanted(format.channels as c_int);
    Ok(())
}

fn axis(dimension: c_int) -> Result<usize> {
    valid((0..3).contains(&dimension)).map(|()| dimension as usize)
}

pub fn cuTexRefSetAddressMode(reference: Handle, dimension: c_int, mode: CUaddress_mode) -> Result {
    texture(reference)?.change(|binding| {
        binding.settings.addressMode[axis(dimension)?] = mode;
        Ok(())
    })
}

pub fn cuTexRefGetAddressMode(
    mode: Out<CUaddress_mode>,
    reference: Handle,
    dimension: c_int,
) -> Result {
    mode.set(settings(reference)?.addressMode[axis(dimension)?])
}

pub fn cuTexRefSetFilterMode(reference: Handle, mode: CUfilter_mode) -> Result {
    set(reference, |settings| settings.filterMode = mode)
}

pub fn cuTexRefGetFilterMode(mode: Out<CUfilter_mode>, reference: Handle) -> Result {
    mode.set(settings(reference)?.filterMode)
}

pub fn cuTexRefSetMipmapFilterMode(reference: Handle, mode: CUfilter_mode) -> Result {
    valid(mode.0 <= CUfilter_mode::LINEAR.0)?;
    set(reference, |settings| settings.mipmapFilterMode = mode)
}

pub fn cuTexRefGetMipmapFilterMode(mode: Out<CUfilter_mode>, reference: Handle) -> Result {
    mode.set(settings(reference)?.mipmapFilterMode)
}

pub fn cuTexRefSetMipmapLevelBias(reference: Handle, bias: f32) -> Result {
    set(reference, |settings| settings.mipmapLevelBias = bias)
}

pub fn cuTexRefGetMipmapLevelBias(bias: Out<f32>, reference: Handle) -> Result {
    bias.set(settings(reference)?.mipmapLevelBias)
}

pub fn cuTexRefSetMipmapLevelClamp(reference: Handle, least: f32, greatest: f32) -> Result {
    set(reference, |settings| {
        (settings.minMipmapLevelClamp, settings.maxMipmapLevelClamp) = (least, greatest);
    })
}

pub fn cuTexRefGetMipmapLevelClamp(
    least: Out<f32>,
    greatest: Out<f32>,
    reference: Handle,
) -> Result {
    let settings = settings(reference)?;
    least.set(settings.minMipmapLevelClamp)?;
    greatest.set(settings.maxMipmapLevelClamp)
}

pub fn cuTexRefSetMaxAnisotropy(reference: Handle, ratio: c_uint) -> Result {
    set(reference, |settings| settings.maxAnisotropy = ratio)
}

pub fn cuTexRefGetMaxAnisotropy(ratio: Out<c_int>, reference: Handle) -> Result {
    ratio.set(settings(reference)?.maxAnisotropy as c_int)
}

pub fn cuTexRefSetFlags(reference: Handle, flags: c_uint) -> Result {
    set(reference, |settings| settings.flags = flags)
}

pub fn cuTexRefGetFlags(flags: Out<c_uint>, reference: Handle) -> Result {
    flags.set(settings(reference)?.flags)
}

pub unsafe fn cuTexRefSetBorderColor(reference: Handle, mut colour: Array<f32>) -> Result {
    // SAFETY: a colour has four channels.
    let colour = unsafe { colour.elements(4) }?;
    set(reference, |settings| {
        settings.borderColor.copy_from_slice(colour)
    })
}

pub unsafe fn cuTexRefGetBorderColor(mut colour: Array<f32>, reference: Handle) -> Result {
    let border = settings(reference)?.borderColor;
    // SAFETY: a colour has four channels.
    unsafe { colour.elements(4) }?.copy_from_slice(&border);
    Ok(())
}
