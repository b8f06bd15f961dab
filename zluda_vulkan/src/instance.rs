//! The Vulkan loader and instance.

use crate::exit;
use ash::vk;
use once_cell::sync::OnceCell;
use std::sync::Arc;
use zluda_hal::Unavailable;

pub const NO_DRIVER: &str = "Vulkan finds no device; install your GPU's Vulkan driver";

pub struct Instance {
    pub loader: &'static ash::Entry,
    pub raw: ash::Instance,
}

impl Instance {
    pub fn new() -> Result<Arc<Self>, Unavailable> {
        static LOADER: OnceCell<ash::Entry> = OnceCell::new();
        // SAFETY: the system's loader is sound to load, and the static keeps it loaded.
        let loader = LOADER
            .get_or_try_init(|| unsafe { ash::Entry::load() })
            .map_err(|error| {
                Unavailable::Absent(format!("{error}; install the Vulkan loader (libvulkan1)"))
            })?;
        let application = vk::ApplicationInfo::default()
            .engine_name(c"zluda")
            .api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` is complete.
        match unsafe { loader.create_instance(&info, None) } {
            Ok(raw) => Ok(Arc::new(Instance { loader, raw })),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                Err(Unavailable::Absent(NO_DRIVER.into()))
            }
            Err(error) => Err(Unavailable::Unusable(format!(
                "Vulkan does not start: {error:?}"
            ))),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if !exit::has_begun() {
            // SAFETY: every device holds a reference, so none is left.
            unsafe { self.raw.destroy_instance(None) };
        }
    }
}
