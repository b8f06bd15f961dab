//! What a code generator can take.

/// Describes a target to the passes. Each `false` has the named primitives rewritten in terms
/// of others, exactly, so the default asks the least of a code generator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// The block size to specialise for. With it, no `BlockSize` remains.
    pub block: Option<[u32; 3]>,
    /// Barriers may stand under conditions that differ within a block, and do not wait for
    /// threads that have finished. Without it, every thread of the block reaches each barrier:
    /// the conditions of all statements around one are the same throughout the block.
    pub divergent_barriers: bool,
    /// `BarrierCount`. Its expansion adds to the shared memory.
    pub barrier_count: bool,
    /// Warps of 32 lanes in step, with `Ballot`, `Shuffle` and `WarpBarrier`. Their expansions
    /// use barriers and add to the shared memory.
    pub warps: bool,
    /// `F32` arithmetic returns only NVIDIA's NaN, `0x7fffffff`.
    pub canonical_nans: bool,
    /// `FlushedFma`.
    pub flushed_fma: bool,
    /// `MulHighS` and `MulHighU` on `I64`.
    pub mul_high_64: bool,
    /// `HalfToFloat` and `FloatToHalf`.
    pub half_conversions: bool,
    /// `FloatToSigned` and `FloatToUnsigned` saturate. Without it, only their results for
    /// operands within the integer's range are used.
    pub saturating_conversions: bool,
    /// `ApproxExp2`, `ApproxLog2`, `ApproxSin` and `ApproxCos`.
    pub transcendentals: bool,
    /// `Load`, `Store` of 1 and 2 bytes in shared and local memory. Without it those spaces are
    /// accessed by 4 and 8 bytes only. Parameters always are.
    pub narrow_accesses: bool,
    pub f32: FloatSupport,
    pub f64: FloatSupport,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatSupport {
    /// `Fma` rounds once.
    pub fused_fma: bool,
    /// `FDiv` is correctly rounded. Without it, it may be a few units in the last place off, and
    /// only its results for operands near 1 are used.
    pub exact_div: bool,
    /// The same for `Sqrt`.
    pub exact_sqrt: bool,
    /// `FMin` and `FMax`.
    pub min_max: bool,
    /// Arithmetic, comparisons and conversions keep subnormals.
    pub subnormals: bool,
    /// The atomic `FAdd` in global memory.
    pub global_atomic_add: bool,
    /// The atomic `FAdd` in shared memory.
    pub shared_atomic_add: bool,
}
