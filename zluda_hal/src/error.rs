use crate::Fault;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("out of memory")]
    OutOfMemory,
    /// A kernel went wrong. The queue reports it from then on.
    #[error("a kernel faulted: {0}")]
    Fault(Fault),
    /// The kernel needs more of something, such as shared memory, than the device has.
    #[error("{0}")]
    OutOfResources(String),
    #[error("cannot compile: {0}")]
    Compile(String),
    #[error("not supported: {0}")]
    Unsupported(String),
    /// The vendor's runtime refused a value that core let through.
    #[error("{0}")]
    InvalidValue(String),
    /// The vendor's runtime does not know one of its own objects, as after a reset by the program.
    #[error("{0}")]
    InvalidHandle(String),
    #[error("{0}")]
    NotPermitted(String),
    /// Anything else that the vendor's runtime reported, in its own words.
    #[error("{0}")]
    Backend(String),
}

/// Why a backend has no device. The text is one line with the cause and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unavailable {
    /// There is no such hardware or runtime, which is no news unless the user asked for it.
    #[error("{0}")]
    Absent(String),
    /// The hardware is there but cannot be used.
    #[error("{0}")]
    Unusable(String),
}
