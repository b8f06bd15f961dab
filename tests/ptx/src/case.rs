//! A test case: some statements in a fixed kernel, `frame.ptx`, with a row of input and of output
//! for each thread.

use crate::{bounds::Bound, inputs::Kind};

/// `d64`, then `d32`, `d16`, `p` and `q` together.
pub type Row = [u64; 2];

pub const BLOCK_SIZE: u32 = 128;
pub const BLOCKS: u32 = 16;

pub struct Case {
    pub name: String,
    pub kinds: Vec<Kind>,
    pub check: Check,
    /// Whether NVIDIA's compiler may optimise. Ours always does.
    pub optimized: bool,
    pub functions: String,
    pub body: String,
}

#[derive(Clone)]
pub enum Check {
    Exact,
    /// Exact, except for which NaN `d64` holds.
    AnyNan,
    Within(Bound),
}

impl Check {
    /// Removes what is not compared.
    pub fn blur(&self, row: &mut Row) {
        if matches!(self, Check::AnyNan) && f64::from_bits(row[0]).is_nan() {
            row[0] = u64::MAX;
        }
    }
}

impl Case {
    pub fn ptx(&self) -> String {
        include_str!("frame.ptx")
            .replace("// FUNCTIONS", &self.functions)
            .replace("// BODY", &self.body)
    }
}
