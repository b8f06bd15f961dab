//! A physical device, and what its properties mean for us.

use crate::instance::{Instance, NO_DRIVER};
use crate::requirements::{Extensions, FeatureSet};
use ash::{amd, ext, nv, vk};
use std::{ffi::CStr, sync::Arc};
use zluda_hal::limits::{MAX_SHARED_MEMORY, WARP_SIZE};
use zluda_hal::{DeviceInfo, Unavailable};

/// Vulkan tells neither figure, so these are an A100's.
const CLOCK_KHZ: u32 = 1_410_000;
const L2_CACHE_SIZE: u32 = 40 << 20;

/// For a device that does not tell.
const DEFAULT_MULTIPROCESSORS: u32 = 16;

const LAVAPIPE_MAX_THREADS: usize = 32;

pub struct Adapter {
    pub instance: Arc<Instance>,
    pub raw: vk::PhysicalDevice,
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
}

/// The properties that only a Vulkan 1.3 device can be asked for.
#[derive(Default)]
pub struct Details {
    pub v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Properties<'static>,
    pci: vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static>,
    nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>,
    amd: vk::PhysicalDeviceShaderCoreProperties2AMD<'static>,
}

impl Adapter {
    pub fn all(instance: &Arc<Instance>) -> Result<Vec<Adapter>, Unavailable> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() };
        let describe = |raw| {
            // SAFETY: the device is this instance's.
            let properties = unsafe { instance.raw.get_physical_device_properties(raw) };
            let name = properties.device_name_as_c_str().unwrap_or_default();
            let name = name.to_string_lossy().into_owned();
            Adapter {
                instance: instance.clone(),
                raw,
                name,
                properties,
            }
        };
        let devices = devices.map_err(|_| Unavailable::Absent(NO_DRIVER.into()))?;
        Ok(devices.into_iter().map(describe).collect())
    }

    pub fn is_emulated(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    pub fn is_discrete(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU
    }

    pub fn extensions(&self) -> Extensions {
        // SAFETY: the device is this instance's.
        let offered = unsafe {
            self.instance
                .raw
                .enumerate_device_extension_properties(self.raw)
        };
        let offered = offered.unwrap_or_default();
        let names = offered
            .iter()
            .flat_map(|each| each.extension_name_as_c_str());
        Extensions(names.map(CStr::to_owned).collect())
    }

    pub fn features(&self, extensions: &Extensions) -> FeatureSet {
        let mut features = FeatureSet::default();
        let mut chain = features.chain(extensions);
        // SAFETY: the chain holds only structures that the device knows.
        unsafe {
            self.instance
                .raw
                .get_physical_device_features2(self.raw, &mut chain)
        };
        features.core = chain.features;
        features
    }

    pub fn details(&self, extensions: &Extensions) -> Details {
        let mut details = Details::default();
        let mut chain = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut details.v11)
            .push_next(&mut details.v12)
            .push_next(&mut details.v13);
        if extensions.has(ext::pci_bus_info::NAME) {
            chain = chain.push_next(&mut details.pci);
        }
        if extensions.has(nv::shader_sm_builtins::NAME) {
            chain = chain.push_next(&mut details.nvidia);
        }
        if extensions.has(amd::shader_core_properties2::NAME) {
            chain = chain.push_next(&mut details.amd);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe {
            self.instance
                .raw
                .get_physical_device_properties2(self.raw, &mut chain)
        };
        details
    }

    pub fn memory(&self) -> vk::PhysicalDeviceMemoryProperties {
        // SAFETY: the device is this instance's.
        unsafe {
            self.instance
                .raw
                .get_physical_device_memory_properties(self.raw)
        }
    }

    /// A family that computes and keeps time. One without graphics runs its queues side by side.
    pub fn queue_family(&self) -> Option<(u32, vk::QueueFamilyProperties)> {
        // SAFETY: the device is this instance's.
        let families = unsafe {
            self.instance
                .raw
                .get_physical_device_queue_family_properties(self.raw)
        };
        (0..)
            .zip(families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .filter(|(_, family)| family.timestamp_valid_bits > 0)
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
    }

    pub fn info(&self, details: &Details) -> DeviceInfo {
        let memory = self.memory();
        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let counts = [
            details.nvidia.shader_sm_count,
            details.amd.active_compute_unit_count,
            if details.is_lavapipe() {
                lavapipe_threads()
            } else {
                0
            },
        ];
        let multiprocessors = counts.into_iter().find(|&count| count > 0);
        DeviceInfo {
            name: self.name.clone(),
            uuid: details.v11.device_uuid,
            pci_address: [
                details.pci.pci_domain,
                details.pci.pci_bus,
                details.pci.pci_device,
            ],
            total_memory: local.map(|heap| heap.size).max().unwrap_or_default(),
            multiprocessors: multiprocessors.unwrap_or(DEFAULT_MULTIPROCESSORS),
            clock_khz: CLOCK_KHZ,
            l2_cache_size: L2_CACHE_SIZE,
            // What the device cannot hold goes to global memory.
            max_shared_memory: MAX_SHARED_MEMORY,
            host_addressable: false,
            emulated: self.is_emulated(),
            // Vulkan does not promise that any two workgroups run at once.
            cooperative_launch: details.nvidia.shader_sm_count > 0 || details.is_lavapipe(),
        }
    }

    pub fn shader_features(
        &self,
        details: &Details,
        enabled: &FeatureSet,
    ) -> zluda_spirv::shader::Features {
        let (limits, floats) = (&self.properties.limits, &details.v12);
        let widths = |supported: [vk::Bool32; 3], independence| {
            let all = [16, 32, 64].into_iter().zip(supported);
            let widths: Vec<u32> = all.filter(|each| each.1 != 0).map(|each| each.0).collect();
            let allowed =
                widths.len() == 3 || independence == vk::ShaderFloatControlsIndependence::ALL;
            if allowed { widths } else { Vec::new() }
        };
        let subnormals = [
            floats.shader_denorm_preserve_float16,
            floats.shader_denorm_preserve_float32,
            floats.shader_denorm_preserve_float64,
        ];
        let specials = [
            floats.shader_signed_zero_inf_nan_preserve_float16,
            floats.shader_signed_zero_inf_nan_preserve_float32,
            floats.shader_signed_zero_inf_nan_preserve_float64,
        ];
        let rounding = [
            floats.shader_rounding_mode_rte_float16,
            floats.shader_rounding_mode_rte_float32,
            floats.shader_rounding_mode_rte_float64,
        ];
        let strict_floats = enabled.float_controls.shader_float_controls2 != 0;
        zluda_spirv::shader::Features {
            push_constant_size: limits.max_push_constants_size.min(256),
            keep_subnormals: widths(subnormals, floats.denorm_behavior_independence),
            keep_specials: widths(specials, vk::ShaderFloatControlsIndependence::ALL),
            round_to_even: widths(rounding, floats.rounding_mode_independence),
            strict_floats,
            fma_by_dot: strict_floats && details.is_nvidia(),
            guesses_ranges: details.is_nvidia(),
            unroll_hints: details.is_nvidia(),
            barriers_order_all: details.is_nvidia(),
            gathers_bytes: details.is_nvidia(),
            rounds_doubles: true,
            respects_zeros: true,
            maximal_reconvergence: enabled.reconvergence.shader_maximal_reconvergence != 0,
            subgroup_clock: enabled.clock.shader_subgroup_clock != 0,
            clock_nanoseconds: (enabled.clock.shader_device_clock != 0)
                .then_some(limits.timestamp_period),
            valid_addresses: None,
        }
    }
}

/// The threads that run lavapipe's workgroups, or fewer.
fn lavapipe_threads() -> u32 {
    let asked = std::env::var("LP_NUM_THREADS").ok();
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = asked.map_or_else(cores, |text| text.trim().parse().unwrap_or(1));
    threads.clamp(1, LAVAPIPE_MAX_THREADS) as u32
}

/// How a pipeline gets subgroups that can serve as warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warps {
    Always,
    OnRequest,
    Never,
}

impl Details {
    pub fn is_nvidia(&self) -> bool {
        self.v12.driver_id == vk::DriverId::NVIDIA_PROPRIETARY
    }

    pub fn is_lavapipe(&self) -> bool {
        self.v12.driver_id == vk::DriverId::MESA_LLVMPIPE
    }

    pub fn warps(&self, enabled: &FeatureSet) -> Warps {
        let (v11, v13, compute) = (&self.v11, &self.v13, vk::ShaderStageFlags::COMPUTE);
        let needed = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::SHUFFLE;
        let sizes = v13.min_subgroup_size..=v13.max_subgroup_size;
        if !v11.subgroup_supported_operations.contains(needed) {
            Warps::Never
        } else if sizes == (WARP_SIZE..=WARP_SIZE) {
            Warps::Always
        } else if sizes.contains(&WARP_SIZE)
            && enabled.v13.subgroup_size_control != 0
            && v13.required_subgroup_size_stages.contains(compute)
            && v13.max_compute_workgroup_subgroups >= 1024 / WARP_SIZE
        {
            Warps::OnRequest
        } else {
            Warps::Never
        }
    }
}
