//! What a driver says about a GPU.

use crate::driver::{Driver, list};
use crate::{errors::Checked, sys::*};
use zluda_gpu::{Handle, text};
use zluda_hal::{DeviceInfo, Result};
use zluda_spirv::kernel::{Features, SHARED_OVERHEAD};

/// For devices that report no rate.
const USUAL_CLOCK_MHZ: u32 = 2000;

#[derive(Clone, Copy)]
pub struct QueueGroup {
    pub ordinal: u32,
    pub queues: u32,
    pub is_cooperative: bool,
}

pub struct Adapter {
    pub driver: &'static Driver,
    pub device: Handle<ze_device_handle_t>,
    pub core: ze_device_properties_t,
    pub compute: ze_device_compute_properties_t,
    module: ze_device_module_properties_t,
    access: ze_device_memory_access_properties_t,
    pci: ze_pci_address_ext_t,
    /// The architecture and its release, or zeros.
    generation: (u32, u32),
    /// Zero if unknown.
    execution_units: u32,
    /// The ordinal and size of the largest.
    pub memory: Option<(u32, u64)>,
    cache_size: usize,
    pub queue_group: Option<QueueGroup>,
}

/// A structure for the driver to fill.
macro_rules! blank {
    ($type:ident, $stype:ident) => {
        $type {
            stype: ze_structure_type_t::$stype,
            ..Default::default()
        }
    };
}

impl Adapter {
    /// `None` for a device that is not a GPU.
    pub fn new(
        driver: &'static Driver,
        device: Handle<ze_device_handle_t>,
    ) -> Result<Option<Self>> {
        let (ze, raw) = (driver.ze, device.get());
        // This kind gives the timer's rate exactly.
        let mut core = blank!(ze_device_properties_t, DEVICE_PROPERTIES_1_2);
        let mut version = blank!(ze_device_ip_version_ext_t, DEVICE_IP_VERSION_EXT);
        let mut units = blank!(ze_eu_count_ext_t, EU_COUNT_EXT);
        version.pNext = (&raw mut units).cast();
        core.pNext = (&raw mut version).cast();
        let mut compute = blank!(ze_device_compute_properties_t, DEVICE_COMPUTE_PROPERTIES);
        let mut module = blank!(ze_device_module_properties_t, DEVICE_MODULE_PROPERTIES);
        let mut access = blank!(
            ze_device_memory_access_properties_t,
            DEVICE_MEMORY_ACCESS_PROPERTIES
        );
        let mut pci = blank!(ze_pci_ext_properties_t, PCI_EXT_PROPERTIES);
        let memory = blank!(ze_device_memory_properties_t, DEVICE_MEMORY_PROPERTIES);
        let cache = blank!(ze_device_cache_properties_t, DEVICE_CACHE_PROPERTIES);
        let group = blank!(
            ze_command_queue_group_properties_t,
            COMMAND_QUEUE_GROUP_PROPERTIES
        );
        // SAFETY: the driver gave us the handle, and each structure says what it is.
        let (memories, caches, groups) = unsafe {
            ze.zeDeviceGetProperties(raw, &mut core).check()?;
            if core.type_ != ze_device_type_t::GPU {
                tracing::debug!("skipping {}, which is not a GPU", text(&core.name));
                return Ok(None);
            }
            ze.zeDeviceGetComputeProperties(raw, &mut compute).check()?;
            ze.zeDeviceGetModuleProperties(raw, &mut module).check()?;
            ze.zeDeviceGetMemoryAccessProperties(raw, &mut access)
                .check()?;
            // Without an address, the UUID alone keeps the order stable.
            _ = ze.zeDevicePciGetPropertiesExt(raw, &mut pci);
            (
                list(memory, |count, all| {
                    ze.zeDeviceGetMemoryProperties(raw, count, all)
                })?,
                list(cache, |count, all| {
                    ze.zeDeviceGetCacheProperties(raw, count, all)
                })?,
                list(group, |count, all| {
                    ze.zeDeviceGetCommandQueueGroupProperties(raw, count, all)
                })?,
            )
        };
        let sizes = (0..).zip(memories.iter().map(|memory| memory.totalSize));
        Ok(Some(Self {
            driver,
            device,
            core,
            compute,
            module,
            access,
            pci: pci.address,
            generation: (version.ipVersion >> 22, (version.ipVersion >> 14) & 0xff),
            execution_units: units.numTotalEUs,
            memory: sizes.min_by_key(|&(_, size)| std::cmp::Reverse(size)),
            cache_size: caches
                .iter()
                .map(|cache| cache.cacheSize)
                .max()
                .unwrap_or(0),
            queue_group: choose_queue_group(&groups),
        }))
    }

