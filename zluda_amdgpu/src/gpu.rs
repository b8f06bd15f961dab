//! The GPUs that we compile for.

use crate::{Error, Result};

/// LLVM's names, after the first release that we can use for them. LLVM ends the process when it
/// is asked for a GPU that it does not know.
const KNOWN: [(u32, &str); 2] = [
    (
        19,
        "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 \
         gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 \
         gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1200 gfx1201",
    ),
    (20, "gfx950 gfx1153"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpu {
    name: &'static str,
    /// The name's digits, read as hexadecimal.
    number: u32,
    pub(crate) oldest_llvm: u32,
    /// It is known not to retry accesses after page faults, which frees LLVM from allowing for that.
    pub(crate) never_retries: bool,
}

/// The kinds of matrix hardware, each named after the first generation to have it.
#[derive(Clone, Copy)]
pub(crate) enum MatrixUnit {
    Cdna1,
    Cdna3,
    Rdna3,
    Rdna4,
}

impl Gpu {
    /// Takes a name such as `gfx1100` or `gfx942:sramecc+:xnack-`.
    pub fn named(name: &str) -> Result<Self> {
        let wanted = name.split(':').next().unwrap_or(name);
        let never_retries = name.contains(":xnack-");
        let found = Self::all().find(|gpu| gpu.name == wanted);
        found
            .map(|gpu| Self {
                never_retries,
                ..gpu
            })
            .ok_or_else(|| {
                Error::UnsupportedGpu(format!(
                    "{wanted} is not among the AMD GPUs that the HIP backend supports \
                 (Vega, CDNA 1 to 4, RDNA 1 to 4); try ZLUDA_BACKEND=vulkan"
                ))
            })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        KNOWN.into_iter().flat_map(|(oldest_llvm, names)| {
            names.split(' ').map(move |name| Self {
                name,
                number: u32::from_str_radix(&name[3..], 16).expect("the table is right"),
                oldest_llvm,
                never_retries: false,
            })
        })
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn wave_size(self) -> u32 {
        if self.number < 0x1000 { 64 } else { 32 }
    }

    /// Static and dynamic together. Some is held back for what the compiler adds to a kernel.
    pub fn max_shared_memory(self) -> u32 {
        self.lds_size() - 1024
    }

    pub(crate) fn lds_size(self) -> u32 {
        if self.number == 0x950 {
            160 << 10
        } else {
            64 << 10
        }
    }

    /// For one thread. A wave has less than 8 MiB.
    pub(crate) fn max_scratch_size(self) -> u32 {
        (8191 << 10) / self.wave_size()
    }

    pub(crate) fn matrix_unit(self) -> Option<MatrixUnit> {
        match self.number {
            0x908 | 0x90a => Some(MatrixUnit::Cdna1),
            0x942 | 0x950 => Some(MatrixUnit::Cdna3),
            0x1100..0x1200 => Some(MatrixUnit::Rdna3),
            0x1200.. => Some(MatrixUnit::Rdna4),
            _ => None,
        }
    }

    /// Whether all of its atomic operations also work on memory that is not its own.
    pub(crate) fn has_atomics_anywhere(self) -> bool {
        matches!(self.number, 0x942 | 0x950 | 0x1200..)
    }
}
