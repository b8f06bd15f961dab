//! Arrays are device memory that holds rows of elements, slice after slice.

use super::{Deferred, Format, limits::*};
use crate::{
    Error, Handle, Result,
    context::Context,
    ensure,
    handles::{Kind, Table},
    memory::{self, Extent, Surface},
    unsupported, valid,
};
use cuda_types::CUDA_ARRAY3D_DESCRIPTOR;
use std::sync::Arc;

pub(super) static ARRAYS: Table<Array> = Table::new(Kind::Array);

const LAYERED: u32 = 0x01;
const SURFACE: u32 = 0x02;
const CUBE: u32 = 0x04;
const GATHER: u32 = 0x08;
const SPARSE: u32 = 0x40;
const DEFERRED_MAPPING: u32 = 0x80;
const VIDEO: u32 = 0x100;

/// Rows start on such a boundary, so that a surface can be accessed in pieces of any size.
const ROW_ALIGNMENT: u32 = 16;

/// An array's sizes, format and flags, which have been checked.
#[derive(Clone, Copy)]
pub struct Shape {
    /// As the program gives them, with 0 for the dimensions that it lacks.
    pub(super) size: [u32; 3],
    pub(super) format: Format,
    flags: u32,
}

impl Shape {
    pub fn new(given: CUDA_ARRAY3D_DESCRIPTOR) -> Result<Self> {
        let size = [given.Width, given.Height, given.Depth];
        let shape = Self {
            size: size.map(|size| size.try_into().unwrap_or(u32::MAX)),
            format: Format::new(given.Format, given.NumChannels)?,
            flags: given.Flags,
        };
        let known = LAYERED | SURFACE | CUBE | GATHER | SPARSE | DEFERRED_MAPPING | VIDEO;
        valid(shape.flags & !known == 0 && shape.fits())?;
        valid(!shape.format.is_compressed() || given.Height > 0)?;
        if shape.format.is_compressed() && shape.is_surface() {
            return Err(unsupported("a compressed surface"));
        }
        if shape.has(SPARSE) {
            valid(!shape.has(DEFERRED_MAPPING | SURFACE | CUBE) && given.Height > 0)?;
            return Err(unsupported("a sparse array"));
        }
        Ok(shape)
    }

    fn fits(&self) -> bool {
        let [width, height, depth] = self.size;
        let within = |limits: [u32; 3]| {
            let fits = |(size, limit): (u32, u32)| (limit.min(1)..=limit).contains(&size);
            self.size.into_iter().zip(limits).all(fits)
        };
        match (self.is_cube(), self.is_layered()) {
            _ if self.has(GATHER) => !self.has(CUBE | LAYERED) && within([SIDE, SIDE, 0]),
            (true, is_layered) => {
                let faces = if is_layered { FACES } else { 6 };
                width == height && depth % 6 == 0 && within([SIDE, SIDE, faces])
            }
            (_, true) => within([SIDE, 0, LAYERS]) || within([SIDE, SIDE, LAYERS]),
            _ => {
                within([if self.is_surface() { SIDE } else { WIDTH_1D }, 0, 0])
                    || within([SIZE_2D[0], SIZE_2D[1], 0])
                    || within([SIZE_3D; 3])
                    || within(SIZE_3D_DEEP) && !self.is_surface()
            }
        }
    }

    pub fn descriptor(&self) -> CUDA_ARRAY3D_DESCRIPTOR {
        CUDA_ARRAY3D_DESCRIPTOR {
            Width: self.size[0] as usize,
            Height: self.size[1] as usize,
            Depth: self.size[2] as usize,
            Format: self.format.code,
            NumChannels: self.format.channels,
            Flags: self.flags,
        }
    }

    fn has(&self, any: u32) -> bool {
        self.flags & any != 0
    }

    pub(super) fn is_layered(&self) -> bool {
        self.has(LAYERED)
    }

    pub(super) fn is_cube(&self) -> bool {
        self.has(CUBE)
    }

    pub(super) fn is_surface(&self) -> bool {
        self.has(SURFACE)
    }

    /// Where an array of so many bytes starts, and the memory that this is relative to.
    pub(super) fn place(
        &self,
        context: &Arc<Context>,
        bytes: u64,
    ) -> Result<(u64, Option<Arc<Deferred>>)> {
        match self.has(DEFERRED_MAPPING) {
            true => Ok((0, Some(Deferred::new(bytes)))),
            false => Ok((allocate(context, bytes)?, None)),
        }
    }

