//! What the environment asks for. It is read once, by the first `cuInit`.

mod backend;
mod log;
mod visibility;

use backend::Backend;
use std::sync::Arc;
use zluda_core::{Error, Result, driver::Settings, report};
use zluda_hal::{Device, DeviceInfo};

const MOST_DEVICE_COPIES: u8 = 16;

pub fn read() -> Result<Settings> {
    if let Some(filter) = variable("ZLUDA_LOG") {
        log::start(&filter);
    }
    match zluda_cache::Settings::from_environment() {
        Ok(settings) => zluda_cache::start(&settings),
        Err(cause) => report(format_args!("{cause}, so compiled kernels are not cached")),
    }
    let (backend, originals) = backend::choose(variable("ZLUDA_BACKEND").as_deref())?;
    let mut devices = Vec::new();
    add_distinct(&mut devices, originals);
    for _ in 1..device_copies()? {
        add_distinct(&mut devices, backend.devices()?);
    }
    let is_applied = backend == Backend::Hip && visibility::is_left_to_hip();
    if let Some(list) = visibility::list().filter(|_| !is_applied) {
        let uuids: Vec<_> = devices.iter().map(|(_, info)| info.uuid).collect();
        let visible = visibility::select(&list, &uuids)?;
        devices = visible
            .into_iter()
            .map(|index| devices[index].clone())
            .collect();
    }
    for (ordinal, (_, info)) in devices.iter().enumerate() {
        tracing::info!("device {ordinal} is {} on the {backend} backend", info.name);
    }
    let launch_blocking = variable("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1");
    Ok(Settings {
        devices,
        launch_blocking,
    })
}

/// A variable that holds only spaces counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

fn device_copies() -> Result<u8> {
    let Some(text) = variable("ZLUDA_DEVICE_COPIES") else {
        return Ok(1);
    };
    text.parse()
        .ok()
        .filter(|copies| (1..=MOST_DEVICE_COPIES).contains(copies))
        .ok_or_else(|| {
            report(format_args!(
                "ZLUDA_DEVICE_COPIES is {text:?}, not a number from 1 to {MOST_DEVICE_COPIES}"
            ));
            Error::INVALID_VALUE
        })
}

/// Programs tell devices apart by UUID and by PCI address, which copies would share.
fn add_distinct(devices: &mut Vec<(Arc<dyn Device>, DeviceInfo)>, more: Vec<Arc<dyn Device>>) {
    for device in more {
        let mut info = device.info().clone();
        while devices.iter().any(|(_, other)| other.uuid == info.uuid) {
            info.uuid[0] = info.uuid[0].wrapping_add(1);
        }
        while devices
            .iter()
            .any(|(_, other)| other.pci_address == info.pci_address)
        {
            info.pci_address[0] += 1;
        }
        devices.push((device, info));
    }
}
