//! What the environment asks of the cache.

use std::{
    env,
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{self, PathBuf},
};

/// NVIDIA's default and limit.
const DEFAULT_MAX_SIZE: u64 = 1 << 30;
const LARGEST_MAX_SIZE: u64 = 4 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The user's own folder, inside the one that the environment names.
    pub folder: PathBuf,
    pub max_size: u64,
    pub disabled: bool,
}

impl Settings {
    /// An error is one line that names the cause.
    pub fn from_environment() -> Result<Self, String> {
        // SAFETY: the function takes any number.
        let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
        let mut settings = Self::from_variables(|name| env::var_os(name))?;
        // A set-user-ID program does not write where its caller says.
        settings.disabled |= is_privileged;
        Ok(settings)
    }

    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, String> {
        let variable = |name| {
            let value = lookup(name)?;
            let value = OsStr::from_bytes(value.as_bytes().trim_ascii());
            (!value.is_empty()).then(|| value.to_owned())
        };
        let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned());
        let absolute = |name| {
            variable(name)
                .map(PathBuf::from)
                .filter(|it| it.is_absolute())
        };
        let home = || absolute("HOME").or_else(env::home_dir);
        let parent = match variable("ZLUDA_CACHE_DIR") {
            // The program may change its working directory later.
            Some(named) => path::absolute(named).ok(),
            None => absolute("XDG_CACHE_HOME")
                .or_else(|| Some(home()?.join(".cache")))
                .map(|caches| caches.join("zluda")),
        };
        let disabled = text("CUDA_CACHE_DISABLE").map_or(Ok(false), |it| switch(&it))?;
        let max_size = text("CUDA_CACHE_MAXSIZE").map_or(Ok(DEFAULT_MAX_SIZE), |it| size(&it))?;
        let own = format!("kernels-{}", crate::folder::user());
        Ok(Self {
            disabled: disabled || max_size == 0 || parent.is_none(),
            folder: parent.unwrap_or_default().join(own),
            max_size,
        })
    }
}

fn switch(text: &str) -> Result<bool, String> {
    match &*text.to_ascii_lowercase() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("CUDA_CACHE_DISABLE is {text:?}, not 0 or 1")),
    }
}

fn size(text: &str) -> Result<u64, String> {
    let size = text.parse().map(|size: u64| size.min(LARGEST_MAX_SIZE));
    size.map_err(|_| format!("CUDA_CACHE_MAXSIZE is {text:?}, not a number of bytes"))
}
