//! Which driver and backend a command uses.

use crate::installation::{DRIVER, Installation};
use anyhow::{Context, Result, anyhow, ensure};
use cuda_types::{CUcontext, tools::Tools};
use std::{
    env,
    path::{self, Path, PathBuf},
};
use zluda_loader::{Driver, get};

pub const BACKEND_VARIABLE: &str = "ZLUDA_BACKEND";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Backend {
    /// The first of hip, ze and vulkan that has a GPU, else the CPU
    Auto,
    /// AMD GPUs, through ROCm
    Hip,
    /// Intel GPUs, through Level Zero
    Ze,
    /// Any GPU with Vulkan 1.3
    Vulkan,
    /// The processor's own cores
    Cpu,
}

#[derive(clap::Args)]
pub struct BackendOption {
    /// Where kernels run [default: $ZLUDA_BACKEND, or auto]
    #[arg(short, long, value_name = "NAME", ignore_case = true)]
    backend: Option<Backend>,
}

impl BackendOption {
    /// Makes the choice hold for this process and its children. Call it before starting a thread.
    pub fn apply(&self) {
        if let Some(backend) = self.backend {
            // SAFETY: no other thread exists.
            unsafe { env::set_var(BACKEND_VARIABLE, <&str>::from(backend)) };
        }
    }
}

#[derive(clap::Args)]
pub struct DriverOptions {
    #[command(flatten)]
    pub backend: BackendOption,
    /// Use another libcuda than ours: its path, or `system` for the installed one
    #[arg(long, value_name = "FILE", conflicts_with = "backend")]
    pub driver: Option<PathBuf>,
}

impl DriverOptions {
    pub fn path(&self) -> Result<PathBuf> {
        let Some(named) = &self.driver else {
            return Installation::find()?.file(DRIVER);
        };
        let driver = match named.as_os_str().eq_ignore_ascii_case("system") {
            true => open("libcuda.so.1".as_ref()).context("the system has no CUDA driver")?,
            false => open(&path::absolute(named)?)?,
        };
        Ok(path::absolute(
            driver.file().context("the driver has no file")?,
        )?)
    }
}

pub fn open(path: &Path) -> Result<Driver> {
    // SAFETY: it is our library, or one that the user has named as a driver.
    unsafe { Driver::open(path) }.map_err(|error| anyhow!(error))
}

pub fn ours() -> Result<(Driver, &'static Tools)> {
    let path = Installation::find()?.file(DRIVER)?;
    let driver = open(&path)?;
    let tools = driver.tools();
    let mismatch = || format!("{} is not of the launcher's release", path.display());
    Ok((driver, tools.with_context(mismatch)?))
}

/// The primary context of a driver's first device.
pub struct Device {
    pub driver: Driver,
    pub name: String,
    context: CUcontext,
}

// SAFETY: any thread may make a context current.
unsafe impl Sync for Device {}

impl Device {
    pub fn first(driver: Driver) -> Result<Self> {
        // SAFETY: the pointer is valid.
        let context = unsafe {
            let started = driver.cuInit(0);
            ensure!(
                started.is_ok(),
                "the driver does not start: {}",
                started.unwrap_err()
            );
            get(|context| driver.cuDevicePrimaryCtxRetain(context, 0))?
        };
        let name = driver.device_name(0)?;
        let device = Self {
            driver,
            name,
            context,
        };
        device.enter()?;
        Ok(device)
    }

    /// Makes it the calling thread's.
    pub fn enter(&self) -> zluda_loader::Result {
        // SAFETY: the context is never released.
        unsafe { self.driver.cuCtxSetCurrent(self.context) }
    }
}
