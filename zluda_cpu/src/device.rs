//! The device and what it says about itself.

use crate::{abi, program::CpuProgram, runtime};
use std::sync::Arc;
use zluda_hal::{Device, DeviceInfo, Memory, MemoryKind, Program, Queue, Result, Timestamp};
use zluda_ptx::Kernel;

pub struct Cpu {
    info: DeviceInfo,
}

impl Cpu {
    pub fn new() -> Self {
        let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let field = |name: &str| {
            let mut fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
            fields.find_map(|(key, value)| (key.trim() == name).then(|| value.trim()))
        };
        let megahertz = field("cpu MHz").and_then(|text| text.parse::<f64>().ok());
        let info = DeviceInfo {
            name: field("model name").unwrap_or("CPU").to_owned(),
            uuid: *b"ZLUDA CPU device",
            pci_address: [0; 3],
            total_memory: physical_memory(),
            multiprocessors: runtime::cores() as u32,
            clock_khz: (megahertz.unwrap_or(2000.0) * 1000.0) as u32,
            l2_cache_size: last_level_cache_size() as u32,
            max_shared_memory: abi::MAX_SHARED_SIZE,
            host_addressable: true,
            emulated: false,
        };
        Self { info }
    }
}

fn system_value(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` takes any number.
    unsafe { libc::sysconf(name) }.max(0) as u64
}

fn physical_memory() -> u64 {
    system_value(libc::_SC_PHYS_PAGES) * system_value(libc::_SC_PAGESIZE)
}

fn last_level_cache_size() -> u64 {
    let levels = [libc::_SC_LEVEL2_CACHE_SIZE, libc::_SC_LEVEL3_CACHE_SIZE];
    levels.map(system_value).into_iter().fold(1 << 20, u64::max)
}

impl Device for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, _: MemoryKind, size: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(runtime::Block::new(size)?))
    }

    fn create_queue(&self) -> Result<Arc<dyn Queue>> {
        Ok(Arc::new(runtime::CpuQueue::default()))
    }

    fn create_timestamp(&self) -> Result<Arc<dyn Timestamp>> {
        Ok(Arc::new(runtime::CpuTimestamp::default()))
    }

    fn create_program(&self, kernel: Arc<Kernel>) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(CpuProgram::new(kernel)))
    }
}
