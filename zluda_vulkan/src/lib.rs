//! The Vulkan backend. `docs/vulkan.md` describes its design and limits.

mod adapter;
mod commands;
mod device;
mod exit;
mod gpu;
mod instance;
mod lanes;
mod matrices;
mod memory;
mod nudge;
mod pipeline;
mod precedence;
mod probe;
mod program;
mod queue;
mod requirements;
mod timestamp;
mod transfer;
mod twins;

use adapter::Adapter;
use std::sync::Arc;
use zluda_hal::{Unavailable, ours};

/// Opens every usable GPU, discrete ones first. Emulated devices count only where there is no GPU.
pub fn open() -> Result<Vec<Arc<dyn zluda_hal::Device>>, Unavailable> {
    let mut adapters = Adapter::all(&instance::Instance::new()?)?;
    let real = adapters.iter().any(|adapter| !adapter.is_emulated());
    adapters.retain(|adapter| adapter.is_emulated() != real);
    adapters.sort_by_key(|adapter| !adapter.is_discrete());

    let mut devices: Vec<Arc<dyn zluda_hal::Device>> = Vec::new();
    let mut refusals = Vec::new();
    for adapter in adapters {
        let name = adapter.name.clone();
        match device::Device::open(adapter) {
            Ok(device) => devices.push(Arc::new(device)),
            Err(error) => {
                tracing::warn!("skipping {name}: {error}");
                refusals.push(format!("{name}: {error}"));
            }
        }
    }
    exit::watch();
    match (devices.is_empty(), real) {
        (false, _) => Ok(devices),
        _ if refusals.is_empty() => Err(Unavailable::Absent(instance::NO_DRIVER.into())),
        (true, true) => Err(Unavailable::Unusable(refusals.join("; "))),
        (true, false) => Err(Unavailable::Absent(refusals.join("; "))),
    }
}
