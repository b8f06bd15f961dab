//! Drivers, devices and contexts.

use crate::boundary::{Array, Outcome, require, typed};
use crate::handles::{self, Object};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{env, thread};
use zluda_ze_sys::{ze_structure_type_t as Stype, *};

/// What Intel's driver reports for a family of devices.
#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    pub kind: ze_device_type_t,
    pub integrated: bool,
    pub doubles: bool,
    pub max_group_size: u32,
    pub shared_memory: u32,
    pub max_allocation: u64,
    pub timestamp_bits: u32,
}

pub const MEMORY: u64 = 12 << 30;
pub const MAX_ARGUMENTS_SIZE: usize = 2048;
pub const MAX_PATTERN_SIZE: usize = 128;
const TICKS_PER_SECOND: u64 = 19_200_000;

const BMG: Family = Family {
    name: "bmg",
    kind: ze_device_type_t::GPU,
    integrated: false,
    doubles: true,
    max_group_size: 1024,
    shared_memory: 128 << 10,
    max_allocation: MEMORY,
    timestamp_bits: 64,
};
const DG2: Family = Family {
    name: "dg2",
    doubles: false,
    shared_memory: 64 << 10,
    max_allocation: (4 << 30) - (8 << 10),
    timestamp_bits: 36,
    ..BMG
};
const PVC: Family = Family {
    name: "pvc",
    timestamp_bits: 36,
    ..BMG
};
const ADL: Family = Family {
    name: "adl",
    integrated: true,
    max_group_size: 256,
    ..DG2
};
const NPU: Family = Family {
    name: "npu",
    kind: ze_device_type_t::VPU,
    ..ADL
};

pub struct Driver {
    devices: Vec<usize>,
}

pub struct Device {
    pub family: Family,
    pub driver: usize,
    number: u8,
    pub allocated: AtomicU64,
    pub lost: AtomicBool,
}

pub struct Context {
    driver: Arc<Driver>,
}

impl Object for Driver {
    type Opaque = _ze_driver_handle_t;
}

impl Object for Device {
    type Opaque = _ze_device_handle_t;
}

impl Object for Context {
    type Opaque = _ze_context_handle_t;
}

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

static DRIVERS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let setting = env::var("ZE_TEST_DEVICES").unwrap_or("npu,bmg,dg2".into());
    let mut numbers = 1..;
    let driver = |(driver, names): (usize, &str)| {
        let device = |name: &str| {
            let mut families = [BMG, DG2, PVC, ADL, NPU].into_iter();
            let family = families.find(|family| family.name.eq_ignore_ascii_case(name.trim()));
            handles::add(Device {
                family: family.expect("ZE_TEST_DEVICES names only bmg, dg2, pvc, adl and npu"),
                driver,
                number: numbers.next().unwrap_or(0),
                allocated: AtomicU64::new(0),
                lost: AtomicBool::new(false),
            }) as usize
        };
        let devices = names.split_terminator(',').map(device).collect();
        handles::add(Driver { devices }) as usize
    };
    setting
        .split_terminator('/')
        .enumerate()
        .map(driver)
        .collect()
});

impl Device {
    pub fn alive(&self) -> Outcome {
        match self.lost.load(Ordering::Relaxed) {
            true => Err(ze_result_t::ERROR_DEVICE_LOST.into()),
            false => Ok(()),
        }
    }

    /// Wraps a fifth of a second after its first use, so that tests see that happen.
    pub fn timestamp(&self) -> u64 {
        let ticks = START.elapsed().as_nanos() * u128::from(TICKS_PER_SECOND) / 1_000_000_000;
        (ticks as u64).wrapping_sub(TICKS_PER_SECOND / 5)
            & u64::MAX >> (64 - self.family.timestamp_bits)
    }
}

impl Context {
    pub fn admits(&self, device: &Device) -> Outcome {
        require(
            device.family.kind == ze_device_type_t::GPU,
            "the device is not a GPU",
        )?;
        let owner = handles::get::<Driver>(DRIVERS[device.driver] as _)?;
        require(
            Arc::ptr_eq(&owner, &self.driver),
            "the device is another driver's",
        )
    }
}

pub fn same_context(one: &Arc<Context>, other: &Arc<Context>) -> Outcome {
    require(
        Arc::ptr_eq(one, other),
        "the objects belong to different contexts",
    )
}

/// The OpenCL runtime runs one group on each processor.
pub fn concurrent_groups() -> u32 {
    thread::available_parallelism().map_or(1, |count| count.get() as u32)
}

/// The rate of the counter that kernels read.
static CLOCK_MHZ: LazyLock<u32> = LazyLock::new(|| {
    // SAFETY: every x86-64 processor has the counter.
    let read = || (Instant::now(), unsafe { std::arch::x86_64::_rdtsc() });
    let measure = |_| {
        let start = read();
        while start.0.elapsed() < Duration::from_micros(100) {}
        let end = read();
        (end.1 - start.1) * 1000 / (end.0 - start.0).as_nanos() as u64
    };
    let mut rates = [(); 5].map(measure);
    rates.sort();
    rates[2] as u32
});

