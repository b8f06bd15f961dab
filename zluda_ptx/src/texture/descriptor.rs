//! The table that the driver writes and kernels read: a header, then a descriptor for each handle.

use super::{Features, compressed::Tables, srgb};
use serde::{Deserialize, Serialize};
use std::mem::offset_of;

pub const MAX_LEVELS: usize = 16;

/// A variable of PTX that stands for a texture or a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, Serialize, Deserialize)]
#[repr(u32)]
pub enum ReferenceKind {
    #[strum(serialize = "texref")]
    Texture = 1,
    #[strum(serialize = "samplerref")]
    Sampler,
    #[strum(serialize = "surfref")]
    Surface,
}

/// Texels lie row after row and slice after slice. A slice is a layer, a face or a depth.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Descriptor {
    /// The address of each level, aligned to 16 bytes.
    pub levels: [u64; MAX_LEVELS],
    /// Channels as [`border_colour`](super::border_colour) gives them.
    pub border: [u32; 4],
    pub features: Features,
    /// A [`Class`](super::Class).
    pub class: u32,
    /// A [`ReferenceKind`], or 0 for an object.
    pub reference: u32,
    /// The width, height and slices of level 0. None is 0 unless the class is `Buffer`.
    pub size: [u32; 3],
    /// The texels, or compressed blocks, from one row of level 0 to the next.
    pub pitch: u32,
    /// At other levels, the pitch is the width rounded up to this power of two.
    pub pitch_alignment: u32,
    /// The bytes of a texel or a block.
    pub texel_size: u32,
    pub last_layer: u32,
    pub last_level: u32,
    /// These three count 256ths of a level. The limits lie within the levels.
    pub level_bias: i32,
    pub least_level: u32,
    pub greatest_level: u32,
    /// The coordinates of a surface, not counting its layer.
    pub dimensions: u32,
    /// What `txq` and `suq` give as the width, height and depth.
    pub reported_size: [u32; 3],
    /// What they give as the channels' type and order.
    pub reported_format: [u32; 2],
    /// The greatest ratio of a footprint's length to its width.
    pub anisotropy: u32,
    /// Eight times the coarser level's weight is its share times the slope, less the start.
    pub level_slope: u32,
    pub level_start: u32,
    pub unused: [u32; 4],
}

#[repr(C)]
pub struct Header {
    pub(super) srgb: [u32; 256],
    /// Handles from this one on are invalid.
    pub(super) capacity: u32,
    unused: [u32; 31],
    pub(super) compression: Tables,
    /// The descriptor of handle 0, which the others follow. Every fetch from it gives zeros.
    pub(super) null: Descriptor,
}

impl Descriptor {
    pub const SIZE: u64 = size_of::<Self>() as u64;

    /// Where a handle's descriptor lies in the table.
    pub fn offset(handle: u32) -> u64 {
        offset_of!(Header, null) as u64 + u64::from(handle) * Self::SIZE
    }

    /// One that reads as zeros, for a table at an address.
    pub fn null(table: u64) -> Self {
        let zeros = table + Self::offset(0) + offset_of!(Self, border) as u64;
        Self {
            levels: [zeros; MAX_LEVELS],
            class: u32::MAX,
            size: [1; 3],

            pitch_alignment: 1,
            ..Self::default()
        }
    }
}

impl Header {
    pub fn new(table: u64, capacity: u32) -> Self {
        Self {
            srgb: std::array::from_fn(srgb::entry),
            capacity,
            unused: [0; _],
            compression: Tables::new(),
            null: Descriptor::null(table),
        }
    }
}

// The sum of the fields' sizes, so there is no padding.
const _: () = assert!(Descriptor::SIZE == 256 && offset_of!(Header, null) % 256 == 0);
