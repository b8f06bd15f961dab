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
    /// Equal to what the IR interpreter gives.
    Interpreter,
}

impl Check {
    /// Removes what is not compared.
    pub fn blur(&self, mut row: Row) -> Row {
        if matches!(self, Check::AnyNan) && f64::from_bits(row[0]).is_nan() {
            row[0] = u64::MAX;
        }
        row
    }
}

/// A case, where it comes from, and how it runs.
pub struct Entry {
    pub file: String,
    pub settings: Settings,
    /// Whether its answer is that of other instructions, which the recording hardware has.
    pub has_equivalent: bool,
    pub case: Case,
}

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// The `.version` and `.target`.
    pub header: String,
    /// How many cases may share a kernel.
    pub pack: usize,
    /// How many of the `BLOCKS` run.
    pub blocks: u32,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            header: ".version 8.0 .target sm_80".into(),
            pack: 1,
            blocks: BLOCKS,
        }
    }
}

impl Entry {
    pub fn alone(file: &str, case: Case) -> Entry {
        Entry {
            file: file.into(),
            settings: Settings::default(),
            has_equivalent: false,
            case,
        }
    }

    pub fn title(&self) -> String {
        format!("{}: {}", self.file, self.case.name)
    }
}

pub fn bytes<const N: usize>(rows: &[[u64; N]]) -> Vec<u8> {
    let words = rows.as_flattened().iter();
    words.flat_map(|word| word.to_le_bytes()).collect()
}

pub fn rows(bytes: &[u8]) -> Vec<Row> {
    let words = bytes.as_chunks().0.iter();
    let words: Vec<_> = words.map(|&word| u64::from_le_bytes(word)).collect();
    words.as_chunks().0.to_vec()
}
