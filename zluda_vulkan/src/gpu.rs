//! The logical device, which every other object of the backend holds.

use crate::adapter::{Adapter, Warps};
use crate::{
    exit, instance::Instance, lanes::Lanes, matrices, nudge::Nudger, precedence::Precedence,
};
use ash::{ext, prelude::VkResult, vk};
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use zluda_hal::{DeviceInfo, Error, Fault, Result, Timer};
use zluda_ptx::MatrixSupport;
use zluda_spirv::shader::Features;

/// Vulkan does not say why it lost a device. A page fault is the usual cause.
const LOST: Error = Error::Fault(Fault::IllegalAddress);

pub struct Gpu {
    pub raw: ash::Device,
    pub host_import: ext::external_memory_host::DeviceFn,
    pub conditional: Option<ext::conditional_rendering::DeviceFn>,
    pub lanes: Lanes,
    /// Locked after `submissions`, and before `cooperation`.
    pub precedence: Mutex<Precedence>,
    /// Locked after `submissions`, and before a lane.
    pub cooperation: Mutex<Cooperation>,
    /// Locked before `submissions`.
    nudger: Option<Mutex<Nudger>>,
    /// Push constants alone; shared by all pipelines.
    pub layout: vk::PipelineLayout,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub timer: Timer,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub max_allocation: u64,
    /// Above `max_allocation` only if buffers can be pieced together.
    pub max_buffer: u64,
    pub features: Features,
    pub warps: Warps,
    pub has_halves: bool,
    /// Whether the atomic `FAdd` exists, by space (global, shared) and type (`F32`, `F64`).
    pub float_atomics: [[bool; 2]; 2],
    submissions: RwLock<()>,
    pub matrices: MatrixSupport,
    /// A batch's semaphore shows its writes to the host, with no barrier.
    pub signals_flush: bool,
    /// No block starts before all those of the queue's earlier dispatches have.
    pub starts_blocks_in_order: bool,
    /// The verdict of [`crate::probe::chains`].
    pub chains_work: OnceCell<bool>,
    /// A thread is making a recording's chain.
    pub is_tuning: AtomicBool,
    /// Stands for the device and its driver in keys of the disk cache.
    pub identity: String,
    lost: AtomicBool,
    instance: Arc<Instance>,
}

/// Runs cooperative launches one after another. Two grids that each had half of the GPU would wait
/// for their other halves for ever.
#[derive(Default)]
pub struct Cooperation {
    /// Counts those that have finished.
    pub semaphore: vk::Semaphore,
    pub sent: u64,
}

