//! What a shader and the runtime that launches it agree on.

use super::Overflow;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What the device offers to every shader.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// At least the 128 bytes that Vulkan promises.
    pub push_constant_size: u32,
    /// The float widths for which each execution mode may be set.
    pub keep_subnormals: Vec<u32>,
    pub keep_specials: Vec<u32>,
    pub round_to_even: Vec<u32>,
    /// `shaderFloatControls2`, which forbids every inexact rewrite in one execution mode.
    pub strict_floats: bool,
    /// Writes an `F32` fma as the dot product of `(c, a)` and `(1, b)`. NVIDIA's `Fma` always
    /// flushes subnormals. This becomes the same instruction without the flush, given
    /// `strict_floats` and 32 in `round_to_even`.
    pub fma_by_dot: bool,
    /// The compiler works out ranges of floats that leave out NaN and infinity, whatever the float
    /// controls say: NVIDIA's takes `x * x + 1` to be a number.
    pub guesses_ranges: bool,
    /// Asks for loops to be unrolled. Some drivers would obey however long the loop.
    pub unroll_hints: bool,
    /// A barrier for shared memory orders global memory too. NVIDIA's does, and when asked for both
    /// the driver adds a fence that slows some kernels by a third.
    pub barriers_order_all: bool,
    /// Rounding an `F64` to a whole number is right. Lavapipe leaves those above 2^24 as they are.
    pub rounds_doubles: bool,
    /// Arithmetic on a constant zero is right. Lavapipe takes `0 / x` as 0 whatever `x` is.
    pub respects_zeros: bool,
    /// A right factor of bytes can be loaded as two tiles.
    pub gathers_bytes: bool,
    pub maximal_reconvergence: bool,
    pub subgroup_clock: bool,
    /// The tick of the device-wide clock, if shaders can read it.
    pub clock_nanoseconds: Option<f32>,
    /// For a device on which a stray access would crash the process: makes an access fault if it
    /// is misaligned, outside these global addresses, or past the end of shared or local memory.
    pub valid_addresses: Option<Range<u64>>,
}

/// The kind of launch that one shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// Must equal the block size that the function was specialised for.
    pub block: [u32; 3],
    /// Static and dynamic together; a multiple of [`SHARED_GRANULE`].
    pub shared_size: u32,
    /// Each dispatch runs only the box of blocks that starts at [`Slice::origin`].
    pub sliced: bool,
    /// Any of these needs `sliced`.
    pub spills: Spills,
    /// With `sliced`, only a barrier.
    pub order: Order,
}

/// What keeps a dispatch behind the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    Barrier,
    /// Each block waits for its [`Turn`], and then drops what its multiprocessor has cached.
    Turn,
    /// Each block drops that as it ends, with the fence that it needs then anyway. That holds only
    /// if all that has run since the last barrier, on the whole device, did so too.
    SoleTurn,
}

impl Layout {
    /// For one dispatch, with all memory where it belongs.
    pub fn plain(block: [u32; 3], shared_size: u32) -> Self {
        Layout {
            block,
            shared_size,
            sliced: false,
            spills: Spills::default(),
            order: Order::Barrier,
        }
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }
}

/// What lives in [`Slice::scratch`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spills {
    pub shared: Overflow,
    pub local: bool,
}

/// The widest access to shared memory.
pub const SHARED_GRANULE: u32 = 32;

/// The push constants start with this. The first of the kernel's parameters follow it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub addresses: Addresses,
    pub slice: Slice,
    /// Zero, which the driver's compiler cannot know.
    pub zero: u64,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Addresses {
    /// [`STATUS_SIZE`] bytes. The first `u32` is zero until a shader reports a fault.
    pub status: u64,
    /// All of the kernel's parameters, where [`Interface::reads_param_buffer`].
    pub params: u64,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Slice {
    /// [`Interface::scratch_per_block`] bytes for each block of the dispatch.
    pub scratch: u64,
    pub origin: [u32; 3],
    pub grid: [u32; 3],
}

/// Takes the place of the [`Slice`], where the [`Order`] is not a barrier.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Turn {
    /// The address of a `u32` that has to reach `blocks_before` before any block starts.
    pub awaited: u64,
    /// That of one to which each block adds 1 when it has finished.
    pub signalled: u64,
    pub blocks_before: u32,
    /// The bytes from one copy of a counter to the next. A block waits for one, and adds to all.
    pub stride: u32,
    /// A power of two, up to the size of a block that adds to them; or 0 for no counter.
    /// Only a sole turn reads these, and any other has one of each.
    pub awaited_copies: u32,
    pub signalled_copies: u32,
}

/// The second half takes the accesses that [`Features::valid_addresses`] turns away.
pub const STATUS_SIZE: u64 = 128;

/// What a generated shader needs from each launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interface {
    /// How many bytes of parameters must follow the [`Header`]; a multiple of 4.
    pub pushed_params: u32,
    /// A bit for each [`PARAM_UNIT`] of those that is left out, to make room for the others.
    pub skipped_params: u64,
    pub reads_param_buffer: bool,
    pub scratch_per_block: u64,
    pub may_fault: bool,
    /// Whether it may spin until the host writes to memory.
    pub listens: bool,
}

pub const PARAM_UNIT: u32 = 8;

impl Interface {
    /// How far after the [`Header`] a parameter is pushed, if it is.
    pub fn pushed_place(&self, offset: u32) -> u32 {
        let below = !u64::MAX.unbounded_shl(offset / PARAM_UNIT);
        offset - (self.skipped_params & below).count_ones() * PARAM_UNIT
    }

    /// The parts of the parameters that follow the [`Header`], one after another.
    pub fn pushed_parts<'a>(&self, params: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let units = params[..self.pushed_params as usize]
            .chunks(PARAM_UNIT as usize)
            .zip(0..);
        units.filter_map(|(unit, index)| {
            (self.skipped_params.unbounded_shr(index) & 1 == 0).then_some(unit)
        })
    }
}
