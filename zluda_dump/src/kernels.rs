//! What is known of each function and kernel that the program has looked up.

use crate::{
    modules::{self, Module},
    tracer::Tracer,
};
use cuda_types::*;
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::{
    ffi::CStr,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    },
};
use zluda_loader::Driver;
use zluda_trace::Record;

static KERNELS: RwLock<FxHashMap<usize, Arc<Kernel>>> =
    RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

/// The handles of the kernel's owner and of itself.
#[derive(Clone, Copy)]
pub enum Origin {
    Module(CUmodule, CUfunction),
    Library(CUlibrary, CUkernel),
    /// A whole graph, or a function that came by a way that the tracer cannot see.
    Unknown,
}

// SAFETY: handles belong to no thread.
unsafe impl Send for Origin {}
// SAFETY: as above.
unsafe impl Sync for Origin {}

pub struct Kernel {
    pub name: String,
    pub module: Option<Arc<Module>>,
    pub launches: AtomicU64,
    origin: Origin,
    compiled_blocks: Mutex<FxHashSet<[u32; 3]>>,
    description: OnceLock<zluda_trace::Kernel>,
}

pub fn find<T>(handle: *mut T) -> Option<Arc<Kernel>> {
    KERNELS.read().get(&handle.addr()).cloned()
}

pub fn remember<T>(handle: *mut T, kernel: Arc<Kernel>) {
    KERNELS.write().insert(handle.addr(), kernel);
}

/// Programs may look a kernel up before each launch, which leaves what is known of it.
pub fn looked_up(origin: Origin, name: &CStr) {
    let (module, handle) = match origin {
        Origin::Module(module, function) => (modules::find(module), function),
        Origin::Library(library, kernel) => (modules::find(library), kernel.cast()),
        Origin::Unknown => return,
    };
    let name = name.to_string_lossy();
    let id = |module: &Option<Arc<Module>>| module.as_ref().map(|module| module.id);
    if find(handle).is_none_or(|known| known.name != name || id(&known.module) != id(&module)) {
        remember(handle, Kernel::new(&name, module, origin));
    }
}

impl Kernel {
    pub fn new(name: &str, module: Option<Arc<Module>>, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            module,
            launches: AtomicU64::new(0),
            origin,
            compiled_blocks: Mutex::default(),
            description: OnceLock::new(),
        })
    }

    /// The first call logs it.
    pub fn description(&self, tracer: &Tracer) -> &zluda_trace::Kernel {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        self.description.get_or_init(|| {
            let parameters = (0..).map_while(|index| self.parameter(&tracer.driver, index));
            let description = zluda_trace::Kernel {
                kernel: COUNT.fetch_add(1, Relaxed),
                name: self.name.clone(),
                module: self.module.as_ref().map(|module| module.id),
                parameters: parameters.collect(),
            };
            tracer.log(&Record::Kernel(description.clone()));
            description
        })
    }

    fn parameter(&self, driver: &Driver, index: usize) -> Option<(u32, u32)> {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: the program is about to launch this handle, or one that was made from it.
        let result = unsafe {
            match self.origin {
                Origin::Module(_, it) => {
                    driver.cuFuncGetParamInfo(it, index, &mut offset, &mut size)
                }
                Origin::Library(_, it) => {
                    driver.cuKernelGetParamInfo(it, index, &mut offset, &mut size)
                }
                Origin::Unknown => return None,
            }
        };
        result.ok().map(|()| (offset as u32, size as u32))
    }

    /// Has our driver compile now what a launch would, so that it does not count as the kernel's time.
    pub fn compile(&self, tracer: &Tracer, function: CUfunction, block: [u32; 3]) {
        if let Some(tools) = tracer.tools()
            && self.compiled_blocks.lock().insert(block)
        {
            (tools.precompile)(function, Some(&block));
        }
    }

    /// The address and size of a variable of the kernel's module, in the current context.
    pub fn variable(&self, driver: &Driver, name: &CStr) -> Option<(u64, u64)> {
        let (mut address, mut size, name) = (0, 0, name.as_ptr());
        // SAFETY: the kernel is being launched, so its owner is loaded.
        let result = unsafe {
            match self.origin {
                Origin::Module(it, _) => {
                    driver.cuModuleGetGlobal_v2(&mut address, &mut size, it, name)
                }
                Origin::Library(it, _) => {
                    (driver.cuLibraryGetGlobal(&mut address, &mut size, it, name))
                        .or_else(|_| driver.cuLibraryGetManaged(&mut address, &mut size, it, name))
                }
                Origin::Unknown => return None,
            }
        };
        result.ok().map(|()| (address, size as u64))
    }
}