impl Gpu {
    pub fn new(adapter: Adapter) -> Result<Arc<Self>> {
        let lacks = |what| Error::Backend(format!("its driver lacks {what}; try a newer one"));
        if adapter.properties.api_version < vk::API_VERSION_1_3 {
            return Err(lacks("Vulkan 1.3"));
        }
        let extensions = adapter.extensions();
        let names = extensions.choose().map_err(lacks)?;
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let enabled = adapter.features(&extensions).choose().map_err(lacks)?;
        let (family, queues) = adapter
            .queue_family()
            .ok_or_else(|| lacks("a compute queue"))?;
        let (details, limits) = (adapter.details(&extensions), adapter.properties.limits);

        let nudged = details.is_nvidia() && queues.queue_count > 1;
        let lanes = (queues.queue_count - u32::from(nudged)).min(Lanes::MAX);
        let priorities = vec![1.0; lanes as usize + usize::from(nudged)];
        let queue_info = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&priorities)];
        let mut linked = enabled;
        let mut chain = linked.chain(&extensions);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queue_info)
            .enabled_extension_names(&names)
            .push_next(&mut chain);
        let instance = &adapter.instance.raw;
        // SAFETY: everything asked for is on offer.
        let raw = unsafe { instance.create_device(adapter.raw, &info, None) }.map_err(translate)?;

        let sparse = enabled.core.sparse_binding != 0
            && queues.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING);
        let max_buffer = details.v13.max_buffer_size;
        let max_allocation = details.v11.max_memory_allocation_size.min(max_buffer);
        let max_sparse = if sparse {
            limits.sparse_address_space_size
        } else {
            0
        };
        let atomics = enabled.float_atomics;
        let mut gpu = Gpu {
            host_import: ext::external_memory_host::Device::new(instance, &raw)
                .fp()
                .clone(),
            conditional: (enabled.conditional.conditional_rendering != 0).then(|| {
                ext::conditional_rendering::Device::new(instance, &raw)
                    .fp()
                    .clone()
            }),
            lanes: Lanes::new(&raw, family, lanes),
            precedence: Mutex::default(),
            cooperation: Mutex::default(),
            nudger: None,
            layout: vk::PipelineLayout::null(),
            info: adapter.info(&details),
            limits,
            timer: Timer {
                ticks_per_second: 1e9 / f64::from(limits.timestamp_period),
                bits: queues.timestamp_valid_bits,
            },
            memory: adapter.memory(),
            max_allocation,
            max_buffer: max_sparse.clamp(max_allocation, max_buffer),
            features: adapter.shader_features(&details, &enabled),
            warps: details.warps(&enabled),
            has_halves: enabled.v12.shader_float16 != 0,
            float_atomics: [
                [
                    atomics.shader_buffer_float32_atomic_add,
                    atomics.shader_buffer_float64_atomic_add,
                ],
                [
                    atomics.shader_shared_float32_atomic_add,
                    atomics.shader_shared_float64_atomic_add,
                ],
            ]
            .map(|space| space.map(|supported| supported != 0)),
            submissions: RwLock::default(),
            matrices: matrices::offered(&adapter, &enabled, details.is_nvidia()),
            signals_flush: details.is_nvidia(),
            starts_blocks_in_order: details.is_nvidia() || details.is_lavapipe(),
            chains_work: OnceCell::new(),
            is_tuning: AtomicBool::new(false),
            identity: identity(&adapter.properties),
            lost: AtomicBool::new(false),
            instance: adapter.instance,
            raw,
        };
        gpu.layout = gpu.create_layout()?;
        gpu.cooperation.get_mut().semaphore = gpu.create_semaphore()?;
        *gpu.precedence.get_mut() = Precedence::new(&gpu)?;
        if nudged {
            // SAFETY: the queue after the lanes was made for this.
            gpu.nudger = Some(
                gpu.call(|raw| unsafe { Nudger::new(raw, family, lanes) })?
                    .into(),
            );
        }
        Ok(Arc::new(gpu))
    }

    fn create_layout(&self) -> Result<vk::PipelineLayout> {
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(self.features.push_constant_size)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        // SAFETY: the range is within the device's limit.
        self.call(|raw| unsafe { raw.create_pipeline_layout(&info, None) })
    }

    pub fn create_semaphore(&self) -> Result<vk::Semaphore> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: timeline semaphores are enabled.
        self.call(|raw| unsafe { raw.create_semaphore(&info, None) })
    }

    /// Makes a call that can fail, unless the device is lost or the process is exiting.
    pub fn call<T>(&self, call: impl FnOnce(&ash::Device) -> VkResult<T>) -> Result<T> {
        let _driver = exit::postpone()?;
        self.check()?;
        call(&self.raw).map_err(|error| {
            if error == vk::Result::ERROR_DEVICE_LOST {
                self.lost.store(true, Ordering::Relaxed);
            }
            translate(error)
        })
    }

    pub fn check(&self) -> Result<()> {
        exit::check()?;
        if self.lost.load(Ordering::Relaxed) {
            Err(LOST)
        } else {
            Ok(())
        }
    }

    /// Whoever gives work to a Vulkan queue takes this before the queue.
    pub fn submitting(&self) -> RwLockReadGuard<'_, ()> {
        self.submissions.read()
    }

    /// Surrounds the creation of a pipeline that will run.
    ///
    /// NVIDIA's driver leaves it to the next batch, of any queue, to put new code in effect. Until
    /// then the GPU runs the code that had its address before. Another queue's launch can overtake
    /// that batch, and one that is submitted during the creation can leave the job undone.
    pub fn load_code<T>(&self, create: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(mut nudger) = self.nudger.as_ref().map(Mutex::lock) else {
            return create();
        };
        let alone = self.submissions.write();
        let created = create()?;
        self.call(|raw| nudger.nudge(raw, alone)).map(|()| created)
    }

    pub fn needs_nudges(&self) -> bool {
        self.nudger.is_some()
    }

    /// A lost device shows in the next call.
    pub fn nudge(&self) {
        if let Some(mut nudger) = self.nudger.as_ref().and_then(Mutex::try_lock) {
            _ = self.call(|raw| nudger.nudge(raw, self.submitting()));
        }
    }

    /// Treats the device as lost, when a kernel will never end.
    pub fn abandon(&self) {
        exit::note_abandoned_kernel();
        self.lost.store(true, Ordering::Relaxed);
    }

    /// Destroys objects, unless the driver may be gone, or an abandoned kernel may be using them.
    pub fn destroy(&self, destroy: impl FnOnce(&ash::Device)) {
        if self.check().is_ok() {
            destroy(&self.raw);
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A lost device stays, and NVIDIA's threads for it would crash without their instance.
        if self.check().is_err() {
            std::mem::forget(self.instance.clone());
        }
        // SAFETY: every child holds a reference, so none is left and no work is pending.
        self.destroy(|raw| unsafe {
            self.nudger
                .iter()
                .for_each(|nudger| nudger.lock().destroy(raw));
            raw.destroy_semaphore(self.cooperation.lock().semaphore, None);
            self.precedence.lock().destroy(raw);
            raw.destroy_pipeline_layout(self.layout, None);
            raw.destroy_device(None);
        });
    }
}

fn identity(device: &vk::PhysicalDeviceProperties) -> String {
    let numbers = [device.vendor_id, device.device_id, device.driver_version];
    format!("{numbers:x?} {:x?}", device.pipeline_cache_uuid)
}

fn translate(error: vk::Result) -> Error {
    match error {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_TOO_MANY_OBJECTS => Error::OutOfMemory,
        vk::Result::ERROR_DEVICE_LOST => LOST,
        _ => Error::Backend(format!("Vulkan reports {error:?}")),
    }
}
