//! What stands behind `libnvidia-ml.so.1`. A device's handle is its index plus one.

mod abi;
mod devices;

use abi::*;
use devices::{Device, Machine};
use std::{
    ffi::c_char,
    sync::{Arc, Mutex, PoisonError},
};

/// One for each `nvmlInit` that has not been shut down.
static USERS: Mutex<Vec<Arc<Machine>>> = Mutex::new(Vec::new());

fn with_users<T>(work: impl FnOnce(&mut Vec<Arc<Machine>>) -> T) -> T {
    work(&mut USERS.lock().unwrap_or_else(PoisonError::into_inner))
}

fn machine() -> Result<Arc<Machine>> {
    with_users(|users| users.last().cloned()).ok_or(Status::Uninitialized)
}

fn start() -> Result {
    with_users(|users| {
        let machine = users
            .last()
            .cloned()
            .or_else(|| Machine::survey().map(Arc::new));
        users.push(machine.ok_or(Status::DriverNotLoaded)?);
        Ok(())
    })
}

fn about(handle: usize, answer: impl FnOnce(&Device) -> Result) -> Result {
    let machine = machine()?;
    answer(
        machine
            .devices
            .get(handle.wrapping_sub(1))
            .ok_or(Status::InvalidArgument)?,
    )
}

fn find(test: impl Fn(&Device) -> bool) -> Result<usize> {
    Ok(machine()?
        .devices
        .iter()
        .position(test)
        .ok_or(Status::NotFound)?
        + 1)
}

/// Programs compare this with the least that they need. NVIDIA's for CUDA 13.0 is 580.
fn driver_version() -> Result<String> {
    Ok(format!(
        "{}.00.00",
        580 + (machine()?.cuda_version - 13_000)
    ))
}

fn parse_pci_address(text: &str) -> Option<[u32; 3]> {
    let parts = text.split('.').next()?.split(':');
    let numbers: Vec<_> = parts
        .map(|part| u32::from_str_radix(part, 16).ok())
        .collect::<Option<_>>()?;
    match numbers[..] {
        [bus, device] => Some([0, bus, device]),
        _ => numbers.try_into().ok(),
    }
}

fn pci_info(&Device { pci_address, .. }: &Device) -> PciInfo {
    fn id<const N: usize>([domain, bus, device]: [u32; 3], digits: usize) -> [u8; N] {
        let text = format!("{domain:0digits$X}:{bus:02X}:{device:02X}.0");
        let mut bytes = text.bytes().take(N - 1);
        [0; N].map(|zero| bytes.next().unwrap_or(zero))
    }
    PciInfo {
        short_id: id(pci_address, 4),
        address: pci_address,
        product_ids: [0; 2],
        id: id(pci_address, 8),
    }
}

fn memory(device: &Device) -> Memory {
    let (total, free) = (device.total_memory, device.free_memory());
    let used = total.saturating_sub(free);
    Memory { total, free, used }
}

macro_rules! exports {
    ($($($name:ident),+; $params:tt $body:block)*) => { $($(exports!(@one $name $params $body);)+)* };
    (@one $name:ident ($($param:ident: $type:ty),*) $body:block) => {
        const _: () = {
            #[unsafe(export_name = concat!("zluda_", stringify!($name)))]
            extern "C" fn export($($param: $type),*) -> Status {
                fn work($($param: $type),*) -> Result $body
                work($($param),*).err().unwrap_or(Status::Success)
            }
        };
    };
}

exports! {
    nvmlInit, nvmlInit_v2; () { start() }
    nvmlInitWithFlags; (_flags: u32) { start() }
    nvmlShutdown; () { with_users(Vec::pop).map(drop).ok_or(Status::Uninitialized) }

    nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2; (version: Out<i32>) {
        version.set(machine()?.cuda_version)
    }
    nvmlSystemGetDriverVersion; (text: Out<u8>, capacity: u32) { text.set_text(capacity, &driver_version()?) }
    nvmlSystemGetNVMLVersion; (text: Out<u8>, capacity: u32) {
        text.set_text(capacity, &format!("{}.{}", machine()?.cuda_version / 1000, driver_version()?))
    }

    nvmlDeviceGetCount, nvmlDeviceGetCount_v2; (count: Out<u32>) { count.set(machine()?.devices.len() as u32) }
    nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2; (index: u32, handle: Out<usize>) {
        about(index as usize + 1, |_| handle.set(index as usize + 1))
    }
    nvmlDeviceGetHandleByUUID; (uuid: Text, handle: Out<usize>) {
        let uuid = machine().and(uuid.get())?;
        handle.set(find(|device| device.uuid_text().eq_ignore_ascii_case(&uuid))?)
    }
    nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2; (id: Text, handle: Out<usize>) {
        let address = parse_pci_address(&machine().and(id.get())?).ok_or(Status::InvalidArgument)?;
        handle.set(find(|device| device.pci_address == address)?)
    }

    nvmlDeviceGetIndex; (handle: usize, index: Out<u32>) { about(handle, |_| index.set(handle as u32 - 1)) }
    nvmlDeviceGetName; (handle: usize, text: Out<u8>, capacity: u32) {
        about(handle, |device| text.set_text(capacity, &device.name))
    }
    nvmlDeviceGetUUID; (handle: usize, text: Out<u8>, capacity: u32) {
        about(handle, |device| text.set_text(capacity, &device.uuid_text()))
    }
    nvmlDeviceGetPciInfo_v3; (handle: usize, info: Out<PciInfo>) { about(handle, |device| info.set(pci_info(device))) }
    nvmlDeviceGetCudaComputeCapability; (handle: usize, major: Out<i32>, minor: Out<i32>) {
        about(handle, |device| major.set(device.capability[0]).and(minor.set(device.capability[1])))
    }
    nvmlDeviceGetMemoryInfo; (handle: usize, info: Out<Memory>) { about(handle, |device| info.set(memory(device))) }
    nvmlDeviceGetMemoryInfo_v2; (handle: usize, info: Out<MemoryV2>) {
        about(handle, |device| {
            let version = size_of::<MemoryV2>() as u32 | 2 << 24;
            if info.version()? != version {
                return Err(Status::VersionMismatch);
            }
            let Memory { total, free, used } = memory(device);
            info.set(MemoryV2 { version, total, reserved: 0, free, used })
        })
    }
    // Any number of processes may use a device.
    nvmlDeviceGetComputeMode; (handle: usize, mode: Out<u32>) { about(handle, |_| mode.set(0)) }
    nvmlDeviceIsMigDeviceHandle; (handle: usize, answer: Out<u32>) { about(handle, |_| answer.set(0)) }
}

#[unsafe(no_mangle)]
extern "C" fn zluda_nvmlErrorString(status: u32) -> *const c_char {
    describe(status).as_ptr()
}

/// Says nothing on stderr, since NVIDIA's own devices give this answer to many questions.
#[unsafe(no_mangle)]
extern "C" fn zluda_nvml_unsupported() -> Status {
    machine().err().unwrap_or(Status::NotSupported)
}
