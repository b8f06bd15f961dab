//! `zluda info`: asks each backend for its devices, in a process of its own, since a vendor's
//! runtime may crash or hang.

use crate::{
    driver::{self, BACKEND_VARIABLE, Backend},
    installation::Installation,
    output::{Format, Report, counted, one_line},
};
use anyhow::{Result, bail};
use clap::ValueEnum;
use cuda_types::{CUdevice_attribute, CUresult};
use indicatif::HumanBytes;
use serde::{Deserialize, Serialize};
use std::{
    env, fmt,
    os::unix::process::ExitStatusExt,
    process::{Command, ExitCode},
};
use zluda_loader::get;

/// Makes the launcher print the devices of the environment's backend, and nothing else.
pub const PROBE: &str = "ZLUDA_INFO_PROBE";
const SECONDS_TO_ANSWER: u32 = 60;

#[derive(Serialize)]
pub struct Info {
    version: &'static str,
    folder: String,
    /// The backend that programs get in this environment.
    pub chosen: Option<&'static str>,
    /// Why they get none.
    pub problem: Option<String>,
    backends: Vec<Availability>,
}

#[derive(Serialize)]
struct Availability {
    name: &'static str,
    devices: Vec<Device>,
    /// The cause and the remedy.
    problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Device {
    name: String,
    uuid: String,
    memory_bytes: u64,
    multiprocessors: i32,
}

pub fn main(format: Format) -> Result<ExitCode> {
    format.print(&gather()?)
}

pub fn gather() -> Result<Info> {
    let folder = Installation::find()?.folder.display().to_string();
    let mut backends = Vec::new();
    for &backend in Backend::value_variants()
        .iter()
        .filter(|it| **it != Backend::Auto)
    {
        let (devices, problem) = ask(Some(backend))?;
        let name = backend.into();
        backends.push(Availability {
            name,
            devices,
            problem,
        });
    }
    let (devices, problem) = ask(None)?;
    let ids = |devices: &[Device]| devices.first().map(|it| (it.name.clone(), it.uuid.clone()));
    let chosen = backends
        .iter()
        .find(|it| problem.is_none() && ids(&it.devices) == ids(&devices));
    Ok(Info {
        version: env!("CARGO_PKG_VERSION"),
        folder,
        chosen: chosen.map(|backend| backend.name),
        problem,
        backends,
    })
}

fn ask(backend: Option<Backend>) -> Result<(Vec<Device>, Option<String>)> {
    let mut command = Command::new(env::current_exe()?);
    command.envs(backend.map(|backend| (BACKEND_VARIABLE, <&str>::from(backend))));
    let output = command.env(PROBE, "1").output()?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    // A vendor's runtime may print too.
    if let Some(devices) = stdout
        .lines()
        .find_map(|line| serde_json::from_str(line).ok())
    {
        return Ok((devices, None));
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let said = stderr.lines().find_map(|line| line.strip_prefix("zluda: "));
    let problem = match (output.status.signal(), said) {
        (Some(libc::SIGALRM), _) => {
            format!("its runtime gave no answer in {SECONDS_TO_ANSWER} s; check the GPU's driver")
        }
        (None, Some(line)) => line
            .split_once("cannot start: ")
            .map_or(line, |it| it.1)
            .into(),
        _ => format!(
            "its runtime ended with {}; check the GPU's driver",
            output.status
        ),
    };
    Ok((Vec::new(), Some(problem)))
}

pub fn probe() -> Result<ExitCode> {
    let (driver, _) = driver::ours()?;
    let mut devices = Vec::new();
    // SAFETY: the alarm ends the process, as intended, and the pointers are valid.
    unsafe {
        libc::alarm(SECONDS_TO_ANSWER);
        match driver.cuInit(0) {
            // Other causes have had their line from the driver.
            Err(it) if matches!(it.code, CUresult::NO_DEVICE | CUresult::INVALID_DEVICE) => {
                let list = env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default();
                bail!(
                    "CUDA_VISIBLE_DEVICES is {list:?}, which leaves no device; change or unset it"
                );
            }
            started => started?,
        }
        for device in 0..get(|count| driver.cuDeviceGetCount(count))? {
            let attribute = CUdevice_attribute::MULTIPROCESSOR_COUNT;
            devices.push(Device {
                name: driver.device_name(device)?,
                uuid: format!("{:032x}", driver.device_uuid(device)?),
                memory_bytes: get(|bytes| driver.cuDeviceTotalMem_v2(bytes, device))? as u64,
                multiprocessors: get(|it| driver.cuDeviceGetAttribute(it, attribute, device))?,
            });
        }
    }
    println!("\n{}", serde_json::to_string(&devices)?);
    Ok(ExitCode::SUCCESS)
}

impl Report for Info {
    fn is_good(&self) -> bool {
        self.problem.is_none()
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "zluda {}, in {}\n", self.version, one_line(&self.folder))?;
        write!(f, "{}", self.backends_text())?;
        match (self.chosen, &self.problem) {
            (_, Some(problem)) => writeln!(f, "\nPrograms get no device: {}", one_line(problem)),
            (Some(name), None) => writeln!(
                f,
                "\nPrograms run on {name}, unless --backend names another."
            ),
            (None, None) => Ok(()),
        }
    }
}

impl Info {
    pub fn backends_text(&self) -> String {
        self.backends.iter().map(Availability::to_string).collect()
    }
}

impl fmt::Display for Availability {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(problem) = &self.problem {
            writeln!(f, "{:8}unavailable: {}", self.name, one_line(problem))?;
        }
        for (index, device) in self.devices.iter().enumerate() {
            let (name, memory) = (one_line(&device.name), HumanBytes(device.memory_bytes));
            let cores = counted(device.multiprocessors as usize, "multiprocessor");
            writeln!(
                f,
                "{:8}device {index}: {name}, {memory}, {cores}",
                self.name
            )?;
        }
        Ok(())
    }
}
