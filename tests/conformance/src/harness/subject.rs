//! The library under test, as the parent process sees it.

use super::{
    Case, Need,
    worker::{DESCRIBE, Worker},
};
use std::{fmt, sync::Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Nvidia,
    Cpu,
    /// The Vulkan backend on a GPU.
    Vulkan,
    /// The Vulkan backend on the CPU.
    Lavapipe,
    Hip,
    Ze,
}

pub struct Subject {
    library: String,
    pub driver: Driver,
    device_count: u32,
    device_name: String,
    /// Those for cases with one device, then those for cases with two.
    idle_workers: [Mutex<Vec<Worker>>; 2],
}

impl Subject {
    pub fn examine(library: String) -> Result<Self, String> {
        let output = Worker::start(&library, &[("ZLUDA_LOG", "info")])?.run(DESCRIBE)?;
        let description = output
            .lines()
            .find_map(|line| line.strip_prefix(DESCRIBE)?.split_once(' '));
        let (count, name) = description.ok_or(output.clone())?;
        let driver = match name.ends_with("[ZLUDA]") {
            false => Driver::Nvidia,
            true if output.contains("on the cpu backend") => Driver::Cpu,
            true if name.starts_with("llvmpipe") => Driver::Lavapipe,
            true if output.contains("on the vulkan backend") => Driver::Vulkan,
            true if output.contains("on the hip backend") => Driver::Hip,
            true if output.contains("on the ze backend") => Driver::Ze,
            true => return Err(output),
        };
        let device_count = count.parse().map_err(|_| output.clone())?;
        Ok(Self {
            library,
            driver,
            device_count,
            device_name: name.into(),
            idle_workers: Default::default(),
        })
    }

    /// Why a case cannot run here.
    pub fn obstacle(&self, case: &Case) -> Option<&'static str> {
        match self.driver {
            Driver::Nvidia if case.has(Need::ours) => Some("not for NVIDIA's driver"),
            Driver::Nvidia if case.has(Need::two_devices) && self.device_count < 2 => {
                Some("needs two GPUs")
            }
            _ => None,
        }
    }

    pub fn run(&self, case: &Case) -> Result<(), String> {
        let idle = &self.idle_workers[usize::from(case.has(Need::two_devices))];
        let reused = case
            .shares_its_process()
            .then(|| idle.lock().unwrap().pop())
            .flatten();
        let start = || Worker::start(&self.library, &self.environment(case));
        let mut worker = reused.map_or_else(start, Ok)?;
        worker.run(&case.name())?;
        if !case.shares_its_process() {
            return worker.finish();
        }
        idle.lock().unwrap().push(worker);
        Ok(())
    }

    fn environment(&self, case: &Case) -> Vec<(&'static str, &'static str)> {
        let variable = |need: &Need| match *need {
            Need::env(name, value) => Some((name, value)),
            Need::two_devices if self.device_count < 2 => Some(("ZLUDA_DEVICE_COPIES", "2")),
            _ => None,
        };
        case.needs.iter().filter_map(variable).collect()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} on {} ({:?})",
            self.library, self.device_name, self.driver
        )
    }
}
