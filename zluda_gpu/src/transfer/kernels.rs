//! Kernels that copy and fill rows of any length and alignment.

use bytemuck::{Pod, Zeroable};
use zluda_hal::Rows;

pub const COPY: &str = concat!(include_str!("prelude.ir"), include_str!("copy.ir"));
pub const FILL: &str = concat!(include_str!("prelude.ir"), include_str!("fill.ir"));

pub const BLOCK: [u32; 3] = [128, 1, 1];

const CHUNK: u64 = 16;
/// A row of the grid has fewer than 2^31 threads, which every runtime takes in one launch.
const GRID_WIDTH: u64 = 1 << 23;

/// What the kernels are told.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    row_bytes: u64,
    rows: u64,
    row_shift: u64,
}

impl Params {
    /// Each end is an address and a pitch.
    pub fn copy((to, to_pitch): (u64, u64), (from, from_pitch): (u64, u64), rows: Rows) -> Self {
        let in_phase = rows.count == 1 || to_pitch.is_multiple_of(CHUNK);
        let lead = if in_phase { to % CHUNK } else { CHUNK - 1 };
        let row_threads = (lead + rows.bytes).div_ceil(CHUNK).next_power_of_two();
        Self {
            to,
            to_pitch,
            from,
            from_pitch,
            row_bytes: rows.bytes,
            rows: rows.count,
            row_shift: row_threads.ilog2().into(),
        }
    }

    pub fn fill(to: (u64, u64), pattern: [u8; 4], rows: Rows) -> Self {
        Self::copy(to, (u32::from_le_bytes(pattern).into(), 0), rows)
    }

    pub fn grid(&self) -> [u32; 3] {
        let blocks = (self.rows << self.row_shift).div_ceil(BLOCK[0].into());
        [blocks.min(GRID_WIDTH), blocks.div_ceil(GRID_WIDTH), 1].map(|size| size as u32)
    }
}

/// Makes one row of rows that have no gaps.
pub fn merge(rows: Rows, pitches: &[u64]) -> Rows {
    if pitches.iter().all(|&pitch| pitch == rows.bytes) {
        return Rows {
            bytes: rows.bytes * rows.count,
            count: 1,
        };
    }
    rows
}
