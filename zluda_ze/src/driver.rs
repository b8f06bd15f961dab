//! The drivers, each with the one context that serves all of its devices for the life of the process.
//!
//! Memory mixes only within a context, and CUDA shares pointers between all of its own.

use crate::{errors::Checked, loader, memory::SharedPages, sys::*};
use std::ptr::null_mut;
use std::sync::LazyLock;
use zluda_gpu::{Handle, Outcome, exit, text};
use zluda_hal::{Result, Unavailable};

/// Intel's driver counts its builds in the low half of its version. Those from before mid 2024 ignore a
/// request to keep a list in order, or cannot be trusted with it.
const WITHOUT_ORDER: std::ops::Range<u32> = 0x0103_0000..0x0103_0000 + 29534;

pub struct Driver {
    pub ze: &'static Functions,
    pub context: Handle<ze_context_handle_t>,
    pub devices: Vec<Handle<ze_device_handle_t>>,
    pub keeps_lists_in_order: bool,
    pub maps_host_memory: bool,
    pub shared_pages: SharedPages,
}

type Drivers = std::result::Result<Vec<Driver>, Unavailable>;

pub fn all() -> std::result::Result<&'static [Driver], Unavailable> {
    static DRIVERS: LazyLock<Drivers> = LazyLock::new(start);
    DRIVERS.as_deref().map_err(Clone::clone)
}

fn start() -> Drivers {
    let ze = &*Box::leak(Box::new(loader::load()?));
    let handles = find(ze).unwrap_or_default();
    // One broken driver must not hide the others. Its error is in the log.
    let drivers = handles
        .into_iter()
        .flat_map(|handle| Driver::new(ze, handle));
    let drivers = drivers.collect();
    exit::watch();
    Ok(drivers)
}

fn find(ze: &Functions) -> Result<Vec<ze_driver_handle_t>> {
    let mut wanted = ze_init_driver_type_desc_t {
        stype: ze_structure_type_t::INIT_DRIVER_TYPE_DESC,
        flags: ze_init_driver_type_flag_t::GPU.0,
        ..Default::default()
    };
    // SAFETY: `list` passes room for the count, and the descriptor is whole.
    unsafe {
        let drivers = list(null_mut(), |count, all| {
            ze.zeInitDrivers(count, all, &mut wanted)
        });
        if drivers.as_ref().is_ok_and(|drivers| !drivers.is_empty()) {
            return drivers;
        }
        // Older loaders and drivers have only this way.
        ze.zeInit(ze_init_flag_t::GPU_ONLY.0).check()?;
        list(null_mut(), |count, all| ze.zeDriverGet(count, all))
    }
}

/// Calls a function once for the count, and again with that many copies of `blank` to fill.
pub fn list<T: Copy>(
    blank: T,
    mut fill: impl FnMut(*mut u32, *mut T) -> Outcome<ze_result_t>,
) -> Result<Vec<T>> {
    let mut count = 0;
    fill(&mut count, null_mut()).check()?;
    let mut all = vec![blank; count as usize];
    if count > 0 {
        fill(&mut count, all.as_mut_ptr()).check()?;
        all.truncate(count as usize);
    }
    Ok(all)
}

impl Driver {
    fn new(ze: &'static Functions, driver: ze_driver_handle_t) -> Result<Self> {
        let mut properties = ze_driver_properties_t {
            stype: ze_structure_type_t::DRIVER_PROPERTIES,
            ..Default::default()
        };
        let description = ze_context_desc_t {
            stype: ze_structure_type_t::CONTEXT_DESC,
            ..Default::default()
        };
        // SAFETY: the loader gave us the handle, and each pointer is to what the function expects.
        unsafe {
            ze.zeDriverGetProperties(driver, &mut properties).check()?;
            let devices = list(null_mut(), |count, all| ze.zeDeviceGet(driver, count, all))?;
            let extensions = list(Default::default(), |count, all| {
                ze.zeDriverGetExtensionProperties(driver, count, all)
            })?;
            let mut names = extensions.iter().map(|extension| text(&extension.name));
            Ok(Self {
                ze,
                context: Handle::made(|new| ze.zeContextCreate(driver, &description, new).check())?,
                devices: devices.into_iter().map(Handle::new).collect(),
                keeps_lists_in_order: !WITHOUT_ORDER.contains(&properties.driverVersion),
                maps_host_memory: names.any(|name| name == "ZE_extension_external_memmap_sysmem"),
                shared_pages: SharedPages::default(),
            })
        }
    }
}
