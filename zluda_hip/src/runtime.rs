//! Starts the HIP runtime, once, and explains why it has no GPU.

use crate::{faults, library, servant::Servant, sys::*, teardown};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, io};
use zluda_gpu::{exit, nodes};
use zluda_hal::Unavailable;

const OLDEST_RELEASE: c_int = 6;
const AMD: u16 = 0x1002;
const KERNEL_DRIVER: &str = "/dev/kfd";
const INSTALL: &str = "install ROCm 6 or 7, or set ROCM_PATH to its folder";

const VISIBILITY_VARIABLES: [&str; 3] = [
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
];

pub struct Runtime {
    pub hip: Functions,
    /// The program may be using HIP itself.
    pub is_shared: bool,
    /// For each device.
    pub servants: Vec<Servants>,
}

#[derive(Default)]
pub struct Servants {
    /// Makes objects, which belong to the device that is current.
    pub maker: Servant,
    /// Destroys objects. HIP first waits for all work on the device, which may depend on the caller.
    pub reaper: Servant,
}

impl Runtime {
    pub fn get() -> Result<&'static Self, Unavailable> {
        static RUNTIME: LazyLock<Result<Runtime, Unavailable>> = LazyLock::new(Runtime::start);
        RUNTIME.as_ref().map_err(Clone::clone)
    }

    pub fn device_count(&self) -> c_int {
        self.servants.len() as c_int
    }

    fn start() -> Result<Self, Unavailable> {
        let found = library::load().map_err(|complaint| {
            unavailable(match complaint {
                Some(error) => format!("ROCm's HIP runtime cannot be loaded: {error}; {INSTALL}"),
                None => format!("ROCm's HIP runtime, libamdhip64.so, was not found; {INSTALL}"),
            })
        })?;
        // SAFETY: the rows were written from this library's headers.
        let hip = unsafe { Functions::of(found.library) };
        check_release(&hip).map_err(unavailable)?;

        let mut count = 0;
        // SAFETY: the pointer is to a place for the answer.
        let started = unsafe {
            hip.check(hip.hipInit(0))
                .and_then(|()| hip.check(hip.hipGetDeviceCount(&mut count)))
        };
        if !found.is_shared {
            teardown::watch(found.library);
        }
        exit::watch();
        if count == 0 {
            return Err(explain_absence(started.err()));
        }
        // The program's own work would hang after a fault that we had kept from ending the process.
        if !found.is_shared {
            faults::catch(&hip);
        }
        Ok(Self {
            hip,
            is_shared: found.is_shared,
            servants: (0..count).map(|_| Servants::default()).collect(),
        })
    }
}

fn check_release(hip: &Functions) -> Result<(), String> {
    let mut version = 0;
    // SAFETY: the pointer is to a place for the answer.
    let known = hip.check(unsafe { hip.hipRuntimeGetVersion(&mut version) });
    let (major, minor) = (version / 10_000_000, version / 100_000 % 100);
    if known.is_ok() && major < OLDEST_RELEASE {
        return Err(format!("ROCm {major}.{minor} is too old; {INSTALL}"));
    }
    tracing::debug!("HIP is release {major}.{minor}");
    match hip.missing().find(|name| name.starts_with("hip")) {
        Some(name) => Err(format!("this ROCm is too old to have {name}; {INSTALL}")),
        None => Ok(()),
    }
}

fn has_kernel_driver() -> bool {
    let opened = nodes::try_opening(KERNEL_DRIVER.as_ref());
    !opened.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// Worth a line only on a machine with an AMD GPU.
fn unavailable(cause: String) -> Unavailable {
    if has_kernel_driver() || !nodes::render_nodes(AMD).is_empty() {
        Unavailable::Unusable(cause)
    } else {
        Unavailable::Absent(cause)
    }
}

fn explain_absence(error: Option<zluda_hal::Error>) -> Unavailable {
    let mut files = vec![PathBuf::from(KERNEL_DRIVER)];
    files.extend(nodes::render_nodes(AMD));
    if let Some(obstacle) = nodes::obstacle(&files) {
        return unavailable(obstacle);
    }
    let set = |name: &&str| env::var_os(name).is_some();
    if let Some(name) = VISIBILITY_VARIABLES.into_iter().find(set) {
        return Unavailable::Absent(format!("ROCm shows no GPU; see whether {name} hides it"));
    }
    let detail = error.map(|error| format!(" ({error})")).unwrap_or_default();
    unavailable(format!(
        "ROCm finds no GPU that it supports{detail}; see whether `rocminfo` lists yours, or try \
         ZLUDA_BACKEND=vulkan"
    ))
}