    pub(super) fn is_volume(&self) -> bool {
        self.size[2] > 0 && !self.has(LAYERED | CUBE)
    }

    pub(super) fn of_level(mut self, level: u32) -> Self {
        let shrinking = if self.is_volume() { 3 } else { 2 };
        for size in self.size[..shrinking].iter_mut().filter(|size| **size > 0) {
            *size = (*size >> level).max(1);
        }
        self
    }

    /// The elements of a row, and the numbers of rows and slices.
    pub(super) fn elements(&self) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|size| size.max(1));
        let side = self.format.side();
        [width.div_ceil(side), height.div_ceil(side), depth]
    }

    /// In elements, as is the pitch.
    pub(super) fn pitch_alignment(&self) -> u32 {
        ROW_ALIGNMENT / self.format.size
    }

    pub(super) fn pitch(&self) -> u32 {
        self.elements()[0].next_multiple_of(self.pitch_alignment())
    }

    pub(super) fn slice_bytes(&self) -> u64 {
        u64::from(self.pitch() * self.format.size) * u64::from(self.elements()[1])
    }

    pub(super) fn bytes(&self) -> u64 {
        self.slice_bytes() * u64::from(self.elements()[2])
    }
}

pub struct Array {
    pub shape: Shape,
    pub(super) context: Arc<Context>,
    /// An offset, if the array's memory is deferred.
    pub(super) address: u64,
    pub(super) deferred: Option<Arc<Deferred>>,
    /// A mipmap's levels live as long as it does.
    pub(super) is_level: bool,
}

impl Array {
    pub fn create(context: Arc<Context>, shape: Shape) -> Result<Handle> {
        let (address, deferred) = shape.place(&context, shape.bytes())?;
        let array = Self {
            shape,
            context,
            address,
            deferred,
            is_level: false,
        };
        let inserted = ARRAYS.insert(|_| array);
        Ok(inserted.inspect_err(|_| memory::free_segment(address))?.0)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        let array = ARRAYS.get(handle)?;
        array.context.check().map(|()| array)
    }

    pub(super) fn start(&self) -> u64 {
        self.address + self.deferred.as_ref().map_or(0, |memory| memory.start())
    }

    pub fn element_size(&self) -> u64 {
        self.shape.format.size.into()
    }

    /// Waits for the work that could be using the array.
    pub fn destroy(handle: Handle) -> Result {
        let array = Self::find(handle)?;
        if !array.is_level {
            array.context.synchronize()?;
            ARRAYS.remove(handle, Error::CONTEXT_IS_DESTROYED)?;
            memory::free_segment(array.address);
        }
        Ok(())
    }

    /// One end of a copy: the box at an origin, whose first coordinate counts bytes.
    pub fn boxed(handle: Handle, origin: [u64; 3], extent: Extent) -> Result<Surface> {
        if extent.is_empty() {
            return Ok(Surface::anywhere(0));
        }
        valid(!handle.is_null())?;
        let array = Self::find(handle)?;
        let (shape, address) = (array.shape, array.start());
        let [width, rows, slices] = shape.elements().map(u64::from);
        let size = u64::from(shape.format.size);
        let is_whole = origin[0].is_multiple_of(size) && extent.bytes.is_multiple_of(size);
        valid(is_whole || !shape.format.is_compressed())?;
        let ends_within = |start: u64, length, limit| start.saturating_add(length) <= limit;
        valid(ends_within(origin[0], extent.bytes, width * size))?;
        valid(ends_within(origin[2], extent.slices, slices))?;
        Surface::device(address).boxed(origin, u64::from(shape.pitch()) * size, rows, extent)
    }

    /// Fails unless the context's kernels can reach the array.
    pub(super) fn check_owner(&self, context: &Context) -> Result {
        ensure(
            self.context.id == context.id,
            Error::PEER_ACCESS_NOT_ENABLED,
        )
    }
}

/// Device memory that the program cannot free by its address.
pub(super) fn allocate(context: &Arc<Context>, size: u64) -> Result<u64> {
    let owner = Some(context.clone());
    memory::allocate_segment(context.device, owner, memory::Kind::Device, size, 1)
}

pub(super) fn remove_all(context: &Context) {
    ARRAYS.remove_where(Error::CONTEXT_IS_DESTROYED, |array| {
        array.context.id == context.id
    });
}
