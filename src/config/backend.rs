//! The choice of backend.

use super::visibility;
use std::sync::Arc;
use strum::{Display, EnumString};
use zluda_core::{Error, Result, report};
use zluda_hal::{Device, Unavailable};

type Devices = Vec<Arc<dyn Device>>;

#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Backend {
    Hip,
    Ze,
    Vulkan,
    Cpu,
}

/// Those that `auto` tries before the CPU.
const GPU_BACKENDS: [Backend; 3] = [Backend::Hip, Backend::Ze, Backend::Vulkan];

impl Backend {
    fn open(self) -> std::result::Result<Devices, Unavailable> {
        match self {
            Self::Hip => visibility::before_hip_starts(zluda_hip::open),
            Self::Ze => zluda_ze::open(),
            Self::Vulkan => zluda_vulkan::open(),
            Self::Cpu => zluda_cpu::open(),
        }
    }

    fn report_failure(self, cause: Unavailable) -> Error {
        report(format_args!("the {self} backend cannot start: {cause}"));
        Error::NO_DEVICE
    }

    /// Where there are real GPUs, those that only pose as one are left out.
    pub fn devices(self) -> Result<Devices> {
        let devices = self.open().map_err(|cause| self.report_failure(cause))?;
        Ok(real(&devices).unwrap_or(devices))
    }
}

/// A backend that is named never falls back to another.
pub fn choose(name: Option<&str>) -> Result<(Backend, Devices)> {
    let backend = match name.filter(|name| !name.eq_ignore_ascii_case("auto")) {
        Some(name) => name.parse().map_err(|_| {
            report(format_args!(
                "ZLUDA_BACKEND is {name:?}, not one of auto, hip, ze, vulkan and cpu"
            ));
            Error::INVALID_VALUE
        })?,
        None => match GPU_BACKENDS.into_iter().find_map(try_gpus) {
            Some(found) => return Ok(found),
            None => Backend::Cpu,
        },
    };
    Ok((backend, backend.devices()?))
}

fn try_gpus(backend: Backend) -> Option<(Backend, Devices)> {
    match backend.open() {
        Ok(devices) => return Some((backend, real(&devices)?)),
        Err(Unavailable::Absent(cause)) => tracing::debug!("no {backend} backend: {cause}"),
        Err(cause) => drop(backend.report_failure(cause)),
    }
    None
}

fn real(devices: &Devices) -> Option<Devices> {
    let real: Devices = devices
        .iter()
        .filter(|device| !device.info().emulated)
        .cloned()
        .collect();
    (!real.is_empty()).then_some(real)
}
