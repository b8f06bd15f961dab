//! The backend for Intel's GPUs, over Level Zero. `docs/level-zero.md` describes its design and limits.

mod adapter;
mod arguments;
mod code;
mod cooperation;
mod device;
mod driver;
mod errors;
mod events;
mod list;
mod loader;
mod memory;
mod virtual_memory;

mod sys {
    pub use zluda_ze_sys::*;

    zluda_ze_sys::functions!(zluda_gpu::function_table);
}

use std::sync::Arc;
use zluda_hal::Unavailable;

/// Opens the GPUs of all drivers: discrete ones first, and otherwise by their PCI addresses.
pub fn open() -> Result<Vec<Arc<dyn zluda_hal::Device>>, Unavailable> {
    let mut adapters = Vec::new();
    for driver in driver::all()? {
        let found = driver.devices.iter();
        adapters
            .extend(found.flat_map(|&device| adapter::Adapter::new(driver, device).transpose()));
    }
    if adapters.is_empty() {
        return Err(loader::explain_absence());
    }
    adapters.sort_by_key(|adapter| adapter.as_ref().ok().map(adapter::Adapter::rank));
    let open = |adapter: zluda_hal::Result<_>| {
        device::Device::open(adapter.map_err(|error| error.to_string())?)
    };
    zluda_gpu::usable(adapters.into_iter().map(open))
}
