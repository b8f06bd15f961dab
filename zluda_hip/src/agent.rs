//! A GPU as the runtime below HIP knows it.
//!
//! HIP's own calls for virtual memory and sharing take their arguments differently from one release to
//! the next, and its handles for other processes are served to any user.

use crate::{gpu::Gpu, memory, sys::*};
use std::ptr::null_mut;
use zluda_gpu::Outcome;
use zluda_hal::{Error, MemoryKind, Result};

#[derive(Clone, Copy)]
pub struct Agent {
    pub handle: hsa_agent_t,
    /// Where `hipMalloc` takes its memory from.
    pub pool: hsa_amd_memory_pool_t,
}

impl Gpu {
    pub fn call_below(&self, call: impl FnOnce(&Functions) -> Outcome<hsa_status_t>) -> Result<()> {
        self.health.check()?;
        let Outcome { function, value } = call(self.functions());
        match value {
            Some(hsa_status_t::SUCCESS) => Ok(()),
            Some(hsa_status_t::ERROR_OUT_OF_RESOURCES) => Err(Error::OutOfMemory),
            Some(status) => Err(Error::Backend(format!("{function} gave {:#x}", status.0))),
            None => Err(Error::Unsupported(format!(
                "this ROCm is too old to have {function}"
            ))),
        }
    }

    /// Destroys an object now.
    pub fn release_below(&self, destroy: impl FnOnce(&Functions) -> Outcome<hsa_status_t>) {
        self.health.release(|| self.call_below(destroy));
    }

    /// Asks a question whose answer is a `bool`, and depends on the kernel's version.
    pub fn system_has(&self, feature: hsa_system_info_t) -> bool {
        let mut has = false;
        // SAFETY: the pointer is to a place for the answer.
        let ask =
            |hsa: &Functions| unsafe { hsa.hsa_system_get_info(feature, (&raw mut has).cast()) };
        self.call_below(ask).is_ok() && has
    }
}

impl Agent {
    /// The owner of the GPU's memory, since the two runtimes need not list GPUs in one order.
    pub fn of(gpu: &Gpu) -> Result<Self> {
        let sample = memory::allocate(gpu, MemoryKind::Device, 4096)?;
        let mut info = hsa_amd_pointer_info_t {
            size: size_of::<hsa_amd_pointer_info_t>() as u32,
            ..Default::default()
        };
        let mut pools = Vec::<hsa_amd_memory_pool_t>::new();
        extern "C" fn list(pool: hsa_amd_memory_pool_t, pools: *mut c_void) -> hsa_status_t {
            // SAFETY: the list is the one below.
            unsafe { &mut *pools.cast::<Vec<hsa_amd_memory_pool_t>>() }.push(pool);
            hsa_status_t::SUCCESS
        }
        // SAFETY: each pointer is to a place for the answer.
        unsafe {
            let address = sample.address as _;
            gpu.call_below(|hsa| {
                hsa.hsa_amd_pointer_info(address, &mut info, None, null_mut(), null_mut())
            })?;
            let pools = (&raw mut pools).cast();
            gpu.call_below(|hsa| {
                hsa.hsa_amd_agent_iterate_memory_pools(info.agentOwner, Some(list), pools)
            })?;
        }
        let is_ordinary = |&pool: &hsa_amd_memory_pool_t| {
            let question = hsa_amd_memory_pool_info_t::GLOBAL_FLAGS;
            let wanted = hsa_amd_memory_pool_global_flag_t::COARSE_GRAINED;
            let mut flags = 0u32;
            let answer = (&raw mut flags).cast();
            // SAFETY: the pointer is to a place for the answer.
            let asked = gpu.call_below(|hsa| unsafe {
                hsa.hsa_amd_memory_pool_get_info(pool, question, answer)
            });
            asked.is_ok() && flags & wanted.0 != 0
        };
        let pool = pools.into_iter().find(is_ordinary);
        Ok(Self {
            handle: info.agentOwner,
            pool: pool
                .ok_or_else(|| Error::Backend("the GPU has no pool of ordinary memory".into()))?,
        })
    }
}
