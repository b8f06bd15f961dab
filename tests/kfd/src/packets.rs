//! The packets of an AQL queue, and the signals that they wait for and complete.

use crate::events;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::*};

pub const INVALID: u8 = 1;

/// An `amd_signal_t`, or null. Signals are in host memory, at the same address for every device.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Signal(u64);

#[repr(C)]
struct SignalFields {
    kind: u64,
    value: AtomicI64,
    mailbox: *const AtomicU64,
    event: u32,
    times: [AtomicU64; 2],
}

impl Signal {
    fn fields(&self) -> Option<&SignalFields> {
        // SAFETY: the runtime keeps a signal until the packets that name it are complete.
        unsafe { (self.0 as *const SignalFields).as_ref() }
    }

    fn passes(self, test: impl Fn(i64) -> bool) -> bool {
        self.fields().is_none_or(|it| test(it.value.load(Acquire)))
    }

    pub fn complete(self, started: u64) {
        let Some(fields) = self.fields() else { return };
        fields.times[0].store(started, Relaxed);
        fields.times[1].store(crate::nanoseconds(), Relaxed);
        // Once the value has changed, the signal may be gone.
        let (mailbox, event) = (fields.mailbox, fields.event);
        fields.value.fetch_sub(1, AcqRel);
        if !mailbox.is_null() {
            events::set(event, true);
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelDispatch {
    header: u32,
    pub group: [u16; 3],
    pub grid: [u32; 3],
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    pub descriptor: u64,
    pub kernarg: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Packet([u64; 8]);

impl Packet {
    fn kind(&self) -> u8 {
        self.0[0] as u8
    }

    pub fn completion(&self) -> Signal {
        Signal(self.0[7])
    }

    /// Whether what it waits for has happened.
    pub fn is_ready(&self) -> bool {
        let (words, vendor_format) = (&self.0, (self.0[0] >> 16) as u8);
        match (self.kind(), vendor_format) {
            (0, 1) | (2, _) => true,
            (0, 2) => Signal(words[1]).passes(|value| {
                let order = (value & words[3] as i64).cmp(&(words[2] as i64));
                [order.is_eq(), order.is_ne(), order.is_lt(), order.is_ge()]
                    [words[4] as u32 as usize]
            }),
            (3, _) => (words[1..6].iter()).all(|&it| Signal(it).passes(|value| value == 0)),
            _ => crate::give_up(format!("packet {words:x?} is not modelled")),
        }
    }

    /// The runtime sends this after it has loaded code.
    pub fn flushes_caches(&self) -> bool {
        self.kind() == 0 && (self.0[0] >> 16) as u8 == 1
    }

    pub fn dispatch(&self) -> Option<KernelDispatch> {
        // SAFETY: the structure is smaller than a packet, and any bits are valid in it.
        (self.kind() == 2).then(|| unsafe { std::mem::transmute_copy(self) })
    }
}
