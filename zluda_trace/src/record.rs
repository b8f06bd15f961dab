//! What a log holds. The order of variants and fields is the format.

use crate::Digest;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub type Text = Cow<'static, str>;

/// A buffer's contents are stored in pieces of this size, so that unchanged ones are shared.
pub const PIECE_SIZE: usize = 1 << 20;

/// Times are in nanoseconds, and those of calls are on the system's monotonic clock.
#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    /// The first record.
    Process(Process),
    /// Comes before the function's first call.
    Function {
        function: u32,
        symbol: Text,
        parameters: Vec<Text>,
    },
    Call {
        thread: u32,
        time: u64,
        function: u32,
        arguments: Vec<Value>,
    },
    /// Ends the thread's latest open call.
    Return {
        thread: u32,
        time: u64,
        result: u32,
        /// What some arguments then pointed to, with their positions.
        pointees: Vec<(u32, Value)>,
    },
    Module {
        thread: u32,
        module: u32,
        /// Its units of PTX, if it has any.
        units: Vec<Digest>,
        /// Whether the program gave it as text.
        is_text: bool,
    },
    /// Comes before the kernel's first launch.
    Kernel(Kernel),
    /// What the thread's open call is about to launch.
    Launch(Launch),
    /// When a launch ran, on one of the devices' clocks, whose origins are unknown.
    Timing {
        launch: u64,
        /// The host's time just before, which the start cannot precede.
        submitted: u64,
        clock: u32,
        start: i64,
        duration: u64,
    },
    /// The memory that a launch could reach. It comes before the launching call's `Return`.
    Snapshot {
        launch: u64,
        stack_size: u64,
        buffers: Vec<Buffer>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Process {
    pub id: u32,
    pub command: Vec<String>,
    pub driver: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Value {
    Unsigned(u64),
    Signed(i64),
    Float(f32),
    /// A pointer or a handle.
    Address(u64),
    Text(String),
    /// An enumerator, less the prefix that it shares with its siblings.
    Name(Text),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    List(Vec<Value>),
    Fields(Vec<(Text, Value)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub kernel: u32,
    pub name: String,
    pub module: Option<u32>,
    /// The offset and size of each parameter.
    pub parameters: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub thread: u32,
    pub launch: u64,
    pub kernel: u32,
    pub stream: u64,
    pub shape: Shape,
    #[serde(with = "serde_bytes")]
    pub arguments: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_size: u32,
    pub is_cooperative: bool,
}

/// An allocation, or a variable of the kernel's module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub address: u64,
    pub size: u64,
    pub variable: Option<String>,
    /// Both are empty for a variable that is initialized with addresses.
    pub before: Vec<Digest>,
    pub after: Vec<Digest>,
}

/// The aligned 64-bit words of some bytes, any of which may be a pointer.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    (bytes.as_chunks().0.iter()).map(|&word| u64::from_le_bytes(word))
}