fn write_name(field: &mut [c_char], name: &str) {
    field.fill(0);
    for (slot, byte) in field.iter_mut().zip(name.bytes()) {
        *slot = byte as c_char;
    }
}

fn write_handle<T>(slot: &mut *mut T, &handle: &usize) -> Outcome {
    *slot = handle as _;
    Ok(())
}

pub fn zeInit(_: ze_init_flags_t) -> Outcome {
    match DRIVERS.is_empty() {
        true => Err(ze_result_t::ERROR_UNINITIALIZED.into()),
        false => Ok(()),
    }
}

pub fn zeInitDrivers(
    count: &mut u32,
    drivers: Array<ze_driver_handle_t>,
    _: &mut ze_init_driver_type_desc_t,
) -> Outcome {
    zeInit(0).and_then(|()| zeDriverGet(count, drivers))
}

pub fn zeDriverGet(count: &mut u32, drivers: Array<ze_driver_handle_t>) -> Outcome {
    drivers.answer(count, &DRIVERS, write_handle)
}

pub fn zeDriverGetApiVersion(_: Arc<Driver>, version: &mut ze_api_version_t) -> Outcome {
    *version = ze_api_version_t::VERSION_1_15;
    Ok(())
}

/// Poses as a driver of 2023, which has no in-order lists.
pub fn is_old() -> bool {
    env::var_os("ZE_TEST_OLD").is_some()
}

pub fn zeDriverGetProperties(_: Arc<Driver>, properties: &mut ze_driver_properties_t) -> Outcome {
    properties.uuid.id = *b"ze driver (test)";
    properties.driverVersion = 0x0103_0000 + if is_old() { 27642 } else { 39122 };
    Ok(())
}

pub fn zeDriverGetExtensionProperties(
    _: Arc<Driver>,
    count: &mut u32,
    extensions: Array<ze_driver_extension_properties_t>,
) -> Outcome {
    let names = [
        "ZE_experimental_relaxed_allocation_limits",
        "ZE_extension_external_memmap_sysmem",
        "ZE_extension_pci_properties",
    ];
    extensions.answer(count, &names, |extension, name| {
        write_name(&mut extension.name, name);
        extension.version = ze_api_version_t::VERSION_1_0.0;
        Ok(())
    })
}

pub fn zeDeviceGet(
    driver: Arc<Driver>,
    count: &mut u32,
    devices: Array<ze_device_handle_t>,
) -> Outcome {
    devices.answer(count, &driver.devices, write_handle)
}

pub fn zeDeviceGetProperties(device: Arc<Device>, out: &mut ze_device_properties_t) -> Outcome {
    let (family, in_hertz) = (device.family, out.stype == Stype::DEVICE_PROPERTIES_1_2);
    if !in_hertz {
        typed(out.stype, Stype::DEVICE_PROPERTIES)?;
    }
    *out = ze_device_properties_t {
        type_: family.kind,
        vendorId: 0x8086,
        flags: (ze_device_property_flag_t::INTEGRATED.0 * u32::from(family.integrated))
            | (ze_device_property_flag_t::ONDEMANDPAGING.0 * u32::from(family.name == PVC.name)),
        coreClockRate: *CLOCK_MHZ,
        maxMemAllocSize: family.max_allocation,
        // Cores so small that each holds one group, since that is all that can run at once.
        numThreadsPerEU: 2,
        physicalEUSimdWidth: 16,
        numEUsPerSubslice: 1,
        numSubslicesPerSlice: concurrent_groups(),
        numSlices: 1,
        timerResolution: match in_hertz {
            true => TICKS_PER_SECOND,
            false => 1_000_000_000 / TICKS_PER_SECOND,
        },
        timestampValidBits: family.timestamp_bits,
        kernelTimestampValidBits: 32,
        uuid: ze_device_uuid_t {
            id: [device.number; 16],
        },
        ..*out
    };
    write_name(
        &mut out.name,
        &format!("Stand-in for Intel {}", family.name),
    );
    Ok(())
}

pub fn zeDeviceGetComputeProperties(
    device: Arc<Device>,
    out: &mut ze_device_compute_properties_t,
) -> Outcome {
    out.maxTotalGroupSize = device.family.max_group_size;
    [out.maxGroupSizeX, out.maxGroupSizeY, out.maxGroupSizeZ] = [out.maxTotalGroupSize; 3];
    [out.maxGroupCountX, out.maxGroupCountY, out.maxGroupCountZ] = [u32::MAX; 3];
    out.maxSharedLocalMemory = device.family.shared_memory;
    (out.numSubGroupSizes, out.subGroupSizes) = (2, [16, 32, 0, 0, 0, 0, 0, 0]);
    typed(out.stype, Stype::DEVICE_COMPUTE_PROPERTIES)
}

