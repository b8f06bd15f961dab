//! Loads Level Zero's loader, which finds the drivers, and explains why there is no GPU.

use crate::sys::Functions;
use libloading::Library;
use std::env;
use zluda_gpu::nodes;
use zluda_hal::Unavailable;

const NAME: &str = "libze_loader.so.1";
const INTEL: u16 = 0x8086;

/// We do without these.
const OPTIONAL: [&str; 2] = ["zeInitDrivers", "zeDevicePciGetPropertiesExt"];

pub fn load() -> Result<Functions, Unavailable> {
    // SAFETY: the loader's initialisers have no preconditions.
    let library = unsafe { Library::new(NAME) }.map_err(|error| {
        unavailable(format!(
            "the Level Zero loader cannot be loaded ({error}); install it and Intel's GPU driver, \
             which Debian and Ubuntu call libze1 and libze-intel-gpu1"
        ))
    })?;
    // SAFETY: the rows were written from this library's headers.
    let ze = unsafe { Functions::of(Box::leak(Box::new(library))) };
    if let Some(name) = ze.missing().find(|name| !OPTIONAL.contains(name)) {
        return Err(unavailable(format!(
            "the Level Zero loader is too old to have {name}; install version 1.13 or later"
        )));
    }
    Ok(ze)
}

/// Worth a line only on a machine with an Intel GPU.
fn unavailable(cause: String) -> Unavailable {
    if nodes::render_nodes(INTEL).is_empty() {
        Unavailable::Absent(cause)
    } else {
        Unavailable::Unusable(cause)
    }
}

pub fn explain_absence() -> Unavailable {
    if let Some(obstacle) = nodes::obstacle(&nodes::render_nodes(INTEL)) {
        return Unavailable::Unusable(obstacle);
    }
    if env::var_os("ZE_AFFINITY_MASK").is_some() {
        let cause = "Level Zero shows no GPU; see whether ZE_AFFINITY_MASK hides it";
        return Unavailable::Absent(cause.into());
    }
    unavailable(
        "Level Zero finds no GPU; install a recent driver for Intel's, which Debian and Ubuntu call \
         libze-intel-gpu1"
            .into(),
    )
}
