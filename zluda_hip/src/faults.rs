//! Turns a GPU's page fault into an error. ROCm 6 would end the process.

use crate::sys::*;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use zluda_gpu::Health;
use zluda_hal::{Error, Fault};

static DEVICES: Mutex<Vec<Weak<Health>>> = Mutex::new(Vec::new());

pub fn watch(health: &Arc<Health>) {
    DEVICES.lock().push(Arc::downgrade(health));
}

pub fn catch(hip: &Functions) {
    // SAFETY: the handler takes no data, and HIP has started the runtime below it.
    let outcome =
        unsafe { hip.hsa_amd_register_system_event_handler(Some(handle), std::ptr::null_mut()) };
    if outcome.value != Some(hsa_status_t::SUCCESS) {
        tracing::debug!("a page fault is left to HIP");
    }
}

/// The runtime reports only the first fault of a process, so no device can be trusted after it.
unsafe extern "C" fn handle(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    use hsa_amd_event_type_t as Kind;
    // SAFETY: the runtime passes a whole event.
    let event = unsafe { &*event };
    let fault = match event.event_type {
        Kind::MEMORY_FAULT_EVENT => {
            // SAFETY: the kind says which member is valid.
            let address = unsafe { event.__bindgen_anon_1.memory_fault.virtual_address };
            tracing::warn!("a kernel used the address {address:#x}, which its GPU cannot reach");
            Fault::IllegalAddress
        }
        Kind::HW_EXCEPTION_EVENT => {
            tracing::warn!("a GPU has been reset after a hang or a memory error");
            Fault::Trap
        }
        _ => return hsa_status_t::ERROR,
    };
    for health in DEVICES.lock().iter().flat_map(Weak::upgrade) {
        health.lose(Error::Fault(fault));
    }
    hsa_status_t::SUCCESS
}
