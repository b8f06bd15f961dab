//! What a caller gives to the interpreter, and what it gets back.

use std::collections::BTreeMap;

/// The high words of the generic addresses that mean LDS and scratch.
pub const SHARED_APERTURE: u32 = 1 << 16;
pub const PRIVATE_APERTURE: u32 = 2 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// RDNA 3, with waves of 32 lanes.
    Gfx1100,
    /// CDNA 3, with waves of 64 lanes.
    Gfx942,
}

impl Model {
    pub const ALL: [Model; 2] = [Model::Gfx1100, Model::Gfx942];

    /// LLVM's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Model::Gfx1100 => "gfx1100",
            Model::Gfx942 => "gfx942",
        }
    }

    pub fn lanes(self) -> usize {
        match self {
            Model::Gfx1100 => 32,
            Model::Gfx942 => 64,
        }
    }
}

/// The fields of an AQL dispatch packet, and what its queue adds. Addresses are the device's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    pub descriptor: u64,
    pub kernarg: u64,
    /// In work-items, so the last group along an axis may be partial.
    pub grid: [u32; 3],
    pub group: [u16; 3],
    /// For each work-item.
    pub scratch_bytes: u32,
    /// For each group.
    pub lds_bytes: u32,
    pub packet: u64,
    pub queue: u64,
    pub id: u64,
    /// Whether any number of groups may have to be resident at once.
    pub cooperative: bool,
}

/// A range of device addresses, and where it lies in this process.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub start: u64,
    pub bytes: u64,
    pub host: *mut u8,
    pub writable: bool,
}

/// The device's view of memory.
///
/// # Safety
/// A region's `host` bytes are aligned as its device addresses are. They stay accessible until the
/// dispatch ends, because the interpreter remembers regions that long.
pub unsafe trait Memory {
    /// The mapping that holds `address`. An access may span adjacent regions.
    fn region(&self, address: u64) -> Option<Region>;

    /// Asked now and then, so that the caller can end a kernel that would never end.
    fn cancelled(&self) -> bool {
        false
    }
}

/// How often waves executed each mnemonic. Encoding suffixes such as `_e32` are left off.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub mnemonics: BTreeMap<String, u64>,
    /// The total without waits and scheduling hints. A dual-issue pair counts once.
    pub instructions: u64,
    /// The vector registers that each wave was given.
    pub registers: u16,
}

/// Why a dispatch stopped early.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}, at {address:#x}: {instruction}")]
pub struct Stop {
    pub cause: Cause,
    /// Of the instruction, or of the descriptor if no wave could start.
    pub address: u64,
    pub instruction: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// Hardware reports a page fault. An access outside a work-item's scratch is one too.
    #[error("no access to address {address:#x}")]
    Fault { address: u64, write: bool },
    /// Hardware reports a queue error.
    #[error("trap {0}")]
    Trap(u32),
    #[error("cancelled")]
    Cancelled,
    /// The interpreter cannot say what hardware would do, so the test must fail.
    #[error("not modelled: {0}")]
    Unknown(String),
}
