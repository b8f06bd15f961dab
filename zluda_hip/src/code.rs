//! A kernel's code object, loaded on one device.

use crate::{gpu::Gpu, sys::*};
use zluda_amdgpu::{CodeObject, ENTRY, Options, needs_wide_grid};
use zluda_gpu::{Handle, Request, Shape};
use zluda_hal::Result;

/// A kernel that has been compiled this often gets code for any block size.
const MOST_SPECIALISED: usize = 4;

pub struct Code {
    pub object: CodeObject,
    pub function: Handle<hipFunction_t>,
    options: Options,
    max_shared_memory: u32,
    _module: Module,
}

struct Module {
    gpu: Gpu,
    handle: Handle<hipModule_t>,
}

/// Code for any block size keeps to the registers of the largest, so we know how much of it fits on
/// the GPU without compiling it. Cooperative launches rely on that.
pub fn options(
    Request {
        shape,
        guarded,
        earlier,
    }: Request,
) -> Options {
    let is_specialised = earlier < MOST_SPECIALISED && !shape.cooperative;
    Options {
        block: is_specialised.then_some(shape.block),
        wide_grid: needs_wide_grid(shape.grid, shape.block),
        guarded,
    }
}

impl Code {
    pub fn load(
        gpu: &Gpu,
        object: CodeObject,
        options: Options,
        max_shared_memory: u32,
    ) -> Result<Self> {
        gpu.make(move |gpu| {
            let handle = Handle::made(|module| {
                // SAFETY: the image is a whole code object, which HIP copies.
                gpu.call(|hip| unsafe {
                    hip.hipModuleLoadData(module, object.image.as_ptr().cast())
                })
            })?;
            let module = Module {
                gpu: gpu.clone(),
                handle,
            };
            let function = Handle::made(|function| {
                // SAFETY: the module is loaded, and the name ends in a zero.
                gpu.call(|hip| unsafe {
                    hip.hipModuleGetFunction(function, handle.get(), ENTRY.as_ptr())
                })
            })?;
            Ok(Self {
                object,
                function,
                options,
                max_shared_memory,
                _module: module,
            })
        })
    }
}

impl zluda_gpu::Code for Code {
    fn serves(&self, shape: Shape) -> bool {
        let suits = |block| block == shape.block && !shape.cooperative;
        self.options.block.is_none_or(suits)
            && (self.options.wide_grid || !needs_wide_grid(shape.grid, shape.block))
    }

    /// HIP does not check the sum, and the hardware would hang.
    fn check(&self, shape: Shape) -> Result<()> {
        let needed = self.object.shared_size + shape.dynamic_shared_size;
        zluda_gpu::check_shared_memory(needed, self.max_shared_memory)
    }

    fn may_fault(&self) -> bool {
        self.object.may_fault
    }

    fn is_guarded(&self) -> bool {
        self.options.guarded
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let module = self.handle;
        // SAFETY: queues keep code until its launches have finished.
        self.gpu
            .release_later(move |hip| unsafe { hip.hipModuleUnload(module.get()) });
    }
}
