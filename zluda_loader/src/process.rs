//! For libraries that work beside a driver in someone else's process.

use crate::*;
use cuda_types::CUdevice;
use std::sync::LazyLock;

impl Driver {
    /// The one that the process has, or else the one that the system's loader finds.
    pub fn of_process() -> Result<&'static Driver> {
        // SAFETY: a file of that name is a CUDA driver.
        static DRIVER: LazyLock<Option<Driver>> =
            LazyLock::new(|| unsafe { Driver::open("libcuda.so.1".as_ref()) }.ok());
        DRIVER.as_ref().ok_or(Failure {
            symbol: Symbol::cuInit,
            code: CUresult::STUB_LIBRARY,
        })
    }

    pub fn device_name(&self, device: CUdevice) -> Result<String> {
        let mut name = [0; 256];
        // SAFETY: the driver writes a string within the capacity.
        unsafe {
            self.cuDeviceGetName(name.as_mut_ptr(), name.len() as _, device)?;
            Ok(CStr::from_ptr(name.as_ptr()).to_string_lossy().into())
        }
    }

    pub fn device_uuid(&self, device: CUdevice) -> Result<u128> {
        // SAFETY: a UUID is bytes.
        let uuid = unsafe { get(|uuid| self.cuDeviceGetUuid_v2(uuid, device)) }?;
        Ok(u128::from_be_bytes(uuid.bytes.map(|byte| byte as u8)))
    }

    /// The free and the total memory of the current context's device.
    pub fn memory(&self) -> Result<[usize; 2]> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: both point to sizes.
        unsafe { self.cuMemGetInfo_v2(&mut free, &mut total) }.map(|()| [free, total])
    }
}
