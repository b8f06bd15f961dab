//! What processes share: the messages between them, and events. See docs/sharing.md.
//!
//! Nothing here has a name in the file system, so the system removes all of it with its last user.

mod events;
mod parcel;
mod server;

pub(crate) use events::SharedEvent;
pub(crate) use parcel::{Label, Parcel};
pub(crate) use server::{fetch, own_name};

use bytemuck::{Pod, Zeroable};

/// Tells a process from all others, past and present.
pub(crate) type Name = [u8; 16];

/// Each message starts with one. The digit is the version of all of them.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Subject([u8; 8]);

impl Subject {
    pub const MEMORY: Self = Self(*b"ZLUDA1me");
    pub const EVENT: Self = Self(*b"ZLUDA1ev");
    pub const PAGES: Self = Self(*b"ZLUDA1pg");
    pub const POOL: Self = Self(*b"ZLUDA1pl");
}

/// The 64 bytes that a program passes to another process, which takes them to the exporter.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ticket {
    pub(crate) subject: Subject,
    pub(crate) exporter: Name,
    /// An allocation's address, or an event's slot.
    pub(crate) place: u64,
    /// An allocation's id.
    pub(crate) id: u64,
    /// The id of its pool, or zero.
    pub(crate) pool: u64,
    spare: [u64; 2],
}

impl Ticket {
    pub(crate) fn new(subject: Subject, place: u64) -> crate::Result<Self> {
        Ok(Self {
            subject,
            exporter: server::start()?,
            place,
            ..Self::zeroed()
        })
    }

    /// A process cannot open what it has exported itself.
    pub(crate) fn check_foreign(&self) -> crate::Result {
        crate::ensure(
            own_name() != Some(self.exporter),
            crate::Error::INVALID_CONTEXT,
        )
    }

    pub fn from_bytes(bytes: [u8; 64]) -> Self {
        bytemuck::cast(bytes)
    }

    pub fn to_bytes(self) -> [u8; 64] {
        bytemuck::cast(self)
    }
}

#[cold]
fn from_system(error: impl Into<std::io::Error>) -> crate::Error {
    crate::report(format_args!(
        "sharing with another process failed: {}",
        error.into()
    ));
    crate::Error::OPERATING_SYSTEM
}
