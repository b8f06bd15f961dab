//! The settings and the driver, which the program's first call finds.

use crate::log::complain;
use cuda_types::tools::Tools;
use std::sync::{LazyLock, OnceLock};
use zluda_loader::{Driver, file_holding};
use zluda_trace::Settings;

pub struct Tracer {
    pub settings: Settings,
    pub driver: Driver,
    tools: OnceLock<Option<&'static Tools>>,
}

impl Tracer {
    /// `None` if it cannot start, which has then been reported.
    pub fn get() -> Option<&'static Self> {
        static TRACER: LazyLock<Option<Tracer>> =
            LazyLock::new(|| Tracer::start().map_err(complain).ok());
        TRACER.as_ref()
    }

    fn start() -> Result<Self, String> {
        let settings = Settings::from_environment()?;
        let own = file_holding(Self::start as *const () as usize)
            .ok_or("the tracer cannot find itself")?;
        let beside = || own.with_file_name("libcuda.so");
        // SAFETY: the user has named it as a driver.
        let driver = unsafe { Driver::open(&settings.driver.clone().unwrap_or_else(beside)) }?;
        if driver.file().as_ref() == Some(&own) {
            return Err("the driver to trace is the tracer itself; name it by its path".into());
        }
        Ok(Self {
            settings,
            driver,
            tools: OnceLock::new(),
        })
    }

    pub fn tools(&self) -> Option<&'static Tools> {
        *self.tools.get_or_init(|| self.driver.tools())
    }
}
