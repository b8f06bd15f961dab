//! What the launcher tells the tracer, through the environment.

use crate::Folder;
use std::{
    env,
    ffi::OsString,
    path::{self, PathBuf},
};
use strum::{EnumString, IntoStaticStr, VariantNames};

const FOLDER: &str = "ZLUDA_TRACE_DIR";
const DRIVER: &str = "ZLUDA_TRACE_DRIVER";
const KERNEL_TIMES: &str = "ZLUDA_TRACE_KERNEL_TIMES";
const RECORD: &str = "ZLUDA_TRACE_RECORD";

/// Which launches are timed on the device.
#[derive(Clone, Copy, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum KernelTimes {
    #[default]
    Sampled,
    All,
    None,
}

pub struct Settings {
    pub folder: Folder,
    /// `None` means the one beside the tracer.
    pub driver: Option<PathBuf>,
    pub kernel_times: KernelTimes,
    /// The memory of kernels whose names contain this is recorded.
    pub record: Option<String>,
}

impl Settings {
    pub const DEFAULT_FOLDER: &str = "zluda-trace";
    /// In place of a part of a name.
    pub const EVERY_KERNEL: &str = "*";

    pub fn from_environment() -> Result<Self, String> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let text = |name| variable(name).map(|value| value.to_string_lossy().trim().to_owned());
        let folder = variable(FOLDER).unwrap_or(Self::DEFAULT_FOLDER.into());
        let kernel_times = |text: String| {
            let choices = KernelTimes::VARIANTS.join(", ");
            (text.parse()).map_err(|_| format!("{KERNEL_TIMES} is {text:?}, not one of {choices}"))
        };
        Ok(Self {
            // The program may change its working directory later.
            folder: Folder(path::absolute(folder).map_err(|error| format!("{FOLDER}: {error}"))?),
            driver: variable(DRIVER).map(PathBuf::from),
            kernel_times: text(KERNEL_TIMES).map_or(Ok(<_>::default()), kernel_times)?,
            record: text(RECORD),
        })
    }

    pub fn variables(&self) -> [(&'static str, OsString); 4] {
        [
            (FOLDER, self.folder.0.clone().into()),
            (DRIVER, self.driver.clone().unwrap_or_default().into()),
            (KERNEL_TIMES, <&str>::from(self.kernel_times).into()),
            (RECORD, self.record.clone().unwrap_or_default().into()),
        ]
    }

    pub fn records(&self, kernel: &str) -> bool {
        let part = self.record.as_deref();
        part.is_some_and(|part| part == Self::EVERY_KERNEL || kernel.contains(part))
    }
}
