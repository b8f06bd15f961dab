//! The list in which a grid notes the kernels that it launches; `children.ptx` is the other half.
//!
//! After the header comes a byte for each thread's last error, and then the records. A record
//! has 64 bytes that describe a launch, and then its parameters.

// `children.ptx` repeats these.
pub const HEADER_SIZE: usize = 64;
/// Where the records start. All before it is zero in an empty list.
pub const RECORDS: u64 = HEADER_SIZE as u64 + MOST_THREADS;
/// The bytes that the records of one grid may take.
pub const CAPACITY: u64 = 64 << 20;
/// Later threads of a grid have no room for an error.
pub const MOST_THREADS: u64 = 1 << 24;
const DESCRIPTION_SIZE: usize = 64;

const TAIL_STREAM: u64 = 3;

pub struct Header {
    /// More than [`CAPACITY`] if launches were lost.
    pub records_size: u64,
    pub has_errors: bool,
    pub lost_errors: bool,
}

impl Header {
    pub fn read(bytes: &[u8]) -> Self {
        Self {
            records_size: long(bytes, 0),
            has_errors: word(bytes, 12) & 1 != 0,
            lost_errors: word(bytes, 12) & 2 != 0,
        }
    }
}

pub struct Child {
    /// For [`super::Module::kernel_at`].
    pub kernel: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    /// Padded to 64 bytes.
    pub params: Vec<u8>,
}

/// The launches in the order to run them: as they were made, but those of the tail stream last.
/// Gives `None` if a kernel has written outside its buffer.
pub fn in_order(mut records: &[u8]) -> Option<Vec<Child>> {
    let mut children = Vec::new();
    while !records.is_empty() {
        let size = word(records.get(..DESCRIPTION_SIZE)?, 0) as usize;
        let (record, rest) = records.split_at_checked(size)?;
        let (description, params) = record.split_at_checked(DESCRIPTION_SIZE)?;
        let sizes = |at| [at, at + 4, at + 8].map(|at| word(description, at));
        // It is zero for a buffer that was never launched.
        let order = word(description, 4);
        if order != 0 {
            let child = Child {
                kernel: long(description, 8),
                grid: sizes(16),
                dynamic_shared_size: word(description, 28),
                block: sizes(32),
                params: params.to_vec(),
            };
            children.push(((long(description, 48) == TAIL_STREAM, order), child));
        }
        records = rest;
    }
    children.sort_unstable_by_key(|child| child.0);
    Some(children.into_iter().map(|child| child.1).collect())
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index]))
}

fn long(bytes: &[u8], at: usize) -> u64 {
    u64::from(word(bytes, at)) | u64::from(word(bytes, at + 4)) << 32
}