pub fn zeDeviceGetModuleProperties(
    device: Arc<Device>,
    out: &mut ze_device_module_properties_t,
) -> Outcome {
    use {ze_device_fp_flag_t as Float, ze_device_module_flag_t as Has};
    let doubles = u32::from(device.family.doubles);
    let ieee = Float::DENORM.0 | Float::INF_NAN.0 | Float::ROUND_TO_NEAREST.0 | Float::FMA.0;
    out.spirvVersionSupported = ze_api_version_t::VERSION_1_5.0;
    out.flags = Has::FP16.0 | Has::INT64_ATOMICS.0 | (Has::FP64.0 * doubles);
    out.fp16flags = ieee;
    // The families without doubles do not promise this either.
    out.fp32flags = ieee | (Float::ROUNDED_DIVIDE_SQRT.0 * doubles);
    out.fp64flags = ieee * doubles;
    out.maxArgumentsSize = MAX_ARGUMENTS_SIZE as u32;
    typed(out.stype, Stype::DEVICE_MODULE_PROPERTIES)
}

/// The group that computes is not the first, which a backend must not assume.
pub const COMPUTE_GROUP: u32 = 1;

pub fn zeDeviceGetCommandQueueGroupProperties(
    _: Arc<Device>,
    count: &mut u32,
    groups: Array<ze_command_queue_group_properties_t>,
) -> Outcome {
    use ze_command_queue_group_property_flag_t as Does;
    let all = Does::COMPUTE.0 | Does::COPY.0 | Does::COOPERATIVE_KERNELS.0;
    groups.answer(
        count,
        &[(Does::COPY.0, 1), (all, MAX_PATTERN_SIZE)],
        |out, &group| {
            (out.flags, out.maxMemoryFillPatternSize) = group;
            out.numQueues = 1;
            typed(out.stype, Stype::COMMAND_QUEUE_GROUP_PROPERTIES)
        },
    )
}

pub fn zeDeviceGetMemoryProperties(
    _: Arc<Device>,
    count: &mut u32,
    memories: Array<ze_device_memory_properties_t>,
) -> Outcome {
    memories.answer(count, &["DDR"], |out, name| {
        (out.maxClockRate, out.maxBusWidth, out.totalSize) = (0, 64, MEMORY);
        write_name(&mut out.name, name);
        typed(out.stype, Stype::DEVICE_MEMORY_PROPERTIES)
    })
}

pub fn zeDeviceGetMemoryAccessProperties(
    device: Arc<Device>,
    out: &mut ze_device_memory_access_properties_t,
) -> Outcome {
    let [plain, atomic] = [
        ze_memory_access_cap_flag_t::RW.0,
        ze_memory_access_cap_flag_t::ATOMIC.0,
    ];
    out.hostAllocCapabilities =
        plain | (atomic * u32::from(![DG2.name, PVC.name].contains(&device.family.name)));
    out.deviceAllocCapabilities = plain | atomic;
    typed(out.stype, Stype::DEVICE_MEMORY_ACCESS_PROPERTIES)
}

pub fn zeDeviceGetCacheProperties(
    _: Arc<Device>,
    count: &mut u32,
    caches: Array<ze_device_cache_properties_t>,
) -> Outcome {
    caches.answer(count, &[16 << 20], |out, &size| {
        out.cacheSize = size;
        typed(out.stype, Stype::DEVICE_CACHE_PROPERTIES)
    })
}

pub fn zeDevicePciGetPropertiesExt(
    device: Arc<Device>,
    out: &mut ze_pci_ext_properties_t,
) -> Outcome {
    out.address = ze_pci_address_ext_t {
        bus: device.number.into(),
        ..Default::default()
    };
    typed(out.stype, Stype::PCI_EXT_PROPERTIES)
}

/// Cards of one family reach each other's memory.
pub fn are_peers(one: &Device, other: &Device) -> bool {
    one.driver == other.driver && one.family.name == other.family.name
}

pub fn zeDeviceCanAccessPeer(
    device: Arc<Device>,
    peer: Arc<Device>,
    can: &mut ze_bool_t,
) -> Outcome {
    *can = are_peers(&device, &peer).into();
    Ok(())
}

pub fn zeDeviceGetStatus(device: Arc<Device>) -> Outcome {
    device.alive()
}

pub fn zeDeviceGetGlobalTimestamps(device: Arc<Device>, host: &mut u64, own: &mut u64) -> Outcome {
    (*host, *own) = (START.elapsed().as_nanos() as u64, device.timestamp());
    Ok(())
}

pub fn zeContextCreate(
    driver: Arc<Driver>,
    _: &ze_context_desc_t,
    out: &mut ze_context_handle_t,
) -> Outcome {
    *out = handles::add(Context { driver });
    Ok(())
}

pub fn zeContextDestroy(context: ze_context_handle_t) -> Outcome {
    handles::destroy::<Context>(context)
}