    pub fn rank(&self) -> (bool, [u32; 3], [u8; 16]) {
        let is_integrated = self.core.flags & ze_device_property_flag_t::INTEGRATED.0 != 0;
        (is_integrated, self.pci_address(), self.core.uuid.id)
    }

    fn pci_address(&self) -> [u32; 3] {
        [self.pci.domain, self.pci.bus, self.pci.device]
    }

    /// A GPU with page faults ends the process for an atomic that a page does not allow. Arc A does not
    /// promise atomics on host memory either, but has no such check, and performs them.
    pub fn refuses_atomics_on_the_host(&self) -> bool {
        self.access.hostAllocCapabilities & ze_memory_access_cap_flag_t::ATOMIC.0 == 0
            && (self.core.flags & ze_device_property_flag_t::ONDEMANDPAGING.0 != 0 || self.is_max())
    }

    fn is_max(&self) -> bool {
        matches!(self.generation, (12, 60..=61))
    }

    /// Before Xe2, the driver has cooperative queues on all GPUs but gives only Max more than one group.
    fn runs_cooperative_grids(&self) -> bool {
        let is_old = (1..=12).contains(&self.generation.0) && !self.is_max();
        !is_old && self.queue_group.is_some_and(|group| group.is_cooperative)
    }

    /// The count of slices includes cores that are switched off.
    fn cores(&self) -> u32 {
        let exact = self
            .execution_units
            .checked_div(self.core.numEUsPerSubslice);
        let most = self.core.numSlices * self.core.numSubslicesPerSlice;
        exact.filter(|&cores| cores > 0).unwrap_or(most).max(1)
    }

    pub fn subgroup_sizes(&self) -> impl Iterator<Item = u32> {
        let count = self.compute.numSubGroupSizes as usize;
        self.compute.subGroupSizes.into_iter().take(count)
    }

    /// What keeps the device from running CUDA's kernels, beyond memory and a queue.
    pub fn shortcoming(&self) -> Option<&'static str> {
        const SPIRV_1_3: u32 = 0x1_0003;
        if self.module.spirvVersionSupported < SPIRV_1_3 {
            Some("its driver is too old to take SPIR-V 1.3; install a recent one")
        } else if !self.subgroup_sizes().any(|size| size == 32) {
            Some("it has no sub-groups of 32 lanes; try ZLUDA_BACKEND=vulkan")
        } else {
            None
        }
    }

    pub fn info(&self) -> DeviceInfo {
        let megahertz = Some(self.core.coreClockRate).filter(|&rate| rate > 0);
        DeviceInfo {
            name: text(&self.core.name),
            uuid: self.core.uuid.id,
            pci_address: self.pci_address(),
            total_memory: self.memory.map_or(0, |(_, size)| size),
            multiprocessors: self.cores(),
            clock_khz: megahertz.unwrap_or(USUAL_CLOCK_MHZ) * 1000,
            l2_cache_size: self.cache_size.try_into().unwrap_or(u32::MAX),
            max_shared_memory: self
                .compute
                .maxSharedLocalMemory
                .saturating_sub(SHARED_OVERHEAD),
            host_addressable: false,
            emulated: false,
            cooperative_launch: self.runs_cooperative_grids(),
        }
    }

    pub fn features(&self, clock_khz: u32) -> Features {
        Features {
            doubles: self.module.flags & ze_device_module_flag_t::FP64.0 != 0,
            exact_division: self.module.fp32flags & ze_device_fp_flag_t::ROUNDED_DIVIDE_SQRT.0 != 0,
            max_group_size: self.compute.maxTotalGroupSize,
            max_arguments_size: self.module.maxArgumentsSize,
            clock_khz,
        }
    }
}

/// The first that computes, and of those one that is cooperative.
fn choose_queue_group(groups: &[ze_command_queue_group_properties_t]) -> Option<QueueGroup> {
    use ze_command_queue_group_property_flag_t as Flag;
    let computing = (0..)
        .zip(groups)
        .filter(|(_, group)| group.flags & Flag::COMPUTE.0 != 0);
    let described = computing.map(|(ordinal, group)| QueueGroup {
        ordinal,
        queues: group.numQueues.max(1),
        is_cooperative: group.flags & Flag::COOPERATIVE_KERNELS.0 != 0,
    });
    described.min_by_key(|group| !group.is_cooperative)
}
