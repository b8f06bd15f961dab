//! Modules: code together with its variables in one context.

pub(crate) mod children;
mod code;
mod function;
mod library;
mod linker;
mod occupancy;
mod settings;
mod stepwise;
mod variables;

pub(crate) use code::Lowered;
pub use code::{Code, LoadError};
pub use function::{Description, Function};
pub use library::{Kernel, Library};
pub use linker::Linker;

use crate::{
    Error, Handle, Result,
    context::Context,
    ensure,
    handles::{Kind, Table},
    memory,
    texture::{self, ReferenceKind},
};
use function::FUNCTIONS;
use parking_lot::Mutex;
use std::{
    ffi::CStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use variables::Managed;
use zluda_ptx::{Segment, SegmentAddresses};

static MODULES: Table<Module> = Table::new(Kind::Module);

pub struct Module {
    pub handle: Handle,
    pub context: Arc<Context>,
    code: Arc<Code>,
    pub(crate) segments: SegmentAddresses,
    /// A library owns its modules and their managed variables.
    is_from_library: bool,
    is_unloaded: AtomicBool,
    functions: Handles,
}

impl Module {
    pub fn load(context: Arc<Context>, code: Code) -> Result<Handle> {
        let managed = Managed::new(&code, context.device, Some(context.clone()))?;
        let module = Self::instantiate(context, Arc::new(code), &managed, false);
        if module.is_err() {
            memory::free_segment(managed.address);
        }
        Ok(module?.handle)
    }

    fn instantiate(
        context: Arc<Context>,
        code: Arc<Code>,
        managed: &Managed,
        is_from_library: bool,
    ) -> Result<Arc<Self>> {
        let segments = variables::instantiate(&code, &context, managed)?;
        let functions = Handles::new(code.kernel_count());
        let make = |handle| Self {
            handle,
            context,
            code,
            segments,
            is_from_library,
            is_unloaded: false.into(),
            functions,
        };
        Ok(MODULES.insert(make)?.1)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        let module = MODULES.get(handle)?;
        module.context.check()?;
        Ok(module)
    }

    pub fn unload(&self) -> Result {
        ensure(!self.is_from_library, Error::NOT_PERMITTED)?;
        self.context.synchronize()?;
        self.release()
    }

    /// The caller has waited for the module's kernels.
    fn release(&self) -> Result {
        MODULES.remove(self.handle, Error::INVALID_HANDLE)?;
        self.is_unloaded.store(true, Relaxed);
        self.functions.remove_from(&FUNCTIONS);
        texture::remove_references(self);
        memory::free_segment(self.segments.globals);
        if !self.is_from_library {
            memory::free_segment(self.segments.managed);
        }
        Ok(())
    }

    /// A graph may keep a function for longer than the program keeps its module.
    pub(crate) fn check_loaded(&self) -> Result {
        ensure(!self.is_unloaded.load(Relaxed), Error::INVALID_HANDLE)
    }

    pub fn function_count(&self) -> usize {
        self.code.kernel_count()
    }

    /// Also lowers the kernel, so that what is wrong with it shows now.
    pub fn function_named(self: &Arc<Self>, name: &CStr) -> Result<Handle> {
        let index = self.code.find_kernel(name)?;
        self.code.lower(index, self.context.stack_size())?;
        self.function(index)
    }

    pub fn function(self: &Arc<Self>, index: usize) -> Result<Handle> {
        self.functions.get_or_insert(index, &FUNCTIONS, |handle| {
            Function::new(handle, self.clone(), index)
        })
    }

    /// The number by which kernels ask for a texture or surface reference.
    pub(crate) fn reference(&self, name: &CStr, kind: ReferenceKind) -> Result<u32> {
        let found = self
            .code
            .find_reference(name)
            .filter(|found| found.0 == kind);
        Ok(found.ok_or(Error::NOT_FOUND)?.1)
    }

    /// A variable's address and size.
    pub fn variable(&self, name: &CStr) -> Result<(u64, u64)> {
        if self.code.find_kernel(name).is_ok() || self.code.find_reference(name).is_some() {
            return Err(Error::INVALID_VALUE);
        }
        let variable = self.code.find_variable(name)?;
        let base = match variable.segment {
            Segment::Globals => self.segments.globals,
            Segment::Managed => self.segments.managed,
        };
        Ok(memory::expose_variable(
            base + variable.offset,
            variable.size,
        ))
    }
}

/// The handles of a module's functions or a library's kernels, each made when first asked for.
struct Handles(Mutex<Box<[Handle]>>);

impl Handles {
    fn new(count: usize) -> Self {
        Self(Mutex::new(vec![Handle::NULL; count].into()))
    }

    fn get_or_insert<T>(
        &self,
        index: usize,
        table: &Table<T>,
        make: impl FnOnce(Handle) -> T,
    ) -> Result<Handle> {
        let mut handles = self.0.lock();
        let handle = handles.get_mut(index).ok_or(Error::INVALID_HANDLE)?;
        if handle.is_null() {
            *handle = table.insert(make)?.0;
        }
        Ok(*handle)
    }

    /// No more can be made afterwards.
    fn remove_from<T>(&self, table: &Table<T>) {
        for handle in std::mem::take(&mut *self.0.lock()) {
            // This fails for those that were never made.
            let _ = table.remove(handle, Error::INVALID_HANDLE);
        }
    }
}

/// Their variables go with the context's memory.
pub(crate) fn remove_all(context: &Context) {
    let is_own = |module: &Module| module.context.id == context.id;
    MODULES.remove_where(Error::INVALID_HANDLE, is_own);
    FUNCTIONS.remove_where(Error::INVALID_HANDLE, |function| is_own(&function.module));
}
