//! The files of a trace, which `zluda_dump` writes and `zluda_cli` reads.
//!
//! Users store traces. docs/trace-format.md describes them, and says what may change without a new
//! [`VERSION`].

mod folder;
mod reader;
mod record;
mod settings;
mod writer;

pub use folder::{Digest, Folder, create_private};
pub use reader::Reader;
pub use record::*;
pub use settings::{KernelTimes, Settings};
pub use writer::Writer;

const MAGIC: &[u8; 12] = b"zluda trace\n";
pub const VERSION: u32 = 1;
/// Each record starts with its length.
const LENGTH_SIZE: usize = size_of::<u32>();
